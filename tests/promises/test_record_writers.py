"""Of two clusters that hold one store, one writes and the other observes."""

import copy

import pytest

from function.claims.store import writers
from tests.day_two.steps import store
from tests.promises.logins import REF
from tests.promises.steps import retire
from tests.world import armed, bucket, cache, database


def in_turn(*worlds):
    """Let each cluster settle, twice. Return the writes of the second round."""
    for _ in range(2):
        for world in worlds:
            world.cloud.writes.clear()
            world.settle()
    return [write for world in worlds for write in world.cloud.writes]


def contested(world, first, second):
    """Claim a store in two clusters. The first one's provider reads the cloud before it next writes."""
    old, new = world.up(first), world.second_cluster().up(second)
    world.cloud.slow.add("")
    world.settle()
    world.cloud.slow.clear()
    return old, new


def test_the_newer_cluster_writes_and_the_displaced_one_says_so(world, storage):
    old, new = contested(world, storage(), storage())

    assert in_turn(world, new.world) == []
    assert (old.policies(storage.__name__), new.policies(storage.__name__)) == (
        ("Observe",),
        ("Observe", "Update"),
    )
    assert (old.phase, new.phase) == ("Ready", "Ready")
    assert ('"prod-2' in old.message, "has taken over" in old.message) == (True, True)


def test_two_sizes_do_not_take_turns(world):
    old, new = contested(world, database(), database(size="large"))
    large = copy.deepcopy(store(new))

    assert (in_turn(world, new.world), store(new)) == ([], large)
    assert (old.state, new.phase) == (("Stalled", "Displaced"), "Ready")
    assert old.secret == new.secret


@pytest.mark.parametrize("name", ["prod-2", "prod-1"], ids=["another-name", "the-same-name"])
def test_they_come_to_rest_even_if_the_old_provider_writes_once_more(world, name):
    old, new = world.up(database()), world.second_cluster(cluster=name).up(database(size="large"))

    in_turn(world, new.world)

    assert in_turn(world, new.world) == []
    assert (old.state, new.phase) == (("Stalled", "Displaced"), "Ready")


def test_a_fight_over_a_caches_user_does_not_keep_the_newer_cluster_from_its_turn(world):
    old, new = world.up(cache()), world.second_cluster().add(cache(owner="billing"))

    for _ in range(25):
        world.cloud.writes.clear()
        new.world.tick()
        world.tick()

    assert (world.cloud.writes, old.state, new.phase) == ([], ("Stalled", "Displaced"), "Ready")


def test_twin_without_turns_they_resize_it_for_ever_and_both_are_green(world, monkeypatch):
    monkeypatch.setattr(writers, "displaced_by", lambda *_: None)
    old, new = contested(world, database(), database(size="large"))

    assert len(in_turn(world, new.world)) >= 2
    assert (old.phase, new.phase) == ("Ready", "Ready")


def test_the_message_tells_how_to_take_it_back(world):
    old, new = contested(world, bucket(versioning=False), bucket())
    assert "set management: Observe, and then Full again" in old.message

    old.edit(management="Observe").settle().edit(management="Full").settle()
    in_turn(new.world, world)

    assert in_turn(world, new.world) == []
    assert (old.phase, new.state) == ("Ready", ("Stalled", "Displaced"))


def test_a_cluster_that_only_observes_displaces_nobody(world, storage):
    old = world.up(storage())
    other = world.second_cluster(management="Observe")

    other.up(storage())

    assert (other.cloud.writes, old.settle().message) == ([], "Every part is ready")


def test_a_displaced_claim_cannot_destroy_the_store(world, storage):
    old, new = contested(world, armed(storage()), storage())
    assert old.status["onDelete"] == "Retain"

    retire(old)

    assert new.settle().ready


def test_a_held_claim_is_displaced_too(world):
    old = world.up(database()).edit(bindingName="Not A Name").settle()
    new = world.second_cluster().up(database(size="large"))

    in_turn(world, new.world)

    assert (in_turn(world, new.world), old.policies("database"), new.phase) == ([], ("Observe",), "Ready")


def test_a_displaced_claim_does_not_publish_a_password_that_it_cannot_send(world):
    old = world.up(database(passwordSecretRef=world.password()))
    other, before = world.second_cluster(), old.secret
    other.up(database(passwordSecretRef=other.password()))
    in_turn(world, other)

    world.password("another-pass-of-21-ch")

    assert (old.settle().state, old.secret) == (("Stalled", "Displaced"), before)


def forgetting(world, loss, **spec):
    world.password()
    old, other = world.up(database(**spec)), world.second_cluster()
    other.password("another-pass-of-21-ch")
    new = other.up(database(size="large", **spec))
    in_turn(world, other)
    if loss == "status":
        world.restore_from_backup()
    else:
        old.delete_part("database")
    in_turn(world, other)
    return old.state, new.state


each_loss = pytest.mark.parametrize("loss", ["status", "object"])


@each_loss
@pytest.mark.parametrize("spec", [{}, {"passwordSecretRef": REF}], ids=["cloud-login", "password"])
def test_a_displaced_claim_stays_so_when_it_loses_its_status_or_its_object(world, loss, spec):
    assert forgetting(world, loss, **spec) == (("Stalled", "Displaced"), ("Ready", None))


@each_loss
def test_twin_taking_a_turn_anew_it_shrinks_the_other_clusters_database(world, monkeypatch, loss):
    monkeypatch.setattr(writers, "_was_displaced", lambda *_: False)

    assert forgetting(world, loss) == (("Ready", None), ("Stalled", "Displaced"))


def test_a_displaced_claim_is_not_green_with_a_password_that_the_new_writer_may_have_replaced(world):
    old, other = world.up(database(passwordSecretRef=world.password())), world.second_cluster()
    other.up(database(passwordSecretRef=other.password("another-pass-of-21-ch")))

    in_turn(world, other)

    assert old.state == ("Stalled", "Displaced")


def held_newcomer(aws, storage):
    edit = {"expireAfterDays": 30} if storage is bucket else {"version": "8.0", "passwordSecretRef": REF}
    aws.password()
    old = aws.up(storage(**({} if storage is bucket else edit | {"version": "7.2"})))
    other = aws.second_cluster()
    other.password("another-pass-of-21-ch")
    new = other.add(storage(**edit))
    in_turn(other, aws)
    assert new.reason.endswith("NotConfirmed")
    return old.ready, old.policies(storage.__name__)


@pytest.mark.parametrize("storage", [bucket, cache])
def test_a_newcomer_that_will_be_held_displaces_nobody(aws, storage):
    assert held_newcomer(aws, storage) == (True, ("Observe", "Update"))


@pytest.mark.parametrize("storage", [bucket, cache])
def test_twin_writing_before_it_has_read_every_part_it_leaves_no_writer(aws, storage, monkeypatch):
    monkeypatch.setattr("function.claims.stages.permits._has_unread_parts", lambda *_: False)

    assert held_newcomer(aws, storage)[1] == ("Observe",)
