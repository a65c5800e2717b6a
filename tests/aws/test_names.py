"""Whatever a claim is called, its names are valid for their service, and its own."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.world import World, bucket, cache, database, identity

HYPHENATED = r"[a-z](-?[a-z0-9])*"
# The longest name, and its form, by kind.
RULES = {
    "Bucket": (63, r"(?!xn--|sthree-|amzn-s3-demo-)[a-z0-9][a-z0-9-]+[a-z0-9](?<!-s3alias)(?<!--x-s3)"),
    "Instance": (63, HYPHENATED),
    "ReplicationGroup": (40, HYPHENATED),
    "User": (40, HYPHENATED),
    "UserGroup": (40, HYPHENATED),
    "Role": (64, r"[\w+=,.@-]+"),
    "RolePolicy": (128, r"[\w+=,.@-]+"),
}
SETS = [{"name": "queue", "resource": "R_" * 31}]
SEEDED = settings(max_examples=20, derandomize=True, database=None, deadline=None)

labels = st.from_regex(r"[a0]([a0-]{0,61}[a0])?", fullmatch=True)
claim_names = st.lists(labels, min_size=1, max_size=3).map(lambda parts: ".".join(parts)[:63].rstrip(".-"))


def inventories(namespace, name, **data):
    world = World("aws", aws={"permissionSets": {"queue": {"namespaces": ["*"]}}}, **data)
    claims = [make(name, namespace) for make in (bucket, cache, database)]
    claims.append(identity(name=name, namespace=namespace, permissionSets=SETS))
    return [entry for claim in claims for entry in world.add(claim).reconcile().inventory.values()]


def cloud_names(namespace, name, **data):
    return {e["kind"]: e["cloudName"] for e in inventories(namespace, name, **data) if e["kind"] in RULES}


@pytest.mark.slow
@SEEDED
@given(labels, claim_names)
@example("n" * 63, "c" * 63)
@example("0", "0")
@example("a--a", "xn--a.b--c")
@example("a" * 23, "b")
def test_every_name_is_valid_for_its_service_and_for_kubernetes(namespace, name):
    entries = inventories(namespace, name)
    assert RULES.keys() <= {entry["kind"] for entry in entries}
    for entry in entries:
        assert re.fullmatch(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*", entry["name"])
        if entry["kind"] in RULES:
            longest, form = RULES[entry["kind"]]
            assert len(entry["cloudName"]) <= longest
            assert re.fullmatch(form, entry["cloudName"], re.ASCII)
        # The provider copies a managed resource's name into a tag, and Crossplane's tools into labels.
        assert len(entry["name"]) <= 63 or entry["apiVersion"] == "v1"


@pytest.mark.slow
@settings(SEEDED, max_examples=5)
@given(st.from_regex(r"[a-z]{1,20}", fullmatch=True))
def test_claims_that_read_alike_once_joined_or_cut_short_share_no_name(word):
    long = (word * 62)[:62]
    alike = [(f"{word}-a", "b"), (word, "a-b"), (word, "a.b"), (word, f"{long}1"), (word, f"{long}2")]
    found = [cloud_names(*each) for each in alike]
    for kind in RULES:
        assert len({each[kind] for each in found}) == len(alike), kind


def test_another_cluster_finds_the_same_data_but_has_identities_of_its_own():
    one, other = (cloud_names("shop", "orders", cluster=cluster) for cluster in ("blue", "green"))
    assert {kind for kind in RULES if one[kind] != other[kind]} == {"Role", "RolePolicy"}
