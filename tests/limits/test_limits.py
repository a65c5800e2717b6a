import pytest

from function.api import limits
from function.claims.stages import inputs
from function.kinds.identity.aws import blueprint as aws_identity
from tests.world import CLOUDS, World, bucket, identity, use
from tests.world.claims import KEY_ARN


def tags(count, prefix="tag"):
    return {f"{prefix}-{number}": "x" for number in range(count)}


def buckets(count):
    return [bucket(f"{number}-".ljust(63, "x")) for number in range(count)]


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize(
    ("edit", "limit"),
    [
        ({"tags": tags(limits.MAX_TAGS + 1)}, limits.MAX_TAGS),
        ({"tags": {"k" * 129: "x"}}, limits.MAX_TAG_KEY),
        ({"tags": {"key": "x" * 257}}, limits.MAX_TAG_VALUE),
        ({"owner": "x" * 64}, limits.MAX_NAME),
        ({"access": [use(each) for each in buckets(limits.MAX_ACCESS + 1)]}, limits.MAX_ACCESS),
        ({"permissionSets": [{"name": f"set-{n}"} for n in range(21)]}, limits.MAX_PERMISSION_SETS),
        ({"tags": tags(10_000)}, limits.MAX_SPEC_BYTES),
    ],
    ids=["tags", "tag key", "tag value", "owner", "access", "sets", "spec"],
)
def test_past_a_limit_a_live_claim_is_held_and_told_the_limit(cloud, edit, limit):
    claim = World(cloud).up(identity(permissionSets=[{"name": "tracing"}]))
    keys = claim.keys()

    claim.edit(**edit).reconcile()

    assert (claim.phase, claim.keys()) == ("Stalled", keys)
    assert f" {limit}" in claim.message
    assert len(claim.message) <= limits.MAX_MESSAGE


def test_an_oversized_claim_or_environment_is_refused_unread(monkeypatch):
    world = World()
    claim = world.up(bucket())
    monkeypatch.setattr(inputs, "_environment_or_fault", None)

    world.configure(tags=tags(20_000))
    assert claim.reconcile().state == ("Stalled", "LimitExceeded")
    assert f"the limit is {limits.MAX_ENVIRONMENT_BYTES}" in claim.message

    monkeypatch.setattr(inputs, "parse_among", None)
    assert claim.edit(tags=tags(10_000)).reconcile().state == ("Stalled", "LimitExceeded")


def test_the_most_tags_allowed_fit_in_the_fifty_of_aws():
    world = World(tags=tags(limits.MAX_TAGS, "platform"))

    claim = world.up(bucket(storageName="other", tags=tags(limits.MAX_TAGS)))

    added_by_the_provider = 3
    assert len(claim.asked("bucket")["tags"]) + added_by_the_provider == 50


@pytest.mark.slow
@pytest.mark.parametrize(("count", "level"), [(20, "Read"), (10, "ReadWrite")])
def test_twenty_grants_fit_in_a_role_whatever_the_names(count, level):
    targets = buckets(count)

    claim = World(aws={"kmsKeyArn": KEY_ARN}).up(*targets, identity(*(use(each, level) for each in targets)))

    policies = [part for part in claim.parts.values() if part["kind"] == "RolePolicy"]
    assert len(policies) == 20 + 1


def _grant_too_much():
    targets, world = buckets(14), World()
    claim = world.up(*targets, identity(use(targets[0])))
    keys = claim.keys()
    claim.edit(access=[use(each) for each in targets]).reconcile()
    size = sum(
        len(part["spec"]["forProvider"]["policy"])
        for part in claim.parts.values()
        if part["kind"] == "RolePolicy"
    )
    return claim, claim.keys() == keys, size


def test_grants_beyond_iams_quota_are_a_hold():
    claim, unchanged, _ = _grant_too_much()

    assert (claim.state, unchanged) == (("Stalled", "LimitExceeded"), True)
    assert "10240" in claim.message


def test_twin_without_the_check_iam_is_sent_more_than_it_takes(monkeypatch):
    monkeypatch.setattr(aws_identity, "MAX_INLINE_CHARACTERS", 10**6)

    assert _grant_too_much()[2] > 10240
