import pytest

from function.claims import compose
from tests.world import bucket, cache, database, environment, identity
from tests.world.claims import KEY_ARN

HELD = ("Stalled", "ImmutableChange")


@pytest.mark.parametrize("change", ["region", "providerConfig", None])
def test_an_environment_edit_that_would_move_a_store_is_held_until_it_is_undone(world, storage, change):
    claim = world.up(storage())
    world.cloud.writes.clear()

    values = {"region": {"aws": "us-east-2", "gcp": "us-east4"}[world.provider], "providerConfig": "other"}
    world.configure(**{world.provider: {change: values[change]}} if change else {"name": "renamed"})
    assert claim.settle().state == HELD

    world.configure()
    assert claim.settle().ready
    assert world.cloud.writes == []


def test_twin_without_pins_the_claim_abandons_its_data(aws, monkeypatch):
    claim = aws.up(bucket())
    name = claim.part("bucket")["metadata"]["annotations"]["crossplane.io/external-name"]
    monkeypatch.setattr(compose, "check_pins", lambda *_: None)

    claim.edit(storageName="other").reconcile()

    assert claim.part("bucket")["metadata"]["annotations"]["crossplane.io/external-name"] != name


@pytest.mark.parametrize("edit", [{"storageName": "other"}, {"engine": "mysql"}, {"databaseName": "other"}])
def test_a_claim_edit_that_gets_past_the_api_server_is_held(aws, edit):
    assert aws.up(database()).edit(**edit).settle().state == HELD


@pytest.mark.parametrize("claim", [database(), cache()], ids=["database", "cache"])
def test_a_new_key_is_held_for_stores_that_cannot_change_theirs(aws, claim):
    claim = aws.up(claim)

    aws.configure(aws={"kmsKeyArn": KEY_ARN})

    assert claim.settle().state == HELD


def test_renaming_the_cluster_holds_identities_and_leaves_storage_alone(world):
    store, role = world.up(bucket()), world.up(identity())

    world.configure(cluster="prod-2")
    world.settle()

    assert (store.phase, role.state) == ("Ready", HELD)


def test_moving_to_another_cloud_is_held(aws):
    claims = [aws.up(bucket()), aws.up(identity())]

    aws.apply(environment("gcp"))
    aws.settle()

    assert [claim.state for claim in claims] == [HELD, HELD]


def test_a_typo_can_be_corrected_until_the_provider_has_found_something(world):
    world.configure(**{world.provider: {"providerConfig": "defualt"}})
    world.cloud.frozen.add("")
    claim = world.add(bucket()).settle()

    world.configure()
    claim.reconcile()
    world.cloud.frozen.clear()

    assert claim.settle().ready


def test_a_claim_that_adopted_with_the_wrong_value_may_take_the_clouds(aws):
    aws.up(database()).delete()
    claim = aws.add(database(databaseName="wrong")).settle()
    assert claim.state == ("Stalled", "ReplacementRefused")

    assert claim.edit(databaseName="app").settle().ready


def test_the_pin_outlives_the_object(world):
    claim = world.up(bucket())
    claim.delete_part("bucket")
    world.controllers()
    for key in claim.parts:
        claim.delete_part(key)
    world.controllers()

    assert claim.edit(storageName="other").settle().state == HELD
    assert claim.parts == {}
