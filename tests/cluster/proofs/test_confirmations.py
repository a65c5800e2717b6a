"""An irreversible change reaches the cloud only with a confirmation that was given for it."""

import copy

import pytest

from function.api import names
from tests.cluster.harness.objects import condition, dig
from tests.cluster.harness.plane import CLOUDS
from tests.cluster.harness.team import Team
from tests.cluster.harness.waiting import until
from tests.cluster.proofs import legacy
from tests.cluster.proofs.steps import annotation_asked_for, comes_to_rest, delete_everything

pytestmark = pytest.mark.side_by_side

LARGE = {"DBInstanceClass": "db.r7g.xlarge", "MultiAZ": True}


def expiry(team, bucket):
    """Return the days after which the cloud deletes a stored bucket claim's objects, or None."""
    store = team.store(bucket)
    if team.cloud.name == "aws":
        rules = dig(store, "BucketLifecycleConfiguration", "rule")
        days = [block["days"] for rule in rules for block in rule.get("expiration", [])]
    else:
        deletions = [rule for rule in store.get("lifecycleRule", []) if rule["action"]["type"] == "Delete"]
        days = [rule["condition"].get("age") for rule in deletions]
    return min(filter(None, days), default=None)


def edited(claim, annotations=None, **spec):
    claim = copy.deepcopy(claim)
    claim["metadata"]["annotations"] |= annotations or {}
    claim["spec"] |= spec
    return claim


def claim_again_with_a_failed_read(team, claim):
    """Return the bucket's first claim, as it was stored, once this one has had its read refused."""

    def failed():
        return any(condition(part, "Synced").get("status") == "False" for part in team.parts("Bucket"))

    [first] = team.bring_up(team.claim("BucketClaim"))
    delete_everything(team, first)
    with team.faults.fail(team.namespace, "read", "Bucket"):
        team.kube.apply(claim)
        until(failed, "the read to fail")
    return first


@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_retained_bucket_claimed_again_with_an_expiry_is_held_although_a_read_failed(plane, cloud):
    with Team(plane, cloud, "readopted") as team:
        claim = team.claim("BucketClaim", expireAfterDays=1)
        first = claim_again_with_a_failed_read(team, claim)

        held = team.stalled(claim, "ExpiryNotConfirmed")
        comes_to_rest(team)
        assert expiry(team, first) is None

        [confirmed] = team.bring_up(edited(claim, annotation_asked_for(held, names.CONFIRM_EXPIRY)))
        assert (expiry(team, first), confirmed["status"]["origin"]) == (1, "Adopted")


def test_twin_that_believes_the_providers_attempt_to_create_expires_the_retained_objects(plane, twins):
    with Team(plane, "aws", "no-provenance") as team:
        claim = twins.without("provenance", team.claim("BucketClaim", expireAfterDays=1))

        first = claim_again_with_a_failed_read(team, claim)

        until(lambda: expiry(team, first) == 1, "the expiry")


def confirm_a_month_then_keep_for_years(team, claim):
    """Return the claim, with the month back and its old confirmation, and the claim as it is stored."""
    team.bring_up(claim)
    month = edited(claim, {names.CONFIRM_EXPIRY: "30"}, expireAfterDays=30)
    for step in (month, edited(month, expireAfterDays=3000)):
        [stored] = team.bring_up(step)
        assert expiry(team, stored) == step["spec"]["expireAfterDays"]
    return month, stored


@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_confirmation_is_used_up_by_its_change_and_stays_so_for_the_next_claim(plane, cloud):
    with Team(plane, cloud, "used-up") as team:
        month, stored = confirm_a_month_then_keep_for_years(team, team.claim("BucketClaim"))

        team.kube.apply(month)
        team.stalled(month, "ExpiryNotConfirmed")
        delete_everything(team, month)
        team.kube.apply(month)
        held = team.stalled(month, "ExpiryNotConfirmed")
        comes_to_rest(team)
        assert expiry(team, stored) == 3000

        team.bring_up(edited(month, annotation_asked_for(held, names.CONFIRM_EXPIRY)))
        assert expiry(team, stored) == 30


def test_twin_that_forgets_applies_a_second_change_under_the_first_confirmation(plane, twins):
    with Team(plane, "aws", "not-used-up") as team:
        claim = twins.without("using_up", team.claim("BucketClaim"))
        month, stored = confirm_a_month_then_keep_for_years(team, claim)

        team.kube.apply(month)

        until(lambda: expiry(team, stored) == 30, "the expiry")


def capacity(team, claim):
    store = team.cloud.store("DatabaseClaim", claim["spec"]["importName"])
    return store["instanceClass"], store["multiAz"]


def test_a_takeover_that_would_shrink_a_database_is_held_until_that_is_confirmed(plane):
    with Team(plane, "aws", "takeover") as team:
        claim = edited(legacy.database(team, **LARGE), management="Full")

        team.kube.apply(claim)
        held = team.stalled(claim, "TakeoverNotConfirmed")
        comes_to_rest(team)
        assert all(loss in held["status"]["message"] for loss in ("instanceClass", "multiAz"))
        assert team.cloud_writes == []

        team.bring_up(edited(claim, annotation_asked_for(held, names.CONFIRM_TAKEOVER)))
        assert capacity(team, claim) == ("db.t4g.small", False)


def test_twin_that_needs_no_confirmation_shrinks_the_database(plane, twins):
    with Team(plane, "aws", "no-takeover") as team:
        claim = edited(legacy.database(team, **LARGE), management="Full")

        team.kube.apply(twins.without("takeover", claim))

        until(lambda: capacity(team, claim) == ("db.t4g.small", False), "the database to shrink")
