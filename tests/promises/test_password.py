"""The Secret holds only a password that works."""

import pytest

from function.clouds.common import password
from function.kinds.cache.aws import login as cache_login
from tests.promises.logins import NEW, OLD, THIRD, Login, each_login
from tests.promises.steps import moments, retire


@pytest.fixture
def trusting(monkeypatch):
    """Take a password for sent as soon as the provider could have read it."""
    monkeypatch.setattr(password.Receipt, "taken", lambda *_: True)
    monkeypatch.setattr(type(cache_login.RECEIPT), "taken", lambda *_: True)


@each_login
def test_a_new_password_is_published_only_once_the_cloud_has_it(service):
    claim = Login(service)
    claim.world.cloud.slow.add(claim.key)
    claim.world.password(NEW)
    assert claim.watch().outcome == ("Updating", OLD, [OLD])

    claim.world.cloud.slow.clear()

    assert claim.watch().outcome == ("Ready", NEW, [NEW])
    assert NEW in claim.secret["uri"]


@each_login
def test_twin_without_a_receipt_it_is_published_too_early(service, trusting):
    claim = Login(service)
    claim.world.cloud.slow.add(claim.key)
    claim.world.password(NEW)

    assert claim.settle().outcome[1:] == (NEW, [OLD])


def test_no_client_of_a_cache_is_locked_out_in_between():
    claim = Login("elasticache")
    claim.world.password(NEW)

    for _ in moments(claim.world):
        assert claim.secret["password"] in claim.working


@each_login
def test_one_that_changed_while_no_claim_existed_is_sent(service):
    claim = Login(service)
    manifest = claim.manifest
    retire(claim)
    claim.world.password(NEW)

    claim.world.add(manifest)

    assert claim.watch().outcome == ("Ready", NEW, [NEW])


@each_login
def test_one_that_changed_before_a_backup_was_restored_is_sent(service):
    claim = Login(service)
    claim.world.password(NEW)
    claim.reconcile().reconcile()

    claim.world.restore_from_backup()

    assert claim.watch().outcome == ("Ready", NEW, [NEW])


def restarted(claim, ticks):
    """Restart the provider after it has had some turns at a rotation."""
    claim.world.password(NEW)
    for _ in range(ticks):
        claim.world.tick()
    claim.reconcile().world.cloud.logins.restart()
    return claim


@pytest.mark.parametrize("ticks", range(4))
@pytest.mark.parametrize("service", ["rds", "elasticache", "cloud-sql"])
def test_a_restart_of_the_provider_loses_none(service, ticks):
    claim = restarted(Login(service), ticks).watch()
    for _ in range(2):
        claim.world.now += cache_login.RESEND_SECONDS
        claim.watch()

    assert claim.outcome == ("Ready", NEW, [NEW])


@pytest.mark.parametrize("service", ["rds", "cloud-sql"])
def test_twin_without_a_receipt_it_is_green_for_good_with_a_password_that_fails(
    service, trusting, monkeypatch
):
    monkeypatch.setattr(password.Login, "receipted", False)
    claim = Login(service)
    claim.world.password(NEW)
    claim.reconcile().reconcile().world.cloud.logins.restart()

    phase, published, working = claim.settle().outcome
    assert (phase, published) == ("Ready", NEW)
    assert NEW not in working


@pytest.mark.parametrize("last", [THIRD, OLD], ids=["onwards", "back"])
@pytest.mark.parametrize("ticks", range(1, 4))
@pytest.mark.parametrize("service", ["rds", "elasticache", "cloud-sql"])
def test_of_two_quick_changes_the_last_one_counts(service, ticks, last):
    claim = Login(service)
    claim.world.password(NEW)
    for _ in range(ticks):
        claim.world.tick()

    claim.world.password(last)

    for _ in moments(claim.world):
        assert not claim.ready or claim.outcome == ("Ready", last, [last])
    assert claim.ready


@each_login
def test_deleting_the_providers_copy_changes_no_password(service):
    claim = Login(service)

    claim.delete_part("password")
    claim.world.controllers()

    assert claim.watch().outcome == ("Ready", OLD, [OLD])


@each_login
def test_a_held_claim_neither_sends_nor_publishes_a_new_one(service):
    claim = Login(service)
    claim.world.delete_environment()
    claim.world.password(NEW)
    assert claim.watch().outcome == ("Stalled", OLD, [OLD])

    claim.world.configure()

    assert claim.watch().outcome == ("Ready", NEW, [NEW])


@each_login
def test_a_claim_that_only_observes_publishes_the_one_that_it_names_and_sends_it_once_it_may(service):
    claim = Login(service).edit(management="Observe").settle()
    claim.world.password(NEW)
    assert claim.settle().outcome == ("Ready", NEW, [OLD])

    assert claim.edit(management="Full").settle().outcome == ("Ready", NEW, [NEW])
