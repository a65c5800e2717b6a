"""A preview leaves nothing behind, whenever and however it is deleted, and reaches nobody else's data."""

import pytest

from function.claims import naming
from function.claims.stages import permits, render
from tests.day_two.steps import GRACE, cloud_name, grants, imported, policies, tags
from tests.world import bucket, database, environment, identity, use


def preview(world, maker, **spec):
    world.configure(ephemeral=True, allowDestroy=[])
    return world.add(maker(**{"deletionPolicy": "Delete", **spec}))


def leaks(claim):
    """Delete a claim, and return what stays in the cloud."""
    claim.delete()
    claim.world.settle()
    return claim.world.cloud.kinds()


def _leaks_at_each_step(world, maker):
    claim, found = preview(world, maker), []
    while not claim.ready:
        for step in (claim.reconcile, world.controllers):
            step()
            found += leaks(type(claim)(world.fork(), claim.ref))
    return found


def test_a_preview_deleted_at_any_step_of_its_bring_up_leaves_nothing(world, storage):
    assert _leaks_at_each_step(world, storage) == []


def test_twin_armed_in_steps_like_any_claim_it_leaks(world, monkeypatch):
    monkeypatch.setattr(permits, "_store_permit", _in_steps(permits._store_permit))

    assert "Bucket" in _leaks_at_each_step(world, bucket)


def _in_steps(store_permit):
    def permit(slot, context, *, armed, **others):
        return store_permit(slot, context, armed=armed and bool(slot.entry and slot.entry.owned), **others)

    return permit


def test_a_preview_says_from_the_first_call_that_it_will_be_destroyed(world, storage):
    status = preview(world, storage).reconcile().status

    assert (status["onDelete"], status["ephemeral"]) == ("Delete", True)


def test_a_store_whose_tags_never_arrived_is_destroyed_too(world):
    claim = preview(world, bucket)
    world.tick()
    tags(claim).clear()
    world.cloud.slow.add("bucket")

    assert leaks(claim.settle()) == []


def test_a_preview_database_takes_no_final_snapshot(aws):
    asked = preview(aws, database).settle().asked("database")

    assert (asked["skipFinalSnapshot"], "finalSnapshotIdentifier" in asked) == (True, False)


def _held(world, storage):
    claim = preview(world, storage).settle()
    world.delete_environment()
    assert claim.settle().reason == "EnvironmentMissing"
    return claim


def test_a_preview_stays_armed_through_a_hold(world, storage):
    claim = _held(world, storage)

    assert (claim.status["onDelete"], claim.status["ephemeral"], leaks(claim)) == ("Delete", True, [])


def test_twin_disarmed_by_a_hold_like_any_claim_it_leaks(world, storage, monkeypatch):
    monkeypatch.setattr(render, "_is_armed_preview", lambda observed, claim: False)

    assert leaks(_held(world, storage))


def test_retain_saves_a_preview_even_during_a_hold(world, storage):
    assert leaks(_held(world, storage).edit(deletionPolicy="Retain").settle())


def _part_goes_first(world, held):
    """Delete as a namespace's deletion may: the store's object, and the claim only later."""
    claim = preview(world, bucket).settle()
    if held:
        world.delete_environment()
    claim.delete_part("bucket")
    return leaks(claim.reconcile())


@pytest.mark.parametrize("held", [False, True])
def test_a_preview_whose_store_is_deleted_before_its_claim_leaves_nothing(world, held):
    assert _part_goes_first(world, held) == []


def test_twin_if_a_terminating_preview_lost_delete_it_would_leak(world, monkeypatch):
    monkeypatch.setattr(permits, "can_be_destroyed", lambda kind, observed: False)

    assert "Bucket" in _part_goes_first(world, held=False)


def test_a_terminating_store_never_gains_delete_even_in_a_preview(world):
    claim = preview(world, bucket, deletionPolicy="Retain").settle()
    claim.delete_part("bucket")

    claim.edit(deletionPolicy="Delete").reconcile()

    assert claim.policies("bucket") == ("Observe",)


def test_a_preview_that_does_not_ask_for_delete_is_kept_and_warned(world, storage):
    claim = preview(world, storage, deletionPolicy="Retain").settle()

    assert "spec.deletionPolicy: Delete" in claim.message
    assert leaks(claim)


def test_a_reopened_preview_does_not_wait_for_the_last_one_to_go(world, storage):
    first = preview(world, storage).settle()
    name = cloud_name(first)
    first.delete()

    assert cloud_name(preview(world, storage).reconcile()) != name


def test_a_whole_preview_with_its_identity_leaves_nothing(world):
    stores = [preview(world, maker) for maker in (bucket, database)]
    user = world.up(identity(*(use(claim.manifest) for claim in stores)))

    leaks(user)

    assert [leaks(claim) for claim in stores][-1] == []


def test_turning_an_environment_ephemeral_arms_nothing_that_exists(world, storage):
    claim = world.up(storage(deletionPolicy="Delete"))

    world.configure(ephemeral=True)

    assert (claim.settle().reason, "Delete" in policies(claim)) == ("ImmutableChange", False)


def _preview_named_like_retained_data(world):
    """The worst case: the previews' environment has production's name, account and namespace."""
    kept = world.up(bucket())
    kept.delete()
    world.settle()
    return leaks(preview(world, bucket).settle())


def test_a_preview_cannot_destroy_data_by_taking_its_name(world):
    assert "Bucket" in _preview_named_like_retained_data(world)


def test_twin_without_the_uid_in_its_name_it_can(world, monkeypatch):
    identify = naming.identify
    monkeypatch.setattr(naming, "identify", lambda *arguments: identify(*arguments[:4]))

    assert _preview_named_like_retained_data(world) == []


def test_an_import_is_never_a_preview(world):
    world.configure(ephemeral=True, allowDestroy=[])

    claim = imported(world, bucket, management="Full", deletionPolicy="Delete")

    assert (claim.ready, claim.status["onDelete"], "Bucket" in leaks(claim)) == (True, "Retain", True)


def test_a_preview_cannot_reach_another_teams_data(world):
    name = cloud_name(world.up(bucket(shareWith=[{"namespace": "pr-7", "level": "Read"}])))
    world.apply(environment(world.provider, "previews", ephemeral=True))
    there = {"namespace": "pr-7", "environment": "previews"}

    importer = world.add(bucket(importName=name, management="Full", deletionPolicy="Delete", **there))
    user = world.add(identity(use(bucket(), "Read", namespace="shop"), **there)).settle()
    world.wait(GRACE)

    assert (importer.reason, policies(importer)) == ("NotOwned", {"Observe"})
    assert (user.reason, grants(world, name)) == ("AccessRefused", [])
