"""A rebuilt cluster finds its data or says that it has not; a standby reads it and changes nothing."""

import copy

import pytest

from tests.day_two.steps import GRACE, can_write, cloud_name, grants, policies, store
from tests.world import armed, bucket, cache, database, identity, use


def test_a_rebuilt_cluster_finds_its_data_without_ever_being_able_to_create(world, storage):
    before = world.up(storage())
    rebuilt = world.second_cluster(mustExist=True)
    claim = rebuilt.add(storage()).reconcile()
    assert policies(claim) == {"Observe"}

    claim.settle()

    assert (claim.ready, claim.secret, rebuilt.cloud.changes) == (True, before.secret, [])
    assert claim.policies(storage.__name__) == ("Observe", "Update")


def _rebuild_under_the_wrong_name(world, storage, where):
    world.up(storage())
    rebuilt = world.second_cluster(name="production", mustExist=where == "environment")
    claim = rebuilt.add(storage(mustExist=where == "claim")).settle()
    rebuilt.wait(GRACE)
    return claim


@pytest.mark.parametrize("where", ["claim", "environment"])
def test_a_rebuild_that_misses_its_data_stalls_instead_of_starting_empty(world, storage, where):
    claim = _rebuild_under_the_wrong_name(world, storage, where)

    assert (claim.state, claim.world.cloud.writes) == (("Stalled", "Missing"), [])
    assert claim.keys("binding/") == []


def test_twin_without_must_exist_it_starts_empty_and_green(world, storage):
    claim = _rebuild_under_the_wrong_name(world, storage, "nowhere")

    assert (claim.ready, claim.world.cloud.writes[0][0]) == (True, "create")


def test_once_the_name_is_corrected_a_new_claim_finds_the_data(world):
    claim = _rebuild_under_the_wrong_name(world, bucket, "environment")
    rebuilt = claim.world
    rebuilt.configure(cluster="prod-2", mustExist=True)
    assert claim.settle().state == ("Stalled", "ImmutableChange")

    claim.delete()

    rebuilt.up(bucket())
    assert rebuilt.cloud.changes == []


def _delete_on_a_standby(world, storage):
    active = world.up(storage())
    before = copy.deepcopy(world.cloud.resources)
    standby = world.second_cluster(management="Observe")
    claim = standby.up(armed(storage(owner="somebody-else", management="Full")))
    seen = (claim.secret == active.secret, claim.status["onDelete"], policies(claim))
    claim.delete()
    standby.settle()
    return seen, standby.cloud.resources == before


def test_a_standby_reads_a_store_but_cannot_change_or_destroy_it(world, storage):
    assert _delete_on_a_standby(world, storage) == ((True, "Retain", {"Observe"}), True)


def test_twin_without_observing_the_standby_destroys_it(world, storage, monkeypatch):
    monkeypatch.setattr("function.claims.store.writers.told_to_observe", lambda *_: False)

    assert not _delete_on_a_standby(world, storage)[1]


def test_a_standby_waits_for_a_store_that_the_active_cluster_has_yet_to_create(world, storage):
    standby = world.second_cluster(management="Observe")
    claim = standby.add(storage()).settle()
    assert (claim.state, world.cloud.resources) == (("Retrying", "Missing"), {})

    world.up(storage())

    assert claim.settle().ready
    assert "wouldChange" not in claim.status


def test_the_clusters_swap_roles_with_no_write_but_the_writers_tag(world, storage):
    blue = world.up(storage())
    green = world.second_cluster(management="Observe").up(storage())
    world.cloud.writes.clear()

    world.configure(management="Observe")
    assert (blue.settle().ready, policies(blue)) == (True, {"Observe"})
    green.world.configure(cluster="prod-2")

    assert (green.settle().ready, green.policies(storage.__name__)) == (True, ("Observe", "Update"))
    assert world.cloud.writes == green.world.cloud.changes == []


def test_a_cluster_that_becomes_the_standby_is_disarmed(world, storage):
    claim = world.up(armed(storage()))

    world.configure(management="Observe")

    assert (policies(claim.reconcile()), claim.settle().status["onDelete"]) == ({"Observe"}, "Retain")


def test_an_expiry_that_is_in_force_needs_no_confirming_on_promotion(world):
    world.up(bucket(expireAfterDays=30))
    green = world.second_cluster(management="Observe").up(bucket(expireAfterDays=30))

    green.world.configure(cluster="prod-2")

    assert green.settle().ready


def test_a_hold_does_not_hand_a_standby_the_right_to_write(world, storage):
    world.up(storage())
    claim = world.second_cluster(management="Observe").up(storage())

    claim.world.delete_environment()

    assert (claim.settle().reason, policies(claim)) == ("EnvironmentMissing", {"Observe"})


def test_each_cluster_has_its_own_identity_and_retiring_one_spares_the_other(world):
    name = cloud_name(world.up(bucket()))
    blue = world.up(identity(use(bucket())))
    alone = len(grants(world, name))
    green = world.second_cluster(management="Observe").up(bucket(), identity(use(bucket())))
    assert cloud_name(green) != cloud_name(blue)

    blue.delete()
    world.settle()

    assert (len(grants(world, name)), can_write(world, name)) == (alone, True)


@pytest.mark.parametrize("maker", [cache, database])
def test_an_observer_that_lacks_the_password_says_so(aws, maker):
    aws.up(maker(passwordSecretRef=aws.password()))

    claim = aws.second_cluster(management="Observe").add(maker()).settle()

    assert (claim.state, "passwordSecretRef" in claim.message) == (("Stalled", "Unreachable"), True)


def test_an_observer_lists_what_could_never_be_changed(aws):
    aws.up(database(databaseName="orders"))

    claim = aws.second_cluster().up(database(management="Observe"))

    assert claim.status["wouldChange"] == [
        "database: dbName: orders -> app, which cannot change, so Full would stall"
    ]
    assert claim.edit(management="Full").settle().state == ("Stalled", "ReplacementRefused")


@pytest.mark.parametrize("data", [{"mustExist": True}, {"management": "Observe"}])
def test_another_team_finds_nothing_under_the_same_name(world, storage, data):
    theirs = world.up(storage())
    before = copy.deepcopy(store(theirs))

    claim = world.second_cluster(**data).add(storage(namespace="blog")).settle()

    assert (claim.reason, "outputs" in claim.status, store(theirs)) == ("Missing", False, before)
