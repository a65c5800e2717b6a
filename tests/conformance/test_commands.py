"""`ceiling`, `orphans` and `plan --from` know every kind of store."""

import itertools
import json
import re
from functools import cache

import pytest
import yaml
from click.testing import CliRunner

from function.main import cli
from tests.ceiling.support import allows, ceiling, listed
from tests.conformance.subjects import STORES, broken, every_store, managed, newest_store, stores
from tests.conformance.test_access import granted
from tests.day_two import listings
from tests.world import armed
from tests.world.cloud import address, kind_of

_ceiling = cache(lambda subject: json.dumps(ceiling(subject.environment)))


def requests(policy):
    """Yield each request that a policy allows."""
    for statement in json.loads(policy)["Statement"]:
        equals = statement.get("Condition", {}).get("StringEquals", {})
        choices = statement["Action"], statement["Resource"], *map(listed, equals.values())
        for action, resource, *values in itertools.product(*choices):
            yield action, resource, dict(zip(equals, values, strict=True))


def aws_covers(printed, store, user):
    for key, part in stores(store).items():
        facts = kind_of(part)
        arn = facts.listed[0].format(**{"name": address(part)[2], **store.in_cloud(key)})
        assert allows(printed["provider"], facts.created_with, arn), f"covers {facts.created_with}"
    for part in managed(user).values():
        for request in requests(part["spec"]["forProvider"].get("policy", '{"Statement": []}')):
            assert allows(printed["boundary"], *request), f"covers {request}"


def gcp_covers(printed, store, user):
    def may_grant(binding, role):
        limit = re.search(r"hasOnly\((.*?)\)", binding.get("condition", {}).get("expression", ""))
        return not role or not limit or role in json.loads(limit[1])

    for part in (*managed(store).values(), *managed(user).values()):
        needed, role = kind_of(part).created_with, part["spec"]["forProvider"].get("role")
        bound = [each for each in printed["bindings"] if each["role"] == needed and may_grant(each, role)]
        assert bound or not needed, f"covers {part['kind']} {role or ''}"


COVERS = {"aws": aws_covers, "gcp": gcp_covers}


@every_store
def test_the_ceiling_lets_the_provider_create_the_store_and_make_every_grant(subject):
    for level in subject.model.access_levels:
        COVERS[subject.cloud](json.loads(_ceiling(subject)), *granted(subject, level))


@newest_store
def test_twin_a_ceiling_without_the_stores_service_does_not(subject):
    store, user = granted(subject, subject.model.access_levels[0])
    needed = kind_of(next(iter(stores(store).values()))).created_with
    service = needed.partition(":")[0] + ":" if subject.cloud == "aws" else needed

    with broken("covers"):
        COVERS[subject.cloud](json.loads(_ceiling(subject).replace(f'"{service}', '"none')), store, user)


@every_store
def test_orphans_finds_a_retained_store_and_prints_a_claim_that_takes_it_back(subject, tmp_path):
    claim = subject.settled()
    world, outputs = claim.world, claim.status["outputs"]
    assert listings.listed(listings.orphans(tmp_path, world)) == []
    claim.delete()
    world.settle()

    found = listings.listed(listings.orphans(tmp_path, world))
    (printed,) = listings.printed_claims(listings.orphans(tmp_path, world, "-o", "yaml"))

    name = outputs[subject.model.name_output]
    assert name in found
    printed["spec"] = subject.claim()["spec"] | printed["spec"]
    assert world.up(printed).status["outputs"][subject.model.name_output] == name


@pytest.mark.parametrize("cloud", sorted({each.cloud for each in STORES}))
def test_plan_stops_the_removal_of_any_store_and_says_what_becomes_of_its_data(cloud, tmp_path):
    subjects = [each for each in STORES if each.cloud == cloud]
    claims = [claim for each in subjects for claim in (each.claim("kept"), armed(each.claim("doomed")))]
    for name, objects in (("old", claims), ("new", [])):
        (tmp_path / name).mkdir()
        (tmp_path / name / "app.yaml").write_text(yaml.safe_dump_all([subjects[0].environment, *objects]))

    arguments = ["plan", "--from", str(tmp_path / "old"), str(tmp_path / "new"), "--output", "json"]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)

    assert result.exit_code == 2
    assert {(c["kind"], c["name"], c["action"]) for c in json.loads(result.stdout)["changes"]} == {
        (each.kind, *change) for each in subjects for change in (("kept", "retain"), ("doomed", "destroy"))
    }
