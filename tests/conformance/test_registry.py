"""Nothing in the registry is left out of this suite."""

import pytest

from function.kinds.registry import REGISTRY
from tests.conformance.subjects import STORES, SUBJECTS, every_kind, every_store, managed, stores
from tests.facts import facts_of
from tests.world.cloud import kind_of


@every_kind
def test_the_cloud_knows_every_type_that_a_kind_declares_and_it_composes_no_other(subject):
    declared = REGISTRY.kinds[subject.kind].clouds[subject.cloud].resource_types

    known = {facts_of(each.api_version, each.kind) for each in declared}

    assert set(map(kind_of, managed(subject.settled()).values())) <= known


def test_a_type_without_facts_says_where_to_add_them():
    with pytest.raises(AssertionError, match=r"does not know Table of dynamodb.* in tests/facts/aws.py"):
        facts_of("dynamodb.aws.m.upbound.io/v1beta1", "Table")


@every_store
def test_a_stores_facts_are_complete(subject):
    for facts in map(kind_of, stores(subject.settled()).values()):
        lacking = [name for name in ("model", "tags", "listed", "created_with") if not getattr(facts, name)]
        assert not lacking, f"tests/facts gives {facts.kind} no {', '.join(lacking)}"


def test_every_kind_is_a_store_or_the_identity_that_uses_them():
    assert {each.kind for each in SUBJECTS if each not in STORES} == {"IdentityClaim"}
