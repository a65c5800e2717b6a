"""An RDS disk's size, ceiling and speed. The limits are from the RDS User Guide, "DB instance storage"."""

import re

import pytest

from function.claims.blueprint import HoldError
from function.kinds.database.aws import instance
from tests.accepted import oracles
from tests.accepted.steps import first_sent, sized
from tests.day_two.checked import CheckedWorld
from tests.keeping.steps import change, imported, resumed, taken_over
from tests.shared import capture
from tests.world import database

SPEED = ("iops", "storageThroughput")


def speed(fields):
    return tuple(fields.get(name) for name in SPEED)


def grown(claim, **shown):
    """Have RDS change the disk by itself, and the provider show it."""
    change(claim, shown)
    claim.part("database")["status"]["atProvider"].update(shown)
    return claim.reconcile()


def test_the_smallest_and_largest_disk_and_ceiling_are_botocores():
    text = oracles.rds_documentation("AllocatedStorage")
    for name, spec in (("PostgreSQL", {}), ("MySQL", {"engine": "mysql", "version": "8.4"})):
        least, most = map(int, re.search(rf"RDS for {name} .*?gp3\): .*?(\d+) to (\d+)", text).groups())

        assert first_sent("aws", database(storageGB=1, **spec))["allocatedStorage"] == least
        assert (
            first_sent("aws", database(storageGB=32768, size="large", **spec))["maxAllocatedStorage"] == most
        )


def test_the_disk_that_could_not_grow_past_399_is_given_the_speed_of_a_striped_one():
    claim = resumed("rds-grow-past-400").reconcile()

    assert speed(claim.asked("database")) == (12000, 500)
    claim.settle()
    assert (claim.in_cloud("database")["allocatedStorage"], *speed(claim.in_cloud("database"))) == (
        500,
        12000,
        500,
    )


def test_twin_without_a_speed_the_provider_resends_the_one_that_rds_refused(monkeypatch):
    monkeypatch.setattr(instance, "with_speed", lambda part, _: part)

    claim = resumed("rds-grow-past-400").settle()

    assert speed(claim.in_cloud("database")) == speed(capture("rds-grow-past-400")[1]["status"]["atProvider"])


def test_500_gb_of_gp2_become_gp3_with_a_speed_and_a_ceiling_above_the_disk():
    claim = taken_over(resumed("rds-import-gp2-500.observe"))

    store = claim.in_cloud("database")
    assert (claim.ready, store["storageType"], *speed(store)) == (True, "gp3", 12000, 500)
    assert (store["allocatedStorage"], store["maxAllocatedStorage"]) == (500, 1000)


@pytest.mark.parametrize(
    ("gb", "own", "sent"),
    [
        (399, {}, (None, None)),
        (400, {}, (12000, 500)),
        (399, {"iops": 20000, "storageThroughput": 1000}, (None, None)),
        (400, {"iops": 20000}, (20000, 500)),
        (400, {"iops": 3000, "storageThroughput": 125}, (12000, 500)),
        (400, {"storageThroughput": 4000}, (16000, 4000)),
    ],
)
def test_a_speed_is_sent_only_from_400_gb_and_is_then_at_least_the_baseline(gb, own, sent):
    assert speed(first_sent("aws", database(size="own", storageGB=gb), **sized(**own))) == sent


@pytest.mark.parametrize(("shown", "after"), [(20000, 20000), (5000, 12000), (100000, 64000)])
def test_an_import_keeps_as_much_of_its_speed_as_gp3_has(shown, after):
    disk = {"storageType": "io2", "allocatedStorage": 1000, "iops": shown}

    claim = taken_over(imported(CheckedWorld("aws"), database(), disk))

    assert (claim.ready, claim.in_cloud("database")["iops"]) == (True, after)


def test_a_speed_that_is_raised_and_lowered_in_the_console_is_not_undone():
    claim = CheckedWorld("aws").up(database(storageGB=500))

    for iops in (30000, 15000):
        change(claim, {"iops": iops})
        claim.world.controllers()
        assert (claim.settle().ready, claim.in_cloud("database")["iops"]) == (True, iops)


@pytest.mark.parametrize(
    ("machine", "engine", "most"),
    [
        ("db.t4g.micro", "postgres", 6144),
        ("db.t3.small", "postgres", 16384),
        ("db.t4g.medium", "mysql", 16384),
        ("db.t4g.medium", "postgres", 32768),
    ],
)
def test_the_ceiling_is_a_tenth_above_the_disk_and_within_the_class_or_else_off(machine, engine, most):
    sizes = {"sizes": {"own": {"instanceType": machine}}}

    def sent(gb):
        spec = {"engine": engine, "version": "16" if engine == "postgres" else "8.4"}
        return first_sent("aws", database(size="own", storageGB=gb, **spec), database=sizes)

    for gb in (20, most // 5, most // 5 + 1, int(most / 1.1), int(most / 1.1) + 1, most):
        ceiling = sent(gb)["maxAllocatedStorage"]
        assert 1.1 * gb <= ceiling <= most if 1.1 * gb <= most else ceiling == 0
    if most < 32768:
        with pytest.raises(HoldError, match=f"takes at most {most}"):
            sent(most + 1)


def test_a_disk_that_has_outgrown_a_class_is_not_moved_to_it():
    claim = grown(CheckedWorld("aws").up(database(size="large")), allocatedStorage=20000).settle()

    assert claim.edit(size="small").settle().reason == "InvalidClaim"
    assert "db.t4g.small takes at most 16384 GB; the disk has 20000" in claim.message
    assert claim.in_cloud("database")["instanceClass"] == "db.r7g.xlarge"


@pytest.mark.parametrize(("size", "ceiling"), [(80, 100), (81, 162), (100, 200)])
def test_the_ceiling_rises_before_a_growing_disk_reaches_it(size, ceiling):
    claim = grown(CheckedWorld("aws").up(database()), allocatedStorage=size).settle()

    store = claim.in_cloud("database")
    assert (claim.ready, store["allocatedStorage"], store["maxAllocatedStorage"]) == (True, size, ceiling)


def test_twin_with_a_fixed_ceiling_the_disk_stops_there_behind_a_green_claim(monkeypatch):
    monkeypatch.setattr(instance, "disk", lambda *_: {"allocatedStorage": 20, "maxAllocatedStorage": 100})

    claim = grown(CheckedWorld("aws").up(database()), allocatedStorage=100).settle()

    assert (claim.ready, claim.in_cloud("database")["maxAllocatedStorage"]) == (True, 100)


def test_a_ceiling_that_cannot_rise_any_more_is_warned_of():
    claim = grown(CheckedWorld("aws").up(database(storageGB=4000)), allocatedStorage=16000).settle()

    assert (claim.ready, claim.in_cloud("database")["maxAllocatedStorage"]) == (True, 16384)
    assert "will stop growing" in claim.message


@pytest.mark.parametrize(
    ("status", "phase"),
    [
        ("storage-initialization", "Ready"),
        ("storage-config-upgrade", "Updating"),
        ("storage-full", "Retrying"),
    ],
)
def test_the_states_of_a_disk_that_is_being_worked_on_are_no_failure(status, phase):
    assert grown(CheckedWorld("aws").up(database()), status=status).settle().phase == phase
