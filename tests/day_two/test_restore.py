"""A database is restored beside its source, and the application moves over through `bindingName`."""

import copy
import json

import pytest

from function.claims import naming
from function.claims.context import Context
from function.kinds.database.aws import instance as rds
from function.rules import judge
from tests.day_two.steps import GRACE, cloud_name, store
from tests.world import armed, database

TIME = "2026-03-01T09:30:00Z"
ORIGIN = {"aws": "restoreToPointInTime", "gcp": "clone"}


def restored(name="orders-restored", namespace="shop", source="orders", **point):
    return database(name, namespace, restoreFrom={"storageName": source, **(point or {"time": TIME})})


def origin(claim):
    return json.dumps(claim.asked("database")[ORIGIN[claim.world.provider]])


def test_a_restore_to_a_time_is_a_new_instance_and_leaves_its_source_alone(world):
    source = world.up(database())
    before = copy.deepcopy(store(source))

    copy_ = world.up(restored())

    assert f'"{cloud_name(source)}"' in origin(copy_)
    assert TIME in origin(copy_)
    assert cloud_name(copy_) != cloud_name(source)
    assert (store(source), copy_.policies("database")) == (before, ("Observe", "Update"))


def test_the_source_needs_no_claim(world):
    source = world.up(database())
    name = cloud_name(source)
    source.delete()

    assert name in origin(world.up(restored()))


def test_a_restore_is_never_run_again(world):
    claim = world.up(database(), restored())

    claim.edit(restoreFrom={"storageName": "orders", "time": "2026-04-01T00:00:00Z"}).settle()

    assert (claim.state, TIME in origin(claim)) == (("Stalled", "OtherOrigin"), True)


def test_a_destroyed_database_comes_back_from_its_final_snapshot(aws):
    source = aws.up(armed(database()))
    name, snapshot = cloud_name(source), source.asked("database")["finalSnapshotIdentifier"]
    source.delete()
    aws.settle()
    assert aws.cloud.resources == {}

    again = aws.up(restored("orders", snapshot=snapshot))

    assert (cloud_name(again), again.asked("database")["snapshotIdentifier"]) == (name, snapshot)
    assert not {"dbName", "username"} & again.asked("database").keys(), "a copy has its source's"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("before-migration", "{source}-before-migration"),
        ("{source}-before-migration", "{source}-before-migration"),
        ("rds:{source}-2026-03-01-04-10", "rds:{source}-2026-03-01-04-10"),
    ],
)
def test_a_snapshot_is_one_that_is_named_after_the_source(aws, written, meant):
    source = cloud_name(aws.up(database()))

    claim = aws.up(restored(snapshot=written.format(source=source)))

    assert claim.asked("database")["snapshotIdentifier"] == meant.format(source=source)


def _move(world, order):
    claims = {"old": world.up(database()), "new": world.up(restored())}
    store(claims["new"]).update(address="10.0.0.2", privateIpAddress="10.0.0.2")
    world.cloud.slow.add("database")
    world.settle()
    claims["old"].edit(bindingName="orders-before")
    claims["new"].edit(bindingName="orders-database")
    phases = {claims[each].reconcile().phase for each in order}
    world.settle()
    return claims["old"], claims["new"], phases


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_one_commit_moves_the_secret_to_the_copy_and_neither_claim_stalls(world, order):
    old, new, phases = _move(world, order)

    assert "Stalled" not in phases, "one Degraded reading fails an Argo CD sync"
    assert (old.ready, new.ready) == (True, True)
    assert (old.keys("binding/"), new.keys("binding/")) == (
        ["binding/orders-before"],
        ["binding/orders-database"],
    )
    assert new.secret["host"] == "10.0.0.2" != old.secret["host"]


def test_twin_without_grace_for_a_handover_the_move_shows_stalled(world, monkeypatch):
    monkeypatch.setattr(judge, "_is_handover", lambda slot, context: False)

    assert "Stalled" in _move(world, ("new", "old"))[2]


def test_a_secret_that_its_claim_does_not_give_up_is_never_taken(world):
    old, new = world.up(database()), world.up(restored())
    before = copy.deepcopy(old.part("binding/"))

    assert new.edit(bindingName="orders-database").settle().state == ("Retrying", "NameTaken")
    world.wait(GRACE)

    assert new.state == ("Stalled", "NameTaken")
    assert old.part("binding/") == before


def _restore_by_another_team(world):
    theirs = cloud_name(world.up(database()))
    return theirs in origin(world.add(restored(namespace="blog")).settle())


def test_another_team_cannot_name_the_source(world):
    assert not _restore_by_another_team(world)


def test_twin_if_the_source_were_not_bound_to_the_namespace_they_could(world, monkeypatch):
    def unbound(context, name, length):
        owner = naming.identify(context.environment, "shop", "DatabaseClaim", name)
        return naming.store_name("shop", name, owner, length)

    monkeypatch.setattr(Context, "sibling_name", unbound)

    assert _restore_by_another_team(world)


def test_a_namespace_whose_name_runs_into_the_sources_does_not_reach_it(world):
    theirs = cloud_name(world.up(database("orders", "shop-eu")))

    assert theirs not in origin(world.add(restored(source="eu-orders")).settle())


@pytest.mark.parametrize("snapshot", ["{}-final", "rds:{}-2026-03-01-04-10"])
def test_another_team_cannot_open_a_snapshot(world, snapshot):
    theirs = cloud_name(world.up(database()))

    claim = world.add(restored(namespace="blog", snapshot=snapshot.format(theirs))).settle()

    assert (claim.reason, claim.parts) == ("InvalidClaim", {})


def test_twin_with_snapshots_taken_at_their_word_they_could(aws, monkeypatch):
    monkeypatch.setattr(rds, "_restore", lambda restore, source: {"snapshotIdentifier": restore.snapshot})
    theirs = f"{cloud_name(aws.up(database()))}-final"
    aws.up(database(namespace="blog"))

    assert (
        aws.up(restored(namespace="blog", snapshot=theirs)).asked("database")["snapshotIdentifier"] == theirs
    )
