"""Import, restore, previews and orphans."""

import base64
import json
import subprocess
import sys

import boto3
import pytest

from function.api import names
from function.cli.repository.documents import loads
from tests.cluster.harness.objects import dig, ref
from tests.cluster.harness.provider.aws import s3
from tests.cluster.harness.provider.aws.common import REGION
from tests.cluster.harness.provider.gcp import stores
from tests.cluster.harness.provider.service import Managed
from tests.cluster.harness.team import Team, cloud_name, stalled_reason
from tests.cluster.harness.waiting import until
from tests.cluster.proofs.steps import CONTENTS, delete_everything, filled, owner_tag

pytestmark = pytest.mark.side_by_side


def by_hand(team, verb, name, tags):
    """Create or retag a bucket as somebody with rights in the cloud would."""
    service, fields = {
        "aws": (s3.Bucket, {"region": REGION, "tags": tags}),
        "gcp": (stores.Bucket, {"location": "EU", "labels": tags}),
    }[team.cloud.name]
    with team.cloud.lock:
        getattr(team.cloud.service(service), verb)(Managed(name, fields))


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_an_import_is_observed_without_a_write_and_then_handed_to_full(plane, cloud):
    with Team(plane, cloud, "import") as team:
        name = f"legacy-{team.namespace}"
        by_hand(team, "create", name, {"team": "legacy"})
        team.cloud.put_object(name, "old.txt", "kept")
        claim = team.claim("BucketClaim", importName=name)

        by_hand(team, "update", name, {"team": "legacy", **owner_tag(team, claim)})
        team.provider.poll(team.namespace)
        [observed] = team.ready(claim)

        assert (observed["status"]["outputs"]["bucket"], team.cloud_writes) == (name, [])
        assert any("versioning" in change for change in observed["status"]["wouldChange"])

        [managed] = team.bring_up(team.claim("BucketClaim", importName=name, management="Full"))

        assert "wouldChange" not in managed["status"]
        assert "payments" in repr(team.store(managed))
        assert team.cloud.objects(name) == {"old.txt": "kept"}


def test_one_commit_moves_the_application_to_a_restored_database_without_stalling(plane):
    with Team(plane, "aws", "restore") as team:
        point = {"storageName": "orders", "time": "2026-03-01T09:30:00Z"}
        old, new = team.claim("DatabaseClaim"), team.claim("DatabaseClaim", "copy", restoreFrom=point)
        team.environment["data"]["failureGraceSeconds"] = 600
        team.kube.apply(team.environment)
        source, _ = team.bring_up(old, new)
        old["spec"]["bindingName"], new["spec"]["bindingName"] = "orders-before", "orders-database"

        with team.kube.watch(new) as watch:
            # The worse order: the copy asks for the name before the source has let go of it.
            team.kube.apply(new)
            team.kube.wait(new, lambda found: found["status"]["phase"] != "Ready", "waiting for the name")
            source, copy = team.bring_up(old, new)

        assert not any(map(stalled_reason, watch.versions))
        for name, claim in (("orders-database", copy), ("orders-before", source)):
            secret = team.kube.get(ref("v1", "Secret", name, team.namespace))
            assert base64.b64decode(secret["data"]["host"]).decode().startswith(cloud_name(claim))


def previews_being_created(team, *kinds):
    """Return stored previews whose creation lasts until the returned fault is lifted."""
    lag = team.faults.lag(team.namespace, "create")
    claims = [team.kube.apply(team.claim(kind, deletionPolicy="Delete")) for kind in kinds]

    def creating():
        return sum(names.CREATE_PENDING in part["metadata"]["annotations"] for part in team.parts())

    until(lambda: creating() == len(kinds), "every creation to start")
    return lag, [team.kube.wait(claim, lambda found: dig(found, "status", "inventory")) for claim in claims]


def assert_created_and_destroyed(team, claims):
    team.wait_for_no_parts()
    assert sorted(write[0] for write in team.cloud_writes) == sorted(["create", "delete"] * len(claims))
    assert not any(map(team.store, claims))


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_a_preview_deleted_while_provisioning_leaves_nothing(plane, cloud):
    with Team(plane, cloud, "preview", ephemeral=True, allowDestroy=[]) as team:
        lag, claims = previews_being_created(team, "BucketClaim", "DatabaseClaim")

        for claim in claims:
            team.kube.delete(claim)
        until(lambda: all(dig(p, "metadata", "deletionTimestamp") for p in team.parts()), "the collector")
        lag.lift()

        assert_created_and_destroyed(team, claims)


def test_a_namespace_that_takes_a_previews_store_before_its_claim_leaves_nothing(plane):
    with Team(plane, "aws", "preview-namespace", ephemeral=True, allowDestroy=[]) as team:
        lag, [claim] = previews_being_created(team, "BucketClaim")

        team.kube.delete(*team.parts())
        team.stalled(claim, "StuckDeleting")
        team.kube.delete(team.home)
        team.kube.wait_gone(claim)
        lag.lift()

        assert_created_and_destroyed(team, [claim])


def test_orphans_finds_lost_stores_in_motos_listing_and_its_claims_adopt_them(plane, tmp_path_factory):
    with Team(plane, "aws", "orphans") as team:
        bucket, database = team.claim("BucketClaim", storageName="scans"), team.claim("DatabaseClaim")
        team.kube.apply(database)
        lost = [filled(team, bucket), cloud_name(*team.ready(database))]
        delete_everything(team, bucket, database)
        writes = team.cloud_writes
        file = tmp_path_factory.getbasetemp() / f"{team.namespace}.json"
        with team.cloud.lock:
            tagging = boto3.Session("moto", "moto", region_name=REGION).client("resourcegroupstaggingapi")
            ours = [{"Key": names.TAG_NAMESPACE, "Values": [team.namespace]}]
            file.write_text(
                json.dumps(tagging.get_resources(TagFilters=ours, ResourceTypeFilters=["s3", "rds:db"]))
            )

        def adopting():
            live = team.kube.run(
                "kubectl", "get", "holdfast,environmentconfigs", "-n", team.namespace, "-o", "yaml"
            )
            return holdfast("orphans", "--cloud", file, "-", "-o", "yaml", stdin=live.stdout)

        team.kube.run("kubectl", "apply", "-f", "-", stdin=(printed := adopting()))
        found = team.ready(*(document.body for document in loads(printed)))

        assert (list(map(cloud_name, found)), team.cloud_writes) == (lost, writes)
        assert (team.cloud.objects(lost[0]), adopting()) == (CONTENTS, "")


def holdfast(*arguments, stdin):
    words = [sys.executable, "-m", "function.main", *arguments]
    return subprocess.run(words, input=stdin, capture_output=True, text=True, check=True).stdout
