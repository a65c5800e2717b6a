"""A held store loses the rights that nobody gives it any more, and somebody else's store is let go."""

import pytest

from function.api import names
from function.claims.stages import slots
from function.kinds.database.aws import blueprint as rds
from function.kinds.database.gcp import blueprint as cloud_sql
from function.rules.policies import ALL
from tests.day_two.steps import cloud_name, hand_over, policies, tags
from tests.promises.steps import STRANGER, TIME, access, granted, retire, was_created
from tests.world import armed, bucket, database, identity

TYPO = {"bindingName": "Not A Name"}


@pytest.fixture
def unguarded(monkeypatch):
    monkeypatch.setattr("function.claims.hold._allowed", lambda *_: ALL)


def held(world, manifest):
    claim = world.up(manifest).edit(**TYPO).settle()
    assert claim.state == ("Stalled", "InvalidClaim")
    return claim


@pytest.mark.parametrize("data", [{"management": "Observe"}, {"namespaces": ["other"]}], ids=str)
def test_a_held_store_is_no_longer_written_once_its_environment_says_so(world, storage, data):
    claim = held(world, storage())
    assert "Update" in policies(claim)

    world.configure(**data)

    assert policies(claim.settle()) == {"Observe"}
    world.configure()
    assert "Update" in policies(claim.edit(bindingName=None).settle())
    assert claim.ready


def test_nor_once_its_own_spec_does(world, storage):
    assert policies(held(world, storage()).edit(management="Observe").settle()) == {"Observe"}


def test_a_broken_environment_takes_no_right_away(world, storage):
    claim = world.up(storage())
    before = policies(claim)

    world.configure(management="Observe", typo=True)

    assert (claim.settle().reason, policies(claim)) == ("InvalidEnvironment", before)


def test_twin_without_consent_it_is_still_written(world, storage, unguarded):
    claim = held(world, storage())
    world.configure(management="Observe")

    assert "Update" in policies(claim.settle())


def preview_survives(world, storage, **data):
    world.configure(ephemeral=True)
    claim = held(world, storage(deletionPolicy="Delete"))
    part = claim.part(storage.__name__)
    world.configure(**data)
    retire(claim.settle())
    return world.cloud.of(part) is not None


def test_a_held_preview_loses_delete_when_its_environment_stops_being_ephemeral(world, storage):
    assert preview_survives(world, storage, ephemeral=False)


def test_otherwise_it_still_goes_with_its_claim(world, storage):
    assert not preview_survives(world, storage, ephemeral=True)


def test_twin_without_consent_it_is_destroyed(world, storage, unguarded):
    assert not preview_survives(world, storage, ephemeral=False)


def test_a_held_claim_creates_no_store_once_its_environment_says_must_exist(world, storage):
    world.cloud.frozen.add("")
    claim = world.add(storage()).settle().edit(**TYPO).settle()

    world.configure(mustExist=True)
    world.settle()
    world.cloud.frozen.clear()
    world.settle()

    assert (claim.reason, world.cloud.resources) == ("InvalidClaim", {})


def handed_away(world, storage, **edit):
    """Give a store that is in use to another team. Its provider is slower than the function."""
    claim = world.up(storage())
    user = world.up(identity(access(storage())))
    claim.edit(**edit).settle()
    world.cloud.slow.add("")
    tags(claim)[names.TAG_OWNER_ID] = STRANGER
    world.settle()
    world.cloud.slow.clear()
    return claim.settle(), user


@pytest.mark.parametrize("edit", [{}, TYPO, {"management": "Observe"}], ids=["live", "held", "observing"])
def test_the_secret_and_the_grants_go_when_the_owner_tag_changes(world, storage, edit):
    claim, user = handed_away(world, storage, **edit)

    assert claim.state == ("Stalled", "InvalidClaim" if edit is TYPO else "NotOwned")
    assert (claim.keys("binding/"), claim.status.get("outputs"), claim.status.get("binding")) == (
        [],
        None,
        None,
    )
    assert (granted(world), user.ready) == ("", False)
    assert tags(claim)[names.TAG_OWNER_ID] == STRANGER


