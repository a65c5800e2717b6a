"""RDS refuses backups during maintenance, and its provider resends a change that RDS has queued."""

import re
from datetime import UTC, datetime

import pytest

from function.kinds.database.aws import windows
from tests.accepted import oracles
from tests.accepted.steps import first_sent, sized
from tests.day_two.checked import CheckedWorld
from tests.keeping.steps import change, resumed
from tests.shared import capture
from tests.world import database

WINDOW = {"maintenanceWindow": {"day": "Sunday", "hour": 3}}
WAITING = {**WINDOW, "applyChanges": "MaintenanceWindow"}
SUNDAY_AT_THREE = datetime(2027, 1, 17, 3, tzinfo=UTC).timestamp()


def minutes(window):
    """Return the minutes of the day that a window takes."""
    start, end = (int(hour) * 60 + int(minute) for hour, minute in re.findall(r"(\d\d):(\d\d)", window))
    return {(start + each) % 1440 for each in range((end - start) % 1440)}


@pytest.mark.slow
@pytest.mark.parametrize("hour", range(24))
def test_a_new_instances_windows_meet_botocores_constraints(hour):
    section = {"maintenanceWindow": {"day": "Monday", "hour": hour}}
    sent = first_sent("aws", database(), database=section)

    for field, parameter in (("backupWindow", "Backup"), ("maintenanceWindow", "Maintenance")):
        text = oracles.rds_documentation(f"Preferred{parameter}Window")
        form = re.search(r"in the format (\S+)", text)[1].rstrip(".").replace("ddd", "mon")
        assert re.fullmatch(
            form.replace("hh24", "([01][0-9]|2[0-3])").replace("mi", "[0-5][0-9]"), sent[field]
        )
        assert len(minutes(sent[field])) >= int(re.search(r"at least (\d+) minutes", text)[1])
    assert not minutes(sent["backupWindow"]) & minutes(sent["maintenanceWindow"])


def _given_a_window(backups, hour=3):
    claim = CheckedWorld("aws").up(database())
    change(claim, {"backupWindow": backups})
    claim.settle().world.configure(aws={"database": {"maintenanceWindow": {"day": "Sunday", "hour": hour}}})
    assert claim.settle().ready
    return claim.in_cloud("database")


@pytest.mark.parametrize(
    ("backups", "hour", "moved"),
    [
        ("03:10-03:40", 3, True),
        ("02:45-03:15", 3, True),
        ("02:00-05:00", 3, True),
        ("23:45-00:15", 0, True),
        ("02:30-03:00", 3, False),
        ("13:14-13:44", 3, False),
    ],
)
def test_backups_are_moved_only_if_they_fall_in_the_maintenance_window(backups, hour, moved):
    store = _given_a_window(backups, hour)

    assert not minutes(store["backupWindow"]) & minutes(store["maintenanceWindow"])
    assert (store["backupWindow"] != backups) == moved


def test_twin_left_where_they_are_they_overlap(monkeypatch):
    monkeypatch.setattr(windows, "with_backups_apart", lambda part, _: part)

    store = _given_a_window("03:10-03:40")

    assert minutes(store["backupWindow"]) & minutes(store["maintenanceWindow"])


@pytest.mark.parametrize(
    ("backups", "reason"), [("03:30-04:00", "InvalidEnvironment"), ("02:00-03:00", None)]
)
def test_a_sizes_own_backup_window_is_refused_only_if_it_overlaps(backups, reason):
    section = {"database": sized(backupWindow=backups)["database"] | WINDOW}

    assert CheckedWorld("aws", aws=section).add(database(size="own")).settle().reason == reason


def test_a_sizes_own_backup_window_is_also_held_against_the_window_that_rds_picked():
    claim = CheckedWorld("aws", aws=sized(backupWindow="06:30-07:00")).up(database())
    change(claim, {"maintenanceWindow": "wed:06:38-wed:07:08"})

    assert claim.settle().edit(size="own").settle().reason == "InvalidEnvironment"


def resent(claim):
    """Say whether the provider has a difference in class to send, which it does with every read."""
    return claim.asked("database")["instanceClass"] != claim.in_cloud("database")["instanceClass"]


def test_the_resize_that_was_sent_every_80_seconds_is_not_sent_before_the_window():
    claim = resumed("rds-window-loop", database=WAITING).reconcile()
    assert not resent(claim)

    claim.settle().world.wait(SUNDAY_AT_THREE - 1 - claim.world.now)
    assert (claim.ready, resent(claim)) == (True, False)
    assert claim.status["pendingChanges"] == ["database: instanceClass: db.t4g.small -> db.m7g.large"]

    claim.world.now += 1
    asked = claim.reconcile().asked("database")
    assert (asked["instanceClass"], asked["applyImmediately"]) == ("db.m7g.large", True)
    assert (claim.settle().ready, claim.asked("database")["applyImmediately"]) == (True, False)


def test_twin_left_to_rds_it_is_asked_for_all_week_as_in_the_capture(monkeypatch):
    monkeypatch.setattr(windows, "in_window", lambda part, *_: part)

    claim = resumed("rds-window-loop", database=WAITING).reconcile()

    assert resent(claim)
    assert claim.asked("database")["applyImmediately"] is False
    assert capture("rds-window-loop")[1]["spec"]["forProvider"]["applyImmediately"] is False


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        ({"highAvailability": True}, "multiAz"),
        ({"storageGB": 500}, "allocatedStorage"),
        ({"storageGB": 500}, "iops"),
        ({"version": "16.12"}, "engineVersionActual"),
        ({"size": "own"}, "dedicatedLogVolume"),
    ],
)
def test_every_change_that_rds_would_queue_is_held_back(edit, path):
    world = CheckedWorld("aws", aws={"database": sized(dedicatedLogVolume=True)["database"] | WAITING})
    claim = world.up(database(version="16.11", size="medium"))
    change(claim, {"dedicatedLogVolume": False, "iops": 3000})
    before = claim.settle().in_cloud("database")[path]

    assert (claim.edit(**edit).settle().ready, claim.in_cloud("database")[path]) == (True, before)

    world.wait(SUNDAY_AT_THREE - world.now)
    assert (claim.ready, "pendingChanges" in claim.status) == (True, False)
    assert claim.in_cloud("database")[path] != before


def test_without_a_window_in_the_environment_the_one_that_rds_picked_counts():
    claim = CheckedWorld("aws", aws={"database": {"applyChanges": "MaintenanceWindow"}}).up(database())
    change(claim, {"maintenanceWindow": "sun:23:45-mon:00:15"})
    claim.settle().edit(size="medium").settle()

    claim.world.wait(SUNDAY_AT_THREE - claim.world.now)
    assert claim.in_cloud("database")["instanceClass"] == "db.t4g.small"

    claim.world.wait(21 * 3600 + 600)
    assert claim.in_cloud("database")["instanceClass"] == "db.m7g.large"
