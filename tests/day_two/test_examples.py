"""Each example does what its page says: on AWS as written, and on GCP with the cloud's section swapped."""

import os
import subprocess

import pytest

from function.api import names
from function.cli.repository import load
from function.objects.paths import dig
from tests import crds
from tests.day_two import listings
from tests.day_two.steps import can_write, cloud_name, grants, hand_over, legacy, policies
from tests.shared import ROOT
from tests.world import bucket, database, environment

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples/day-two"


def apply(world, *paths):
    """Apply files, see the world settle, and return the claims."""
    bodies = [document.body for document in load(EXAMPLES / path for path in paths)]
    for config in (body for body in bodies if body["kind"] == names.ENVIRONMENT_KIND):
        world.apply(config if world.provider == "aws" else _on_gcp(config))
    claims = [world.add(body) for body in bodies if body["apiVersion"] == names.API_VERSION]
    world.settle()
    crds.validate(*(claim.body for claim in claims))
    return claims


def _on_gcp(config):
    data = dict(config["data"])
    databases = data.pop("aws").get("database", {})
    window = {key: databases[key] for key in ("applyChanges", "maintenanceWindow") if key in databases}
    return config | {"data": data | {"gcp": environment("gcp")["data"]["gcp"] | {"database": window}}}


def test_every_example_has_a_test_and_a_page():
    topics = sorted(folder.name for folder in EXAMPLES.iterdir())

    assert [topic for topic in topics if f"test_{topic.replace('-', '_')}" not in globals()] == []
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [topic for topic in topics if f"examples/day-two/{topic})" not in manual] == []


def test_import(world):
    legacy(world, bucket(), "shop-archive-2019")
    as_described = database(version="15", size="medium", highAvailability=True, backupRetentionDays=30)
    legacy(world, as_described, "shop-ledger")

    claims = [hand_over(claim) for claim in apply(world, "import")]

    assert ([claim.ready for claim in claims], world.cloud.writes) == ([True, True], [])
    assert all("tagsAll" in each or "Labels" in each for each in claims[1].status["wouldChange"])
    assert all(claim.edit(management="Full").settle().ready for claim in claims)
    assert not {"BucketPolicy", "BucketLifecycleConfiguration"} & set(world.cloud.kinds())


def test_restore(world):
    world.up(database())

    old, new = apply(world, "restore")

    assert (old.ready, new.ready, new.status["binding"]) == (True, True, {"name": "orders-database"})
    assert cloud_name(old) in repr(new.asked("database"))


def test_rebuild(world):
    blue, blue_identity = apply(world, "rebuild/blue.yaml", "rebuild/claims.yaml")

    green, green_identity = apply(world.second_cluster(), "rebuild/green.yaml", "rebuild/claims.yaml")

    assert (green.secret, policies(green), green_identity.ready) == (blue.secret, {"Observe"}, True)
    assert cloud_name(green_identity) != cloud_name(blue_identity)


def test_share(world):
    owner, user = apply(world, "share")

    name = cloud_name(owner)
    assert (user.ready, bool(grants(world, name)), can_write(world, name)) == (True, True, False)


def test_previews(world):
    claims = apply(world, "previews")
    assert all(claim.ready for claim in claims)

    for claim in reversed(claims):
        claim.delete()
        world.settle()

    assert world.cloud.resources == {}


def test_maintenance_windows(world):
    [claim] = apply(world, "maintenance-windows")
    world.cloud.slow.add("database")

    claim.edit(size="medium").settle()

    assert (claim.ready, len(claim.status["pendingChanges"])) == (True, 1)


@pytest.mark.parametrize("allowed", [True, False])
def test_proven_access(aws, tmp_path, allowed):
    """The example's script runs for real, with an `aws` that notes what it is asked."""
    aws.jobs_succeed = None
    store, claim = apply(aws, "proven-access")
    [container] = dig(claim.part("verify/"), "spec.template.spec.containers")
    (tmp_path / "aws").write_text(f'#!/bin/sh\necho "$*"\n[ "$1" = sts ] || {str(allowed).lower()}\n')
    (tmp_path / "aws").chmod(0o755)
    env = {each["name"]: each["value"] for each in container["env"]} | {"PATH": f"{tmp_path}:{os.defpath}"}

    ran = subprocess.run(container["command"], env=env, capture_output=True, text=True)

    assert ran.stdout.splitlines() == [
        "sts get-caller-identity",
        f"s3api head-bucket --bucket {cloud_name(store)}",
    ]
    assert (ran.returncode == 0) == allowed


def test_orphans(world):
    lost = [world.up(bucket("receipts", storageName="scans")), world.up(database())]
    cloud_names = [cloud_name(claim) for claim in lost]
    for claim in lost:
        claim.delete()
    files = {"aws": ("aws-resources.json", "shop/environment.yaml"), "gcp": ("gcp-assets.json", "gcp")}
    listing, config = files[world.provider]

    folder = EXAMPLES / "orphans"
    result = listings.run("--cloud", folder / listing, folder, EXAMPLES.parent / config, "-o", "yaml")

    assert [cloud_name(world.up(claim)) for claim in listings.printed_claims(result)] == cloud_names
