"""Faults that the search has found, each cut down to its cause."""

import pytest

from function.api import names
from function.objects.paths import dig
from tests.world import CLOUDS, World, bucket, database
from tests.world.cloud import kind_of


@pytest.fixture(params=CLOUDS)
def world(request):
    return World(request.param)


def test_an_old_refusal_does_not_hide_that_the_name_is_taken(world):
    world.forbidden["bucket"] = "denied by policy"
    late = world.add(bucket("renamed", storageName="invoices")).settle()
    assert late.reason == "Refused"
    world.forbidden.clear()
    world.up(bucket())

    world.wait(60)

    assert late.state == ("Stalled", "NameTaken")


def test_the_edit_that_ends_a_refused_replacement_is_not_stalled_by_it():
    world = World("aws")
    world.up(database()).delete()
    claim = world.add(database(databaseName="wrong")).settle()
    assert claim.state == ("Stalled", "ReplacementRefused")

    claim.edit(databaseName="app").reconcile().reconcile()

    assert claim.phase == "Retrying", "the provider has not run since"
    assert claim.settle().ready


@pytest.mark.parametrize("cause", ["standby", "given away"])
def test_a_missing_password_does_not_keep_a_claim_writing_to_a_store_it_must_leave_alone(world, cause):
    claim = world.up(database(passwordSecretRef=world.password()))
    world.password("")
    if cause == "standby":
        world.configure(management="Observe")
    else:
        store = claim.part("database")
        dig(store["status"]["atProvider"], kind_of(store).tags.shown)[names.TAG_OWNER_ID] = "somebody-else"

    claim.reconcile()

    assert {claim.policies(key) for key, part in claim.parts.items() if "spec" in part} == {("Observe",)}
