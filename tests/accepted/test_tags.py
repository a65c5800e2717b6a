"""The AWS provider never sees a tag with an empty value as set, and writes it several times a second."""

import pytest

from function.api.aws import Aws
from function.objects.paths import dig
from tests.day_two.checked import CheckedWorld
from tests.day_two.steps import tags
from tests.keeping.steps import resumed
from tests.world import bucket, cache, database, identity, use

LOOPS = [("bucket-empty-tag-write-loop", "bucket", "e2"), ("role-empty-tag-write-loop", "identity", "y")]


def empty(world):
    asked = (dig(body, "spec.forProvider.tags") or {} for body in world.objects.values())
    return {key for each in asked for key, value in each.items() if not value}


@pytest.mark.parametrize(("name", "key", "tag"), LOOPS)
def test_a_claim_that_is_looping_stops_and_says_why(name, key, tag):
    claim = resumed(name)
    assert empty(claim.world) == {tag}

    claim.settle()

    assert (claim.ready, empty(claim.world), tag in tags(claim, key)) == (True, set(), False)
    assert f"Tags with an empty value are not sent: {tag}" in claim.message


@pytest.mark.parametrize(("name", "key", "tag"), LOOPS)
def test_twin_sent_as_written_it_goes_on(name, key, tag, monkeypatch):
    monkeypatch.setattr(Aws, "takes_empty_tags", True)

    assert resumed(name).settle().asked(key)["tags"][tag] == ""


def test_no_part_of_any_kind_gets_one_from_its_claim_or_its_environment():
    section = {"oidcIssuer": None, "podIdentityCluster": "prod"}
    world, own = CheckedWorld("aws", tags={"theirs": ""}, aws=section), {"tags": {"ours": ""}}

    world.up(bucket(**own), cache(**own), database(**own), identity(use(bucket()), **own))

    assert empty(world) == set()


def test_gcp_takes_an_empty_label():
    assert tags(CheckedWorld("gcp").up(bucket(tags={"reviewed": ""})))["reviewed"] == ""
