"""A store that has gone never comes back empty and green."""

import pytest

from function.api import names
from function.claims.stages import slots
from function.cli.simulation.cluster import ref_of
from tests.day_two.steps import GRACE
from tests.promises.steps import retire, vanish, was_created
from tests.rules.steps import without_rule
from tests.world import armed, bucket, database


def back_from_a_backup(world, storage, *, parts, gone=True):
    claim, key = world.up(storage()), storage.__name__
    part = claim.part(key)
    if gone:
        vanish(claim, key)
    if not parts:
        for each in claim.parts.values():
            del world.objects[ref_of(each)]
    world.restore_from_backup()
    world.settle()
    return claim, world.cloud.of(part)


each_backup = pytest.mark.parametrize("parts", [True, False], ids=["with-parts", "claim-alone"])


@each_backup
def test_a_backup_does_not_bring_a_lost_store_back_empty(world, storage, parts):
    claim, made = back_from_a_backup(world, storage, parts=parts)
    world.wait(GRACE)

    assert (made, claim.state) == (None, ("Stalled", "Missing"))
    assert not was_created(claim, storage.__name__)


@each_backup
def test_a_backup_finds_a_store_that_is_there(world, storage, parts):
    claim, _ = back_from_a_backup(world, storage, parts=parts, gone=False)

    assert (claim.phase, claim.status["origin"]) == ("Ready", "Adopted")


@each_backup
def test_twin_without_the_sign_that_it_existed_it_comes_back_empty_and_green(world, monkeypatch, parts):
    monkeypatch.setattr(slots, "_existed", lambda *_: False)

    claim, _ = back_from_a_backup(world, bucket, parts=parts)

    assert (claim.ready, was_created(claim, "bucket")) == (True, True)


def test_a_backup_that_arrives_before_its_environment_keeps_that_sign(world):
    claim = world.up(bucket())
    vanish(claim, "bucket")
    for each in claim.parts.values():
        del world.objects[ref_of(each)]
    world.delete_environment()
    world.restore_from_backup()
    world.settle()

    world.configure()

    assert (claim.settle().reason, world.cloud.writes) == ("Missing", [])


@pytest.mark.parametrize("spec", [{}, {"mustExist": True}], ids=["plain", "must-exist"])
def test_an_armed_store_that_vanishes_is_unready_and_says_so(world, storage, spec):
    claim = world.up(armed(storage())).edit(**spec).settle()
    world.now += 60
    vanish(claim, storage.__name__)

    assert claim.settle().state == ("Stalled", "Missing")
    assert "may now be empty" in claim.message
    assert claim.edit({names.CONFIRM_DESTROY: None}, deletionPolicy="Retain").settle().reason == "Missing"
    retire(claim)
    # A Cloud SQL instance comes back without its database, which is not made empty either.
    inside = (world.provider, storage) == ("gcp", database)
    assert world.add(storage()).settle().state == (("Stalled", "Missing") if inside else ("Ready", None))


def test_twin_unnoticed_it_is_empty_and_green(world, monkeypatch):
    without_rule(monkeypatch, "_original")
    claim = world.up(armed(bucket()))
    world.now += 60
    vanish(claim, "bucket")

    assert (claim.settle().ready, was_created(claim, "bucket")) == (True, True)


def restored_before_its_environment(world):
    claim = world.up(database())
    part = claim.part("database")
    vanish(claim, "database")
    for each in claim.parts.values():
        if each["kind"] != "Secret":
            del world.objects[ref_of(each)]
    world.restore_from_backup()
    world.delete_environment()
    claim.settle().world.configure()
    return claim.settle(), world.cloud.of(part)


def test_a_hold_does_not_make_a_restored_claim_forget_that_its_store_has_existed(world):
    claim, store = restored_before_its_environment(world)

    assert (claim.reason, store) == ("Missing", None)


def test_twin_a_hold_that_rewrites_its_references_has_it_created_empty(world, monkeypatch):
    monkeypatch.setattr("function.claims.hold._can_report", lambda *_: True)

    assert restored_before_its_environment(world)[1] is not None