def test_they_return_with_the_tag(world, storage):
    claim, user = handed_away(world, storage)

    hand_over(claim)

    assert (claim.ready, user.ready, bool(claim.secret)) == (True, True, True)


def test_they_go_when_a_stranger_takes_the_name_of_a_deleted_bucket(gcp):
    claim = gcp.up(bucket())
    gcp.up(identity(access(bucket())))
    gcp.cloud.slow.add("")

    # Anybody can copy the labels, but not the project.
    claim.in_cloud("bucket")["projectNumber"] = 999

    assert claim.settle().phase == "Stalled"
    assert (claim.keys("binding/"), granted(gcp), claim.policies("bucket")) == ([], "", ("Observe",))


def test_a_mistyped_project_number_is_no_stranger(gcp):
    claim = gcp.up(bucket())
    gcp.up(identity(access(bucket())))
    before = claim.secret, granted(gcp)

    gcp.configure(gcp={"projectNumber": "999"})

    assert (claim.settle().phase, claim.secret, granted(gcp)) == ("Stalled", *before)


def test_twin_blind_to_the_new_owner_the_secret_and_the_grants_stay(world, monkeypatch):
    monkeypatch.setattr(slots, "is_somebody_elses", lambda *_: False)

    claim, _ = handed_away(world, bucket, **TYPO)

    assert claim.secret["bucket"] in granted(world)


def restore(world, **point):
    return world.add(
        database("copy", restoreFrom={"storageName": "orders", **(point or {"time": TIME})})
    ).settle()


def give_away_the_source(world):
    source = world.up(database())
    their_tags = tags(source)
    retire(source)
    their_tags[names.TAG_OWNER_ID] = STRANGER


@pytest.mark.parametrize("point", [{}, {"snapshot": "1700000000"}], ids=["time", "snapshot"])
def test_a_database_that_was_handed_to_another_team_is_not_copied(world, point):
    give_away_the_source(world)

    claim = restore(world, **point)

    assert claim.state == ("Stalled", "NotOwned")
    assert "spec.restoreFrom" in claim.message
    assert world.cloud.writes == []


def test_twin_unchecked_it_is(world, monkeypatch):
    give_away_the_source(world)
    module = {"aws": rds, "gcp": cloud_sql}[world.provider]
    monkeypatch.setattr(module, "source_checked", lambda store, *_, **__: ([], store))

    assert was_created(restore(world), "database")


def test_a_source_that_cannot_be_read_is_not_copied_either(world):
    retire(world.up(database()))
    world.cloud.failing["source"] = "observe failed: throttled"

    assert (restore(world).ready, world.cloud.writes) == (False, [])


def test_a_source_that_has_gone_is_named(world):
    claim = restore(world)

    assert (claim.state, world.cloud.writes) == (("Stalled", "Missing"), [])
    assert "spec.restoreFrom" in claim.message


def test_an_rds_snapshot_outlives_its_source(aws):
    retire(aws.up(armed(database())))

    assert restore(aws, snapshot="final").ready


def test_the_look_at_the_source_ends_with_the_restore_and_never_touches_it(world):
    source = world.up(armed(database()))
    world.cloud.writes.clear()

    claim = restore(world)

    assert (claim.ready, claim.keys("source")) == (True, [])
    assert cloud_name(source) not in str(world.cloud.writes)


def test_the_earlier_team_cannot_name_the_final_snapshot_of_what_it_handed_over(aws):
    source = aws.up(database())
    name = cloud_name(source)
    retire(source)

    claim = hand_over(aws.add(database(namespace="finance", importName=name, management="Observe")).settle())

    assert (
        not claim.edit(management="Full")
        .settle()
        .asked("database")["finalSnapshotIdentifier"]
        .startswith(name)
    )
