"""An irreversible change is held until it is confirmed."""

from datetime import UTC, datetime

import pytest

from function.api import names
from function.claims import compose
from function.cli.repository.fields import merged
from tests.promises.steps import asked_for, expiry, retire
from tests.world import bucket, cache, database

EXPIRY, UPGRADE = names.CONFIRM_EXPIRY, names.CONFIRM_UPGRADE
HELD = {EXPIRY: ("Stalled", "ExpiryNotConfirmed"), UPGRADE: ("Stalled", "UpgradeNotConfirmed")}
OLD_VERSIONS = "expireOldVersionsAfterDays"

each_change = pytest.mark.parametrize(
    ("before", "field", "value", "annotation"),
    [
        pytest.param(bucket(), "expireAfterDays", 30, EXPIRY, id="new-expiry"),
        pytest.param(bucket(**{OLD_VERSIONS: 90}), OLD_VERSIONS, 30, EXPIRY, id="old-versions"),
        pytest.param(database(backupRetentionDays=35), "backupRetentionDays", 7, EXPIRY, id="backups"),
        pytest.param(database(version="15"), "version", "16", UPGRADE, id="postgres"),
        pytest.param(database(engine="mysql", version="8.0"), "version", "8.4", UPGRADE, id="mysql"),
        pytest.param(cache(), "version", None, UPGRADE, id="cache"),
    ],
)


def started(world, before, value):
    """Bring a claim up. Return it and the value to change to, which for a cache depends on the cloud."""
    spec = {}
    if before["kind"] == "CacheClaim":
        spec["version"], value = {"aws": ("7.2", "8.0"), "gcp": ("6.0", "7.2")}[world.provider]
    if before["spec"].get("engine") == "mysql":
        spec["passwordSecretRef"] = world.password()
    claim = world.up(merged(before, {"spec": spec}))
    world.cloud.writes.clear()
    return claim, value


@each_change
def test_it_is_held_until_the_annotation_in_the_message_is_added(world, before, field, value, annotation):
    claim, value = started(world, before, value)

    assert claim.edit(**{field: value}).settle().state == HELD[annotation]
    assert asked_for(claim) == {annotation: str(value)}
    assert claim.edit({annotation: "true"}).settle().state == HELD[annotation]
    assert world.cloud.writes == []

    assert claim.edit({annotation: str(value)}).settle().ready
    assert world.cloud.writes
    assert claim.edit({annotation: None}).settle().ready


@each_change
def test_a_store_that_is_adopted_again_needs_it_too(world, before, field, value, annotation):
    claim, value = started(world, before, value)
    manifest = merged(claim.manifest, {"spec": {field: value}})
    retire(claim)

    assert world.add(manifest).settle().state == HELD[annotation]
    # An S3 bucket and a cache's users may get their tags, since the change is in another part.
    elsewhere = {"Bucket", "User", "UserGroup"} if world.provider == "aws" else set()
    assert {at[1] for _, at in world.cloud.writes} <= elsewhere
    assert claim.edit(asked_for(claim)).settle().ready


@each_change
def test_twin_unchecked_it_reaches_the_cloud(world, monkeypatch, before, field, value, annotation):
    claim, value = started(world, before, value)
    monkeypatch.setattr(compose, "check_confirmed", lambda *_: {})

    assert claim.edit(**{field: value}).settle().ready
    assert world.cloud.writes


def test_changes_that_lose_nothing_need_none(world):
    claim = world.up(database(version="16", backupRetentionDays=7))

    assert claim.edit(version="16.4", backupRetentionDays=35).settle().ready


def test_one_message_lists_every_annotation_and_one_of_them_is_not_enough(world):
    claim = world.up(database(version="15", backupRetentionDays=35))
    world.cloud.writes.clear()

    assert asked_for(claim.edit(version="16", backupRetentionDays=7).settle()) == {EXPIRY: "7", UPGRADE: "16"}
    assert claim.edit({EXPIRY: "7"}).settle().state == HELD[UPGRADE]
    assert world.cloud.writes == []
    assert claim.edit({UPGRADE: "16"}).settle().ready


def test_taking_the_edit_back_ends_the_hold(world):
    claim = world.up(bucket(expireAfterDays=90))
    claim.edit(expireAfterDays=9).settle()

    assert claim.edit(expireAfterDays=90).settle().ready
    assert expiry(claim) == 90


def test_a_confirmation_lasts_while_the_cloud_is_slow(world):
    claim = world.up(bucket())
    world.cloud.slow.add("")
    assert claim.edit({EXPIRY: "30"}, expireAfterDays=30).settle().phase == "Updating"

    world.cloud.slow.clear()

    assert (claim.settle().ready, expiry(claim)) == (True, 30)


def test_it_lasts_until_the_maintenance_window(world):
    window = {"applyChanges": "MaintenanceWindow", "maintenanceWindow": {"day": "Sunday", "hour": 3}}
    world.configure(**{world.provider: {"database": window}})
    claim = world.up(database(version="15")).edit({UPGRADE: "16"}, version="16").settle()
    assert claim.status["pendingChanges"]

    world.wait(datetime(2027, 1, 17, 3, tzinfo=UTC).timestamp() - world.now)

    assert (claim.phase, claim.status.get("pendingChanges")) == ("Ready", None)


def test_it_lasts_while_the_password_is_missing(world):
    claim = world.up(database(version="15", passwordSecretRef=world.password()))
    world.password("")
    assert claim.edit({UPGRADE: "16"}, version="16").settle().reason == "PasswordMissing"

    world.password()

    assert claim.settle().ready


def test_an_expiry_that_was_written_while_observing_is_held_on_the_way_back_to_full(world):
    claim = world.up(bucket()).edit(management="Observe").settle().edit(expireAfterDays=1).settle()
    assert claim.ready

    assert (claim.edit(management="Full").settle().state, expiry(claim)) == (HELD[EXPIRY], None)
