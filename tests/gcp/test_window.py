"""Cloud SQL makes every edit at once, so Holdfast keeps the disruptive ones until the window."""

from datetime import UTC, datetime

import pytest

from function.api import names
from function.kinds.database.window import Span
from function.objects.paths import dig
from tests.world import database

OPENS = datetime(2027, 1, 17, 3, tzinfo=UTC).timestamp()
SMALL, LARGE = "db-custom-1-3840", "db-custom-4-26624"
TUNED = {"instanceType": SMALL, "forProvider": {"settings": {"databaseFlags": [{"name": "a", "value": "1"}]}}}


@pytest.fixture
def claim(world):
    section = {"applyChanges": "MaintenanceWindow", "maintenanceWindow": {"day": "Sunday", "hour": 3}}
    world.configure(gcp={"database": {**section, "sizes": {"tuned": TUNED}}})
    return world.up(database())


def tier(claim):
    return claim.in_cloud("database")["settings"]["tier"]


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        ({"size": "large"}, "settings.tier"),
        ({"size": "tuned"}, "settings.databaseFlags"),
        ({"version": "17", "annotations": {names.CONFIRM_UPGRADE: "17"}}, "databaseVersion"),
        ({"highAvailability": True}, "settings.availabilityType"),
    ],
)
def test_a_change_that_restarts_the_instance_waits_and_the_others_do_not(world, claim, edit, path):
    before = dig(claim.in_cloud("database"), path)

    claim.edit(**edit, storageGB=50).settle()

    store = claim.in_cloud("database")
    assert (claim.ready, dig(store, path), store["settings"]["diskSize"]) == (True, before, 50)
    assert [change.split(": ")[1] for change in claim.status["pendingChanges"]] == [path]

    world.wait(OPENS - world.now)
    assert (claim.ready, "pendingChanges" in claim.status) == (True, False)
    assert dig(claim.in_cloud("database"), path) != before


@pytest.mark.parametrize(
    ("offset", "made"), [(-1, SMALL), (0, LARGE), (3599, LARGE), (3600, SMALL), (86400, SMALL)]
)
def test_the_window_is_one_hour_of_one_day(world, claim, offset, made):
    world.now = OPENS + offset

    assert tier(claim.edit(size="large").settle()) == made


def test_a_change_that_outlasts_the_window_is_seen_through_and_waited_for(world, claim):
    world.now = OPENS + 3500
    world.cloud.slow.add("database")
    claim.edit(size="large").settle()

    world.wait(600)

    assert (claim.phase, claim.asked("database")["settings"]["tier"]) == ("Updating", LARGE)


@pytest.mark.parametrize("lost", ["claim", "object"])
def test_a_pending_change_is_not_let_through_by_making_things_again(world, claim, lost):
    manifest = claim.edit(size="large").settle().manifest
    claim.delete() if lost == "claim" else claim.delete_part("database")
    world.settle()

    assert tier(world.up(manifest)) == SMALL


def test_a_held_version_follows_an_upgrade_that_the_cloud_makes_by_itself(world, claim):
    claim.edit({names.CONFIRM_UPGRADE: "18"}, version="18").settle()

    claim.part("database")["status"]["atProvider"]["databaseVersion"] = "POSTGRES_17"

    assert claim.reconcile().asked("database")["databaseVersion"] == "POSTGRES_17"


def test_the_clock_is_not_read_unless_a_change_is_pending(world, claim, monkeypatch):
    looks = []
    monkeypatch.setattr(Span, "includes", lambda *args: looks.append(args))

    claim.edit(backupRetentionDays=14).settle()
    assert looks == []

    claim.edit(size="large").settle()
    assert looks


def test_waiting_needs_a_window_to_wait_for(world):
    world.configure(gcp={"database": {"applyChanges": "MaintenanceWindow"}})

    claim = world.add(database()).settle()

    assert (claim.reason, "needs a maintenanceWindow" in claim.message) == ("InvalidEnvironment", True)
