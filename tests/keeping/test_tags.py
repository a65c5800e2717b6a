"""Another system's tags stay. Those of the claim can still be removed."""

import pytest

from function.api import names
from function.claims.stages import keeping
from function.objects.paths import dig
from tests.day_two.checked import CheckedWorld
from tests.day_two.steps import tags
from tests.keeping.steps import imported, taken_over
from tests.world import World, bucket, cache, database, identity
from tests.world.cloud import kind_of

LATER = 601
# Every part whose provider removes the tags that a spec does not list.
STRIPPED = [
    ("aws", bucket, "bucket"),
    ("aws", cache, "cache"),
    ("aws", cache, "user"),
    ("aws", cache, "user-group"),
    ("aws", database, "database"),
    ("aws", identity, "identity"),
    ("gcp", database, "database"),
]
TAGGED = [*STRIPPED, ("gcp", bucket, "bucket"), ("gcp", cache, "cache")]


def tagged_by_hand(cloud, make, key, **theirs):
    claim = CheckedWorld(cloud).up(make(tags={"tier": "gold"}))
    tags(claim, key).update(theirs or {"backup": "daily"})
    return claim.settle()


@pytest.mark.parametrize(("cloud", "make", "key"), TAGGED)
def test_a_tag_of_another_system_stays_and_follows_its_changes(cloud, make, key):
    claim = tagged_by_hand(cloud, make, key)
    assert (claim.ready, tags(claim, key)["backup"]) == (True, "daily")

    claim.world.wait(LATER)
    assert (claim.ready, tags(claim, key)["backup"]) == (True, "daily")

    tags(claim, key)["backup"] = "weekly"
    assert (claim.settle().ready, tags(claim, key)["backup"]) == (True, "weekly")
    claim.world.wait(LATER)
    assert tags(claim, key)["backup"] == "weekly"


@pytest.mark.parametrize(("cloud", "make", "key"), STRIPPED)
def test_twin_without_keeping_it_is_stripped(cloud, make, key, without_keeping):
    assert "backup" not in tags(tagged_by_hand(cloud, make, key), key)


@pytest.mark.parametrize(("cloud", "make", "key"), TAGGED)
def test_a_tag_that_the_claim_drops_is_removed_for_good_and_can_be_set_again(cloud, make, key):
    claim = tagged_by_hand(cloud, make, key)

    claim.edit(tags=None).settle().world.wait(LATER)
    assert (claim.ready, tags(claim, key).keys() & {"tier", "backup"}) == (True, {"backup"})

    assert tags(claim.edit(tags={"tier": "silver"}).settle(), key)["tier"] == "silver"


def test_a_claim_can_take_a_tag_over_and_then_remove_it(world, storage):
    claim = world.up(storage())
    tags(claim)["backup"] = "daily"

    assert tags(claim.settle().edit(tags={"backup": "never"}).settle())["backup"] == "never"
    assert "backup" not in tags(claim.edit(tags=None).settle())


def test_an_import_keeps_its_tags_through_every_write(world, storage):
    claim = imported(world, storage(), {})
    tags(claim)["team"] = "legacy"
    claim.settle()
    claim.edit(management="Full")

    for _ in range(8):
        world.tick()
        assert tags(claim)["team"] == "legacy"
    assert (taken_over(claim).ready, tags(claim)["team"]) == (True, "legacy")


def test_on_aws_its_owner_can_remove_it_again():
    claim = tagged_by_hand("aws", bucket, "bucket")
    claim.world.wait(LATER)

    del tags(claim)["backup"]

    assert (claim.settle().ready, "backup" in tags(claim)) == (True, False)


def _tag_after_a_long_resize():
    """The update that strips the tag also resizes, and the provider reads nothing until that is done."""
    world = CheckedWorld("aws")
    claim = world.up(database())
    tags(claim)["backup"] = "daily"
    claim.edit(size="large").reconcile()
    world.controllers()
    world.cloud.frozen.add("database")
    world.settle()
    world.wait(2 * LATER)
    world.cloud.frozen.clear()
    world.settle()
    world.wait(LATER)
    assert claim.ready
    return tags(claim).get("backup")


def test_a_stripped_tag_is_put_back_however_long_the_provider_is_busy():
    assert _tag_after_a_long_resize() == "daily"


def test_twin_with_only_the_clock_to_go_by_it_is_lost(monkeypatch):
    monkeypatch.setattr(keeping, "_is_busy", lambda *_: False)

    assert _tag_after_a_long_resize() is None


def test_once_it_is_back_a_tag_is_no_longer_sent():
    claim = tagged_by_hand("aws", bucket, "bucket")

    claim.world.wait(LATER)

    spec = claim.part("bucket")["spec"]
    assert (spec["initProvider"]["tags"], "backup" in spec["forProvider"]["tags"]) == (
        {"backup": "daily"},
        False,
    )


def test_a_tag_with_a_dot_is_left_alone_beside_one_without_so_that_the_provider_ignores_their_count():
    claim = tagged_by_hand("aws", bucket, "bucket", **{"kubernetes.io/cluster": "prod"})
    claim.world.wait(LATER)
    before = dict(tags(claim))

    left = claim.part("bucket")["spec"]["initProvider"]["tags"]

    assert sorted("." in key for key in left) == [False, True]
    assert before.keys() & left.keys() == {"kubernetes.io/cluster"}


def test_their_empty_tag_is_never_sent_as_the_provider_would_write_it_for_ever():
    claim = tagged_by_hand("aws", bucket, "bucket", reviewed="")

    assert "reviewed" not in claim.asked("bucket")["tags"]
    assert claim.part("bucket")["spec"]["initProvider"]["tags"] == {"reviewed": ""}


@pytest.mark.parametrize(("cloud", "make", "key"), STRIPPED)
def test_a_tag_that_was_removed_before_holdfast_kept_notes_does_not_come_back(cloud, make, key):
    claim = World(cloud).up(make(tags={"tier": "gold"})).edit(tags=None).settle()
    part = claim.part(key)
    assert "tier" in dig(part["status"]["atProvider"], kind_of(part).tags.shown)

    del part["metadata"]["annotations"][names.NOTES]

    assert "tier" not in tags(claim.settle(), key)
