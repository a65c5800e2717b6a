"""Corners of the management policies that a settled claim never reaches."""

from dataclasses import replace

import pytest

from function.kinds.registry import REGISTRY
from function.objects.observed import Observed
from function.resources.types import Form
from function.rules import policies
from function.rules.policies import Ownership, Permit
from tests.facts import aws, gcp

BUCKET, ROLE = (REGISTRY.resource_types[each.type] for each in (aws.BUCKET, aws.ROLE))
_WORDS = {"O": "Observe", "C": "Create", "U": "Update", "D": "Delete"}


def initials(given):
    return "".join(each[0] for each in given)


def observed(given, *, seen=True, terminating=False):
    return Observed(
        {
            "metadata": {"deletionTimestamp": "2027-01-15T08:00:00Z"} if terminating else {},
            "spec": {"managementPolicies": [_WORDS[each] for each in given]},
            "status": {"atProvider": {"id": "name", "arn": "arn", "region": "eu-west-1"}} if seen else {},
        }
    )


@pytest.mark.parametrize(
    ("store", "left"),
    [
        (observed("OCUD"), "OU"),
        (observed("OCUD", terminating=True), "O"),
        (observed("OCD", seen=False), "OC"),
        (observed("OCD"), "O"),
        (observed("O", seen=False), "O"),
    ],
    ids=["written", "terminating", "being created", "found", "only looked for"],
)
def test_disarming_leaves_create_only_to_a_store_that_is_still_being_created(store, left):
    assert initials(policies.disarmed(store)) == left


def test_a_held_store_that_has_existed_may_not_be_created_again():
    assert initials(policies.most_while_held(Permit(may_create=False))) == "OU"


def test_a_store_that_is_to_go_with_its_preview_keeps_delete_before_it_has_been_read():
    assert initials(policies.management_policies(BUCKET, Permit(unread=True, deletable=True))) == "OCUD"
    assert initials(policies.management_policies(BUCKET, Permit(unread=True))) == "O"


def test_a_store_that_is_to_go_with_its_preview_has_delete_while_it_is_being_created():
    permit = Permit(ownership=Ownership.UNKNOWN, deletable=True)

    assert initials(policies.management_policies(BUCKET, permit)) == "OCD"


def test_an_object_that_no_provider_manages_destroys_nothing_in_the_cloud():
    plain = replace(BUCKET, form=Form.PLAIN, given_lifecycle=BUCKET.lifecycle)

    assert not policies.can_be_destroyed(plain, observed("OCUD"))


def test_only_a_name_that_the_provider_picks_is_late_initialised():
    member = REGISTRY.resource_types[gcp.MEMBERS[0].type]

    assert [initials(policies.management_policies(t, Permit())) for t in (member, ROLE)] == ["OCUDL", "OCUD"]


def test_deleting_a_role_destroys_no_data_and_nor_does_deleting_a_probe():
    assert [policies.can_be_destroyed(each, observed("OCUD")) for each in (BUCKET, ROLE)] == [True, False]
    assert policies.on_delete(BUCKET.as_probe(), destructive=True) == "Retain"


@pytest.mark.parametrize(
    ("type_", "destructive", "fate"),
    [(BUCKET, False, "Retain"), (BUCKET, True, "Delete"), (ROLE, False, "Delete")],
    ids=["retained", "armed", "stateless"],
)
def test_the_inventory_says_what_becomes_of_a_part(type_, destructive, fate):
    assert policies.on_delete(type_, destructive=destructive) == fate
