import itertools

import pytest

from function.api import names
from function.claims.stages import permits
from tests.rules.steps import delete_in_console, left_by_a_stranger, ticks
from tests.world import armed, bucket, database

CONFIRMED = {names.CONFIRM_DESTROY: "shop/invoices"}


def test_an_armed_claim_destroys_its_data(world, storage):
    claim = world.up(armed(storage()))
    assert claim.status["onDelete"] == "Delete"
    assert claim.part(storage.__name__)["metadata"]["annotations"][names.ARMED] == f"shop/{claim.ref.name}"

    claim.delete()
    world.settle()

    assert world.cloud.kinds() == []


@pytest.mark.parametrize(
    ("policy", "confirmed", "allowed"), list(itertools.product([False, True], repeat=3))[:-1]
)
def test_any_two_of_the_three_steps_retain_and_say_what_is_missing(aws, policy, confirmed, allowed):
    aws.configure(allowDestroy=["shop/*" if allowed else "shop/other"])
    claim = aws.add(bucket(deletionPolicy="Delete" if policy else "Retain"))
    claim.edit(CONFIRMED if confirmed else {}).settle()

    warning = " ".join(result.message for result in claim.response().results)
    assert (claim.phase, claim.status["onDelete"]) == ("Ready", "Retain")
    assert bool(warning) == (policy or confirmed)
    if warning:
        named = [word in warning for word in ("deletionPolicy", "confirm-destroy", "allowDestroy")]
        assert named == [not policy, not confirmed, not allowed]
    claim.delete()
    aws.settle()
    assert "Bucket" in aws.cloud.kinds()


@pytest.mark.parametrize("value", ["true", "invoices", "other/invoices", "shop/*", "Shop/Invoices", ""])
def test_a_confirmation_copied_from_another_claim_does_not_arm(aws, value):
    claim = aws.add(bucket(deletionPolicy="Delete")).edit({names.CONFIRM_DESTROY: value}).settle()

    assert claim.policies("bucket") == ("Observe", "Update")


def test_the_status_warns_before_the_store_can_be_deleted(world, storage):
    claim = world.up(storage())
    world.apply(armed(claim.manifest))

    steps = [
        (each.status["onDelete"], "Delete" in each.policies(storage.__name__), each.ready)
        for each in ticks(claim)
    ]

    assert list(dict.fromkeys(steps)) == [
        ("Delete", False, False),
        ("Delete", True, False),
        ("Delete", True, True),
    ]


def _arm_and_delete_while_the_cloud_lags(world):
    claim = world.up(database())
    world.cloud.slow.add("database")
    world.apply(armed(claim.manifest))
    world.settle()
    assert not claim.ready
    store = claim.part("database")
    claim.delete()
    world.settle()
    return store


def test_delete_waits_until_the_cloud_shows_the_protection_gone(world):
    store = _arm_and_delete_while_the_cloud_lags(world)

    assert "Delete" not in store["spec"]["managementPolicies"]
    assert store not in world.objects.values()


def test_twin_delete_before_that_is_stuck_for_ever(world, monkeypatch):
    monkeypatch.setattr(permits, "_guards_lifted", lambda kind, observed: True)

    assert _arm_and_delete_while_the_cloud_lags(world) in world.objects.values()


def test_the_status_says_delete_until_the_disarmed_store_has_been_seen(world):
    claim = world.up(armed(bucket()))
    world.invalid.add("bucket")

    claim.edit(deletionPolicy="Retain").settle()
    assert "Delete" in claim.policies("bucket")
    assert claim.status["onDelete"] == "Delete"

    world.invalid.clear()
    world.settle()
    assert (claim.policies("bucket"), claim.status["onDelete"]) == (("Observe", "Update"), "Retain")


def test_the_platform_team_can_disarm_and_the_protection_comes_back(aws):
    claim = aws.up(armed(database()))

    aws.configure(allowDestroy=[])
    aws.settle()

    assert (claim.phase, claim.status["onDelete"]) == ("Ready", "Retain")
    assert claim.in_cloud("database")["deletionProtection"] is True
    assert names.ARMED not in claim.part("database")["metadata"]["annotations"]


def test_arming_never_reaches_a_strangers_store(world):
    left_by_a_stranger(world, bucket(), "bucket", "someone-else")
    claim = world.add(armed(bucket())).settle()
    assert claim.asked("bucket")["forceDestroy"] is False

    claim.delete()
    world.settle()

    assert world.cloud.writes == []


def test_arming_a_vanished_store_does_not_create_it_empty(world):
    claim = world.up(bucket())
    delete_in_console(claim, "bucket")
    world.settle()

    world.apply(armed(claim.manifest))
    world.settle()

    assert claim.in_cloud("bucket") is None


def test_each_rds_instance_has_a_final_snapshot_of_its_own(aws):
    claim = aws.up(armed(database()))
    first = claim.asked("database")["finalSnapshotIdentifier"]

    claim.part("database")["status"]["atProvider"]["resourceId"] = "db-SECOND"
    claim.reconcile()

    assert claim.asked("database")["skipFinalSnapshot"] is False
    assert claim.asked("database")["finalSnapshotIdentifier"] != first
