"""Taking a Cloud SQL instance over restarts it only inside the maintenance window."""

from datetime import UTC, datetime

import pytest

from function.kinds.database.gcp import instance
from function.objects.paths import dig
from tests.day_two.checked import CheckedWorld
from tests.keeping.steps import imported, taken_over
from tests.world import database

OPENS = datetime(2027, 1, 17, 3, tzinfo=UTC).timestamp()
TUNED, IAM = {"name": "work_mem", "value": "8192"}, {"name": "cloudsql.iam_authentication", "value": "on"}
RECOVERY = {
    "postgres": "settings.backupConfiguration.pointInTimeRecoveryEnabled",
    "mysql": "settings.backupConfiguration.binaryLogEnabled",
}


def with_window():
    sizes = {
        "tuned": {"instanceType": "db-custom-1-3840", "forProvider": {"settings": {"databaseFlags": [TUNED]}}}
    }
    section = {"applyChanges": "MaintenanceWindow", "maintenanceWindow": {"day": "Sunday", "hour": 3}}
    return CheckedWorld("gcp", gcp={"database": {**section, "sizes": sizes}})


def without_recovery(engine):
    world = with_window()
    spec = (
        {"engine": "mysql", "version": "8.0", "passwordSecretRef": world.password()}
        if engine == "mysql"
        else {}
    )
    return taken_over(imported(world, database(**spec), {RECOVERY[engine]: False}))


@pytest.mark.parametrize(("engine", "path"), RECOVERY.items())
def test_point_in_time_recovery_is_turned_on_only_in_the_window(engine, path):
    claim = without_recovery(engine)

    assert (claim.ready, dig(claim.in_cloud("database"), path)) == (True, False)
    assert claim.status["pendingChanges"] == [f"database: {path}: false -> true"]

    claim.world.wait(OPENS - claim.world.now)
    assert (dig(claim.in_cloud("database"), path), "pendingChanges" in claim.status) == (True, False)


def test_twin_not_held_back_it_restarts_the_instance_at_once(monkeypatch):
    monkeypatch.setattr(instance, "held_back", lambda part, *_: part)

    assert dig(without_recovery("postgres").in_cloud("database"), RECOVERY["postgres"]) is True


def test_iam_login_is_turned_on_at_once_but_takes_no_other_flag_with_it():
    claim = imported(with_window(), database(), {"settings.databaseFlags": []})

    taken_over(claim.edit(size="tuned"))
    assert (claim.ready, claim.in_cloud("database")["settings"]["databaseFlags"]) == (True, [IAM])

    claim.world.wait(OPENS - claim.world.now)
    assert claim.in_cloud("database")["settings"]["databaseFlags"] in ([IAM, TUNED], [TUNED, IAM])
