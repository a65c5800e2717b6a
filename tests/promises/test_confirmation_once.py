"""A confirmation covers one change, and only a store that the claim has just created needs none."""

import pytest

from function.api import names
from function.claims.stages import confirming, permits
from function.claims.store.record import Record
from tests.day_two.steps import store, tags
from tests.promises.steps import asked_for, expiry, graft, retire
from tests.world import bucket, database

EXPIRY = names.CONFIRM_EXPIRY
HELD = ("Stalled", "ExpiryNotConfirmed")


def left_from_old_versions(world):
    claim = world.up(bucket()).edit({EXPIRY: "30"}, expireOldVersionsAfterDays=30).settle()
    assert claim.ready
    return claim.edit(expireAfterDays=30).settle(), None


def there_and_back(world):
    claim = world.up(bucket()).edit({EXPIRY: "30"}, expireAfterDays=30).settle()
    assert claim.edit(expireAfterDays=3000).settle().ready
    return claim.edit(expireAfterDays=30).settle(), 3000


def given_in_advance(world):
    return world.up(bucket()).edit({EXPIRY: "30"}).settle().edit(expireAfterDays=30).settle(), None


def used_by_an_earlier_claim(world):
    claim = world.up(bucket()).edit({EXPIRY: "30"}, expireAfterDays=30).settle()
    manifest = claim.manifest
    retire(claim.edit(expireAfterDays=3000).settle())
    return world.add(manifest).settle(), 3000


def brought_back_by_a_revert(world):
    claim = world.up(bucket()).edit({EXPIRY: "30"}, expireAfterDays=30).settle()
    manifest = claim.manifest
    claim.edit({EXPIRY: None}, expireAfterDays=3000).settle()
    return world.add(manifest).settle(), 3000


each_stale_annotation = pytest.mark.parametrize(
    "story",
    [
        left_from_old_versions,
        there_and_back,
        given_in_advance,
        used_by_an_earlier_claim,
        brought_back_by_a_revert,
    ],
)


@each_stale_annotation
def test_an_annotation_covers_only_the_change_that_it_came_with(world, story):
    claim, days = story(world)

    assert (claim.state, expiry(claim)) == (HELD, days)
    assert asked_for(claim) == {EXPIRY: "30-again"}
    assert (claim.edit(asked_for(claim)).settle().ready, expiry(claim)) == (True, 30)


@each_stale_annotation
def test_twin_never_used_up_it_lets_live_objects_expire(world, monkeypatch, story):
    monkeypatch.setattr(confirming, "_parsed", lambda _: {})

    assert expiry(story(world)[0]) == 30


def test_the_second_spelling_is_used_up_in_its_turn(world):
    claim, _ = there_and_back(world)
    claim.edit(asked_for(claim)).settle().edit(expireAfterDays=3000).settle()

    assert asked_for(claim.edit(expireAfterDays=30).settle()) == {EXPIRY: "30-again-2"}
    assert claim.edit(asked_for(claim)).settle().ready


def test_the_record_of_many_confirmations_still_fits_a_label(gcp):
    claim = gcp.up(bucket())

    for days in range(30, 18, -1):
        assert claim.edit({EXPIRY: str(days)}, expireAfterDays=days).settle().ready

    assert 50 < len(tags(claim)[names.TAG_CONFIRMED]) <= 63


def test_a_new_bucket_whose_secret_is_blocked_does_not_stay_new(world):
    world.password(name="invoices-bucket")
    claim = world.add(bucket()).settle()
    assert claim.reason == "NameTaken"

    assert (claim.edit(expireAfterDays=1).settle().state, expiry(claim)) == (HELD, None)


def test_a_backup_retention_is_confirmed_once_as_well(world):
    claim = world.up(database(backupRetentionDays=35)).edit({EXPIRY: "7"}, backupRetentionDays=7).settle()
    assert claim.edit(backupRetentionDays=35).settle().ready

    assert claim.edit(backupRetentionDays=7).settle().state == HELD


def test_a_new_store_needs_none_until_its_secret_exists(world):
    claim = world.add(bucket(expireAfterDays=30))
    world.tick()

    assert (claim.edit(expireAfterDays=3).settle().ready, expiry(claim)) == (True, 3)
    assert claim.edit(expireAfterDays=1).settle().state == HELD


def claimed_again_after_a_failed_read(world):
    retire(world.up(bucket()))
    world.cloud.misread.add("bucket")
    claim = world.add(bucket(expireAfterDays=1)).settle()
    assert names.CREATE_PENDING in claim.part("bucket")["metadata"]["annotations"]
    return claim


def test_a_failed_read_does_not_make_a_retained_bucket_new(world):
    claim = claimed_again_after_a_failed_read(world)

    assert (claim.state, expiry(claim)) == (HELD, None)


def test_nor_do_the_real_providers_notes_of_a_creation(aws):
    first = aws.up(bucket())
    retained = store(first)
    retire(first)
    claim = aws.add(bucket(expireAfterDays=1)).reconcile()
    shown = graft(claim, "bucket", "bucket-expiry-after-failed-read")["status"]["atProvider"]
    retained["tagsAll"] = dict(shown["tagsAll"])

    assert claim.reconcile().status["origin"] == "Adopted"
    assert (claim.settle().state, expiry(claim)) == (HELD, None)


def test_twin_taken_for_new_it_expires(world, monkeypatch):
    monkeypatch.setattr(Record, "is_new", property(lambda record: not record.handed_out))

    assert expiry(claimed_again_after_a_failed_read(world)) == 1


def test_an_adopted_buckets_rules_are_read_before_they_are_written(aws):
    retire(aws.up(bucket(expireAfterDays=30)))
    aws.cloud.failing["lifecycle"] = "observe failed: throttled"
    claim = aws.add(bucket(expireAfterDays=30)).settle()
    assert claim.policies("lifecycle") == ("Observe",)

    aws.cloud.failing.clear()

    assert claim.settle().ready


def test_twin_unread_they_are_overwritten(aws, monkeypatch):
    retire(aws.up(bucket()))
    monkeypatch.setattr(permits, "_must_be_read", lambda *_: False)

    assert expiry(aws.add(bucket(expireAfterDays=1)).settle()) == 1
