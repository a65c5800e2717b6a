"""A disruptive change waits for the maintenance window. It is reported, and blocks nothing."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from function.objects.paths import dig
from function.rules import readiness
from tests.day_two.steps import store
from tests.world import armed, database

SUNDAY_AT_THREE = datetime(2027, 1, 17, 3, tzinfo=UTC).timestamp()
MACHINE = {"aws": "instanceClass", "gcp": "settings.tier"}


def configure(world, apply_changes="MaintenanceWindow", **data):
    section = {"applyChanges": apply_changes, "maintenanceWindow": {"day": "Sunday", "hour": 3}}
    world.configure(**{world.provider: {"database": section}}, **data)


def machine(claim):
    return dig(store(claim), MACHINE[claim.world.provider])


def resized(world, apply_changes="MaintenanceWindow"):
    """Ask for a bigger machine on a Friday, and return the claim and the machine it had."""
    configure(world, apply_changes)
    claim = world.up(database())
    before = machine(claim)
    if world.provider == "aws":
        # RDS takes the change and shows it only later. Cloud SQL would make it at once.
        world.cloud.slow.add("database")
    return claim.edit(size="large").settle(), before


def open_the_window(world):
    world.cloud.slow.clear()
    world.wait(SUNDAY_AT_THREE - world.now)


def test_the_cloud_is_told_the_window(world):
    configure(world)

    asked = world.up(database()).asked("database")

    if world.provider == "aws":
        assert (asked["maintenanceWindow"], asked["applyImmediately"]) == ("sun:03:00-sun:03:59", False)
    else:
        assert asked["settings"]["maintenanceWindow"] == {"day": 7, "hour": 3}


def test_a_resize_is_reported_while_it_waits_and_forgotten_once_it_is_made(world):
    claim, before = resized(world)

    assert (claim.ready, machine(claim)) == (True, before)
    assert any(f"{MACHINE[world.provider]}: {before} -> " in each for each in claim.status["pendingChanges"])
    assert claim.message.startswith("Waiting for the maintenance window")

    open_the_window(world)

    assert (claim.ready, "pendingChanges" in claim.status) == (True, False)
    assert machine(claim) != before


def test_twin_waited_for_like_any_change_it_blocks_every_sync_until_sunday(world, monkeypatch):
    rules = readiness.RULES[readiness.Form.MANAGED]

    def impatient(case):
        return readiness._as_asked(case._replace(part=replace(case.part, deferred=())))

    monkeypatch.setitem(readiness.RULES, readiness.Form.MANAGED, (*rules[:-1], impatient))

    assert resized(world)[0].phase == "Updating"


def test_by_default_a_change_is_sent_at_once_and_waited_for(world):
    claim = world.up(database())
    before = machine(claim)
    world.cloud.slow.add("database")

    claim.edit(size="large").settle()

    assert (claim.phase, "pendingChanges" in claim.status) == ("Updating", False)
    assert dig(claim.asked("database"), MACHINE[world.provider]) != before
    assert claim.asked("database").get("applyImmediately", True)


def test_switching_to_immediately_brings_a_pending_change_forward(world):
    claim, before = resized(world)
    world.cloud.slow.clear()

    configure(world, "Immediately")

    assert (claim.reconcile().phase, claim.settle().ready) == ("Updating", True)
    assert machine(claim) != before


def test_an_edit_that_is_taken_back_leaves_nothing_pending(world):
    claim, before = resized(world)

    claim.edit(size=None).settle()
    assert "pendingChanges" not in claim.status

    open_the_window(world)
    assert machine(claim) == before


def test_a_change_that_disrupts_nothing_does_not_wait_and_is_still_checked(world):
    configure(world)
    claim = world.up(database())
    world.cloud.slow.add("database")

    assert claim.edit(backupRetentionDays=14).settle().phase == "Updating"

    world.cloud.slow.clear()
    assert (claim.settle().ready, "pendingChanges" in claim.status) == (True, False)


def test_a_pending_change_does_not_hide_an_error(world):
    claim, _ = resized(world)

    world.cloud.failing["database"] = "update failed: no such machine"

    assert claim.settle().state == ("Retrying", "ProviderError")


def test_arming_does_not_wait_for_the_window(world):
    configure(world)

    assert "Delete" in world.up(armed(database())).policies("database")


@pytest.mark.parametrize("field", ["applyChanges", "maintenanceWindow"])
def test_a_team_cannot_choose_its_own_window(world, field):
    configure(world)

    assert world.add(database(**{field: "Immediately"})).settle().reason == "InvalidClaim"


def test_another_team_changes_nothing_through_an_open_window(world):
    theirs, _ = resized(world)
    name = theirs.inventory["database"]["cloudName"]
    intruder = world.add(database(namespace="blog", importName=name, management="Full", size="medium"))

    open_the_window(world)

    assert (intruder.reason, intruder.policies("database")) == ("NotOwned", ("Observe",))
    assert machine(theirs) == {"aws": "db.r7g.xlarge", "gcp": "db-custom-4-26624"}[world.provider]
