"""A bucket is used from another namespace for as long as, and as far as, its owner consents."""

import pytest

from function.api.rights import EVERY_RIGHT
from function.kinds.identity import access
from function.rules.readiness import REVERT_SECONDS
from tests.day_two.steps import GRACE, can_write, cloud_name, grants
from tests.world import bucket, cache, database, environment, identity, use
from tests.world.world import InUseError


def shared(level="Read", namespace="reports", **spec):
    return bucket(shareWith=[{"namespace": namespace, "level": level}], **spec)


def borrower(level="Read", target=None, *more):
    return identity(use(target or bucket(), level, namespace="shop"), *more, namespace="reports")


@pytest.mark.parametrize(
    ("offered", "asked", "writes"),
    [("Read", "Read", False), ("ReadWrite", "Read", False), ("ReadWrite", "ReadWrite", True)],
)
def test_a_listed_namespace_gets_what_it_asks_for(world, offered, asked, writes):
    name = cloud_name(world.up(shared(offered)))

    world.up(borrower(asked))

    assert (bool(grants(world, name)), can_write(world, name)) == (True, writes)


def test_asking_for_more_than_is_offered_gives_only_what_is_offered_and_is_not_ready(world):
    name = cloud_name(world.up(shared("Read")))

    claim = world.add(borrower("ReadWrite")).settle()

    assert (claim.state, "for Read only" in claim.message) == (("Retrying", "AccessRefused"), True)
    assert (bool(grants(world, name)), can_write(world, name)) == (True, False)


@pytest.mark.parametrize("theirs", [bucket(), shared(namespace="reports-eu"), shared(namespace="shop")])
def test_another_team_gets_nothing_without_consent_and_cannot_pin_the_claim(world, theirs):
    owner = world.up(theirs)

    claim = world.add(borrower()).settle()
    world.wait(GRACE)

    assert claim.state == ("Stalled", "AccessRefused")
    assert (grants(world, cloud_name(owner)), world.users(owner.ref)) == ([], [])


def test_twin_without_consent_any_namespace_reads_the_bucket(world, monkeypatch):
    monkeypatch.setattr(access, "shared_rights", lambda *_: EVERY_RIGHT)
    name = cloud_name(world.up(bucket()))

    world.up(borrower("ReadWrite"))

    assert can_write(world, name)


def test_a_refusal_does_not_tell_whether_the_bucket_exists(world):
    claim = world.add(borrower()).settle()
    absent = claim.message

    world.up(bucket())

    assert claim.message == absent


@pytest.mark.parametrize("maker", [cache, database])
def test_a_cache_or_a_database_cannot_be_shared(world, maker):
    name = cloud_name(world.up(maker()))

    claim = world.add(borrower("ReadWrite", maker())).settle()

    assert ("only a bucket or queue can be shared" in claim.message, grants(world, name)) == (True, [])


def test_consent_does_not_cross_environments(world):
    world.apply(environment(world.provider, "staging", name="staging"))
    name = cloud_name(world.up(shared(environment="staging")))

    assert (world.add(borrower()).settle().reason, grants(world, name)) == ("AccessRefused", [])


def _withdraw(world, **edit):
    owner, own = world.up(shared("ReadWrite")), world.up(bucket(namespace="reports"))
    claim = world.up(borrower("ReadWrite", None, use(own.manifest)))
    owner.edit(**edit).settle()
    assert can_write(world, cloud_name(own)), "its own bucket of the same name is another entry"
    return owner, claim


@pytest.mark.parametrize("edit", [{}, {"unmanaged": ["policy"]}], ids=["valid", "held"])
def test_withdrawing_consent_revokes_at_once_and_frees_the_bucket(world, edit):
    owner, claim = _withdraw(world, shareWith=None, **edit)

    assert claim.state == ("Retrying", "AccessRefused")
    assert (grants(world, cloud_name(owner)), world.users(owner.ref)) == ([], [])


def test_twin_if_a_refused_entry_kept_its_grants_withdrawing_would_do_nothing(world, monkeypatch):
    monkeypatch.setattr("function.claims.consent.Consent.revoke", lambda *_: None)

    assert grants(world, cloud_name(_withdraw(world, shareWith=None)[0]))


@pytest.mark.parametrize("edit", [{}, {"unmanaged": ["policy"]}], ids=["valid", "held"])
def test_lowering_the_level_revokes_writing_and_never_interrupts_reading(world, edit):
    owner, claim = _withdraw(world, shareWith=[{"namespace": "reports", "level": "Read"}], **edit)

    assert not can_write(world, cloud_name(owner))
    assert claim.keys("access/bucket/invoices@shop/read/")
    assert len([write for write in world.cloud.writes if write[0] == "delete"]) == 1


def test_consent_given_again_restores_the_grant(world):
    owner, claim = _withdraw(world, shareWith=None)

    owner.edit(shareWith=[{"namespace": "reports", "level": "ReadWrite"}]).settle()
    world.wait(REVERT_SECONDS)

    assert (claim.ready, can_write(world, cloud_name(owner))) == (True, True)


def test_a_shared_bucket_in_use_cannot_be_deleted(world):
    owner = world.up(shared())
    world.up(borrower())

    with pytest.raises(InUseError):
        owner.delete()
