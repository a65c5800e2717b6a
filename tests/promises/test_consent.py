"""A hold adds nothing to an identity, but still takes away what has lost consent."""

import pytest

from function.api import names
from function.claims.consent import Consent
from function.rules.readiness import REVERT_SECONDS
from tests.day_two.steps import GRACE, can_write, cloud_name
from tests.promises.steps import TRACING, access, granted
from tests.world import bucket, identity, use

LENT = bucket(shareWith=[{"namespace": "reports", "level": "ReadWrite"}])


def entry_twice(claim):
    claim.edit(access=claim.manifest["spec"]["access"] * 2)


def environment_missing(claim):
    claim.world.delete_environment()


def environment_invalid(claim):
    claim.world.configure(namespaces=["other"], typo=True)


each_hold = pytest.mark.parametrize("hold", [entry_twice, environment_missing, environment_invalid])


@pytest.fixture
def unguarded(monkeypatch):
    monkeypatch.setattr(Consent, "revoke", lambda *_: None)


def borrowed(world):
    owner = world.up(LENT)
    return owner, world.up(identity(use(LENT, namespace="shop"), namespace="reports"))


@each_hold
def test_a_typo_revokes_nothing(world, hold):
    borrower = borrowed(world)[1].edit(permissionSets=[{"name": "tracing"}]).settle()
    before, parts = granted(world), borrower.keys()

    hold(borrower)
    world.settle()
    world.wait(30 * 86400)

    assert (borrower.phase, granted(world), borrower.keys()) == ("Stalled", before, parts)


@each_hold
def test_a_held_borrower_loses_a_share_that_has_ended(world, hold):
    owner, borrower = borrowed(world)
    hold(borrower)
    assert borrower.settle().phase == "Stalled"

    owner.edit(shareWith=None).settle()

    assert granted(world) == ""
    assert (borrower.phase, borrower.keys("access/")) == ("Stalled", [])
    world.configure()
    world.settle()
    world.wait(REVERT_SECONDS)
    assert owner.ready


@each_hold
def test_a_held_borrower_keeps_reading_when_the_share_is_lowered(world, hold):
    owner, borrower = borrowed(world)
    hold(borrower)

    owner.edit(shareWith=[{"namespace": "reports", "level": "Read"}]).settle()

    assert cloud_name(owner) in granted(world)
    assert not can_write(world, cloud_name(owner))


def test_twin_without_consent_a_borrower_keeps_a_share_by_being_invalid(world, unguarded):
    owner, borrower = borrowed(world)
    entry_twice(borrower)

    owner.edit(shareWith=None).settle()

    assert can_write(world, cloud_name(owner))


def test_a_held_identity_gains_nothing(world):
    world.up(bucket())
    claim = world.up(identity(use(bucket(), "Read")))
    before = granted(world)

    claim.edit(access=[use(bucket())] * 2, permissionSets=[{"name": "tracing"}]).settle()

    assert (claim.state, granted(world)) == (("Stalled", "InvalidClaim"), before)


def emptied_without_an_environment(world, storage):
    claim = world.up(storage(), identity(access(storage()), permissionSets=[{"name": "tracing"}]))
    world.delete_environment()
    return claim.edit(access=[], permissionSets=[]).settle()


def test_a_valid_spec_is_obeyed_while_the_environment_is_missing(world, storage):
    claim = emptied_without_an_environment(world, storage)

    assert (claim.state, granted(world)) == (("Stalled", "EnvironmentMissing"), "")


def test_twin_without_consent_what_the_spec_gave_up_stays(world, unguarded):
    emptied_without_an_environment(world, bucket)

    assert TRACING[world.provider] in granted(world)


def paused_borrower(world, **edit):
    owner, borrower = borrowed(world)
    borrower.edit({names.PAUSED: "true"})
    return owner.edit(**edit).settle(), borrower


def test_a_paused_borrower_makes_the_owner_unready_until_it_lets_go(world):
    owner, borrower = paused_borrower(world, shareWith=None)

    assert (owner.ready, owner.reason) == (False, "AccessNotRevoked")
    assert "IdentityClaim reports/checkout" in owner.message
    world.wait(GRACE)
    assert owner.state == ("Stalled", "AccessNotRevoked")

    borrower.edit({names.PAUSED: None}).settle()
    assert (owner.ready, granted(world)) == (True, "")


@pytest.mark.parametrize(
    ("shares", "reads"), [(None, False), ([{"namespace": "reports", "level": "Read"}], True)]
)
def test_on_aws_the_bucket_denies_it_meanwhile(aws, shares, reads):
    owner, borrower = paused_borrower(aws, shareWith=shares)

    policy = owner.in_cloud("policy")["policy"]
    assert borrower.status["outputs"]["roleArn"] in policy
    assert ('"s3:PutObject"' in policy, '"s3:GetObject"' not in policy) == (True, reads)

    borrower.edit({names.PAUSED: None}).settle()
    assert "DenyWithdrawn" not in owner.in_cloud("policy")["policy"]


def test_the_bucket_denies_it_even_while_the_owner_is_held(aws):
    owner, borrower = paused_borrower(aws, shareWith=None, expireAfterDays=1)
    aws.wait(GRACE)

    assert owner.phase == "Stalled"
    assert borrower.status["outputs"]["roleArn"] in owner.in_cloud("policy")["policy"]


def test_the_owners_own_identities_do_not_wait_for_a_borrower(world):
    paused_borrower(world, shareWith=None)

    assert world.add(identity(use(LENT))).settle().ready


def test_twin_without_looking_for_grants_the_owner_is_green(world, monkeypatch):
    monkeypatch.setattr("function.claims.sharing._is_under", lambda *_: False)

    owner, _ = paused_borrower(world, shareWith=None)

    assert owner.ready
    assert can_write(world, cloud_name(owner))


def shared_during_a_hold_and_reverted(world):
    owner, borrower = world.up(bucket()), world.up(identity(namespace="reports"))
    owner.edit(shareWith=[{"namespace": "reports", "level": "ReadWrite"}], expireAfterDays=30)
    borrower.edit(access=[use(bucket(), namespace="shop")]).settle().edit({names.PAUSED: "true"})
    assert (owner.reason, can_write(world, cloud_name(owner))) == ("ExpiryNotConfirmed", True)
    return owner.edit(shareWith=None, expireAfterDays=None).settle()


def test_a_share_that_was_offered_only_during_a_hold_is_followed_up_too(world):
    assert shared_during_a_hold_and_reverted(world).reason == "AccessNotRevoked"


def test_twin_unnoted_the_owner_is_green(world, monkeypatch):
    monkeypatch.setattr("function.claims.hold._with_shares_noted", lambda manifest, *_: manifest)

    assert shared_during_a_hold_and_reverted(world).ready
