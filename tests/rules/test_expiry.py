import pytest

from function.api import names
from function.claims import compose
from tests.world import bucket

HELD = ("Stalled", "ExpiryNotConfirmed")


def confirm(days):
    return {names.CONFIRM_EXPIRY: str(days)}


def test_a_new_bucket_needs_no_confirmation(world):
    assert world.up(bucket(expireAfterDays=30, expireOldVersionsAfterDays=7)).ready


@pytest.mark.parametrize("before", [None, 90])
@pytest.mark.parametrize("field", ["expireAfterDays", "expireOldVersionsAfterDays"])
def test_a_new_or_shorter_expiry_is_held_until_it_is_confirmed(world, field, before):
    claim = world.up(bucket(**{field: before} if before else {}))
    world.cloud.writes.clear()

    assert claim.edit(**{field: 9}).settle().state == HELD
    assert claim.edit(confirm(90)).settle().state == HELD
    assert f'{names.CONFIRM_EXPIRY}: "9"' in claim.message
    assert world.cloud.writes == []

    assert claim.edit(confirm(9)).settle().ready
    assert world.cloud.writes
    assert claim.edit({names.CONFIRM_EXPIRY: None}).settle().ready


def test_twin_without_the_check_a_typo_reaches_the_cloud(world, monkeypatch):
    claim = world.up(bucket(expireAfterDays=90))
    world.cloud.writes.clear()
    monkeypatch.setattr(compose, "check_confirmed", lambda *_: {})

    assert claim.edit(expireAfterDays=9).settle().ready
    assert world.cloud.writes


def test_the_confirmation_names_the_shortest_new_value(world):
    claim = world.up(bucket())

    assert claim.edit(confirm(30), expireAfterDays=30, expireOldVersionsAfterDays=7).settle().state == HELD
    assert claim.edit(confirm(7)).settle().ready


@pytest.mark.parametrize("days", [365, None])
def test_a_longer_or_removed_expiry_needs_none(world, days):
    assert world.up(bucket(expireAfterDays=90)).edit(expireAfterDays=days).settle().ready


def test_adopting_a_bucket_cannot_slip_an_expiry_in(world):
    world.up(bucket()).delete()
    world.settle()
    world.cloud.writes.clear()

    assert world.add(bucket(expireAfterDays=1)).settle().state == HELD
    assert world.cloud.changes == []


@pytest.mark.parametrize(
    ("rule", "held"),
    [
        ({}, False),
        ({"filter": [{"prefix": "tmp/"}]}, True),
        ({"status": "Disabled"}, True),
        ({"expiration": [{"days": 31}]}, True),
    ],
)
def test_an_adopted_buckets_own_rules_count_if_they_cover_everything(aws, rule, held):
    first = aws.up(bucket(expireAfterDays=30))
    first.in_cloud("lifecycle")["rule"] = [{"status": "Enabled", "expiration": [{"days": 30}], **rule}]
    first.delete()

    assert (aws.add(bucket(expireAfterDays=30)).settle().state == HELD) == held


def test_deleting_the_lifecycle_object_does_not_make_the_bucket_new_again(aws):
    claim = aws.up(bucket())
    claim.delete_part("lifecycle")
    aws.controllers()

    assert claim.edit(expireAfterDays=1).settle().state == HELD
