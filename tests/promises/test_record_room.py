"""AWS allows 50 tags, so a claim with many of its own leaves little room for its store's record, or none."""

import pytest

from function.api import names
from tests.day_two.steps import tags
from tests.promises.steps import TIME, retire
from tests.world import World, bucket, database

PLATFORM = {f"platform-{n}": "x" for n in range(20)}
# The provider adds three of its own.
ROOM = 47


@pytest.fixture
def aws():
    return World("aws", tags=PLATFORM)


def own(count):
    return {f"team-{n}": "x" for n in range(count)}


def test_room_for_three_tags_is_enough_to_know_a_restore(aws):
    def copy(time):
        return database("copy", tags=own(18), restoreFrom={"storageName": "orders", "time": time})

    aws.up(database())
    claim = aws.up(copy(TIME))
    assert (claim.status["origin"], len(tags(claim))) == ("Restored", ROOM)
    retire(claim)

    assert aws.add(copy("2026-03-01T08:00:00Z")).settle().state == ("Stalled", "OtherOrigin")


def test_the_last_place_goes_to_the_writer(aws):
    old = aws.up(database(tags=own(20)))
    other = aws.second_cluster(tags=PLATFORM)
    new = other.up(database(size="large", tags=own(20)))

    for each in (aws, other, aws, other):
        each.settle()

    assert (old.state, new.phase) == (("Stalled", "Displaced"), "Ready")


def test_a_store_with_no_room_for_its_record_says_so(aws, storage):
    claim = aws.up(storage(tags=own(20), storageName="data"))

    assert (len(tags(claim)), "no room" in claim.message) == (ROOM, True)


def test_a_store_that_was_made_empty_is_never_said_to_have_been_found(aws, storage):
    assert aws.up(storage(tags=own(20))).status.get("origin") in ("Created", None)


def test_a_bucket_that_cannot_show_that_it_is_new_has_its_expiry_confirmed_and_only_once(aws):
    claim = aws.add(bucket(tags=own(20), storageName="data", expireAfterDays=30)).settle()
    assert claim.reason == "ExpiryNotConfirmed"
    assert claim.edit({names.CONFIRM_EXPIRY: "30"}).settle().edit(expireAfterDays=3000).settle().ready

    assert claim.edit(expireAfterDays=30).settle().reason == "ExpiryNotConfirmed"


def test_google_has_room_for_all(storage):
    claim = World("gcp", tags=PLATFORM).up(storage(tags=own(20), storageName="data"))

    assert (claim.status["origin"], claim.message) == ("Created", "Every part is ready")
