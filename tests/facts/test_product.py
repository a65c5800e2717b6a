"""Facts of the product's that a plain claim never calls on, held against the clouds' own.

The conformance suite covers the others.
"""

import pytest

from function.kinds.registry import REGISTRY
from tests.conformance.test_data import is_pinned
from tests.facts import FACTS, facts_of
from tests.world import World, cache, database
from tests.world.cloud import dig, put

MANAGED = [each for cloud in ("aws", "gcp") for each in REGISTRY.types_on(cloud)]
every_type = pytest.mark.parametrize("type_", MANAGED, ids=lambda t: f"{t.group.split('.')[0]}-{t.kind}")


def test_the_cloud_knows_every_registered_type():
    assert {each.gvk for each in MANAGED} <= FACTS.keys()


@every_type
def test_what_holds_data_is_retained_and_nothing_else(type_):
    facts = facts_of(*type_.gvk)

    assert (type_.lifecycle, type_.holds_data) == (facts.lifecycle, facts.holds_data)


@every_type
def test_tags_are_read_and_written_where_the_provider_has_them(type_):
    tags = facts_of(*type_.gvk).tags

    assert (type_.tags and (type_.tags.asked, type_.tags.shown, type_.tags.replaced)) == tags


@every_type
def test_a_name_is_left_to_the_provider_exactly_where_it_cannot_be_known_beforehand(type_):
    assert type_.cloud_picks_name == facts_of(*type_.gvk).named_by_provider


@every_type
def test_no_field_is_pinned_that_the_cloud_could_change(type_):
    facts = facts_of(*type_.gvk)

    assert set(type_.immutable) <= {*facts.immutable, *facts.origin}
    assert set(type_.location) == set(facts.place)


@pytest.mark.parametrize(
    ("cloud", "origin", "field"),
    [
        ("aws", {"snapshot": "1"}, "snapshotIdentifier"),
        ("aws", {"time": "2027-01-01T00:00:00Z"}, "restoreToPointInTime"),
        ("gcp", {"time": "2027-01-01T00:00:00Z"}, "clone"),
    ],
)
def test_a_copy_is_never_asked_to_start_from_somewhere_else(cloud, origin, field):
    claim = World(cloud).up(database(), database("copy", restoreFrom={"storageName": "orders", **origin}))

    assert field in claim.asked("database")
    is_pinned(claim)


@pytest.mark.parametrize(
    ("cloud", "make", "size", "path"),
    [
        ("aws", database, {"instanceType": "db.t4g.small"}, "availabilityZone"),
        ("aws", cache, {"instanceType": "cache.t4g.small"}, "networkType"),
        ("gcp", cache, {"memoryGB": 1}, "locationId"),
        ("gcp", database, {"instanceType": "db-custom-1-3840"}, "settings.diskType"),
    ],
)
def test_a_size_that_changes_a_create_only_field_stalls_and_harms_nothing(cloud, make, size, path):
    """Holdfast does not pin these, since it would then refuse the sizes that set them."""
    key = make.__name__
    sizes = {value: size | {"forProvider": put({}, path, value)} for value in ("first", "second")}
    claim = World(cloud, **{cloud: {key: {"sizes": sizes}}}).up(make(size="first"))

    claim.edit(size="second").settle()

    assert (claim.state, dig(claim.in_cloud(key), path)) == (("Stalled", "ReplacementRefused"), "first")
    assert claim.edit(size="first").settle().ready
