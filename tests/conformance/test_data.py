"""Data outlives mistakes. Each twin runs the same check on a product with one guard removed."""

import copy
import re
from dataclasses import replace

import pytest

from function.api import names
from function.claims import compose, naming
from function.claims.context import Context
from function.claims.stages import slots
from function.rules.policies import Ownership
from tests.conformance.subjects import (
    broken,
    copy_of,
    every_kind,
    every_store,
    managed,
    newest_store,
    stores,
    tags,
    with_contents,
)
from tests.rules.steps import with_permits, without_rule
from tests.world import armed
from tests.world.cloud import address, dig, kind_of, put


def is_retained(claim):
    cloud = claim.settle().world.cloud
    before = copy.deepcopy(cloud.resources)

    claim.delete()
    claim.settle()

    assert cloud.resources == before, "retained"
    assert [ref for ref, body in claim.world.objects.items() if "ownerReferences" in body["metadata"]] == []


@every_store
def test_deleting_a_claim_changes_nothing_in_the_cloud(subject):
    is_retained(subject.settled())


@newest_store
def test_twin_a_store_that_may_be_deleted_goes_with_its_claim(subject, monkeypatch):
    claim = subject.settled()
    with_permits(monkeypatch, armed=True, deletable=True)

    with broken("retained"):
        is_retained(claim)


def is_protected(claim):
    for key, part in stores(claim).items():
        for path, protection in kind_of(part).protections.items():
            fields = claim.in_cloud(key) if protection.in_cloud else claim.asked(key)
            assert dig(fields, path) == protection.on, f"{key} is protected by {path}"
    for key, part in managed(claim).items():
        assert "Delete" not in claim.policies(key), f"{key} is protected by its policies"
        assert part["spec"]["forProvider"].get("deletionPolicy") in (None, "ABANDON")


@every_store
def test_every_protection_that_the_cloud_and_the_provider_offer_is_on(subject):
    is_protected(subject.settled())


@newest_store
def test_twin_arming_lifts_them(subject, monkeypatch):
    claim = subject.settled()
    with_permits(monkeypatch, armed=True, deletable=True)

    with broken("is protected by"):
        is_protected(claim.settle())


def is_found_again(subject, first):
    world, outputs = first.world, first.status["outputs"]
    first.delete()
    world.settle()

    second = world.add(subject.claim()).settle()

    assert (second.ready, second.status.get("outputs"), world.cloud.changes) == (True, outputs, []), "found"


@every_store
def test_a_claim_that_is_made_again_has_the_same_data(subject):
    is_found_again(subject, subject.settled())


@newest_store
def test_twin_with_an_owner_id_of_its_own_each_claim_starts_empty(subject, monkeypatch):
    first = subject.settled()
    monkeypatch.setattr(naming, "owner_id", lambda claim, _: claim.metadata.uid[-16:].replace("-", "0"))

    with broken("found"):
        is_found_again(subject, first)


def is_never_made_empty(settled):
    for key, part in managed(settled).items():
        if kind_of(part).lifecycle != "data" and not kind_of(part).holds_data:
            continue
        claim = copy_of(settled)
        cloud = claim.world.cloud
        cloud.remove(part)
        claim.settle()
        assert cloud.of(part) is None, f"{key} stays missing"
        assert (claim.ready, claim.reason) == (False, "Missing"), key

        claim.delete_part(key)
        claim.settle()
        assert cloud.of(part) is None, f"{key} stays missing without its object"
        assert not claim.ready


@every_store
def test_data_that_has_vanished_is_not_created_again_empty(subject):
    is_never_made_empty(subject.settled())


@newest_store
def test_twin_with_create_it_comes_back_empty(subject, monkeypatch):
    claim = subject.settled()
    with_permits(monkeypatch, ownership=Ownership.UNKNOWN, may_create=True)

    with broken("stays missing"):
        is_never_made_empty(claim.reconcile())


def is_not_taken_for_the_original(subject):
    """Providers accept Delete only with Create, so they do make an armed store again."""
    claim = armed_but_for(subject, None)
    key = subject.model.noun
    claim.world.cloud.remove(claim.part(key))

    claim.world.wait(1)

    assert claim.in_cloud(key) is not None
    assert claim.state == ("Stalled", "Missing"), "not the original"


@every_store
def test_an_armed_store_that_the_provider_has_made_again_is_never_ready(subject):
    is_not_taken_for_the_original(subject)


@newest_store
def test_twin_without_a_look_at_when_it_was_created_it_is(subject, monkeypatch):
    subject.settled()
    without_rule(monkeypatch, "_original")

    with broken("not the original"):
        is_not_taken_for_the_original(subject)


def is_left_to_its_owner(subject):
    for key in stores(subject.settled()):
        earlier = subject.settled()
        world, theirs = earlier.world, with_contents(earlier.world.cloud, earlier.part(key))
        tags(earlier, key)[names.TAG_OWNER_ID] = "somebody-else"
        earlier.delete()
        world.settle()

        claim = world.add(armed(subject.claim())).settle()
        seen = claim.state, claim.keys("binding/"), claim.status.get("outputs")
        claim.delete()
        world.settle()

        assert [write for write in world.cloud.writes if write[1] in theirs] == [], f"{key} is not written"
        assert seen == (("Stalled", "NotOwned"), [], None), f"{key} is not handed out"


@every_store
def test_somebody_elses_store_is_neither_written_nor_handed_out_nor_destroyed(subject):
    is_left_to_its_owner(subject)


@newest_store
def test_twin_taken_for_ours_it_is_overwritten(subject, monkeypatch):
    judged = Context.ownership

    def credulous(*arguments):
        return Ownership.OURS if (found := judged(*arguments)) is Ownership.FOREIGN else found

    subject.settled()
    monkeypatch.setattr(Context, "ownership", credulous)

    with broken("is not written"):
        is_left_to_its_owner(subject)


def armed_but_for(subject, step):
    claim = subject.settled()
    manifest = armed(claim.manifest)
    if step == "deletionPolicy":
        manifest = put(manifest, "spec.deletionPolicy", "Retain")
    if step == "confirmation":
        manifest = put(manifest, "metadata.annotations", {})
    if step == "allowDestroy":
        claim.world.configure(**subject.settings, allowDestroy=["shop/other"])
    claim.world.apply(manifest)
    return claim.settle()


@every_store
@pytest.mark.parametrize("step", ["deletionPolicy", "confirmation", "allowDestroy"])
def test_without_any_one_step_of_arming_the_store_is_retained(subject, step):
    claim = armed_but_for(subject, step)

    assert claim.status["onDelete"] == "Retain"
    is_protected(claim)


@every_store
def test_twin_with_all_three_it_is_destroyed_and_nothing_of_it_is_left(subject):
    claim = armed_but_for(subject, None)
    assert (claim.ready, claim.status["onDelete"]) == (True, "Delete")

    claim.delete()
    claim.settle()

    assert claim.world.cloud.resources == {}
    assert {ref.kind for ref in claim.world.objects} <= {names.ENVIRONMENT_KIND, "Secret"}


def is_only_observed(subject):
    """Import another claim's store, whose tags therefore all differ."""
    world = subject.world()
    maker = world.up(subject.least("maker"))
    name = maker.status["outputs"][subject.model.name_output]
    owners = [tags(maker, key) for key in stores(maker)]
    maker.delete()
    world.settle()
    for each in owners:
        each.clear()
    world.cloud.writes.clear()

    claim = world.add(subject.least(importName=name)).settle()
    assert world.cloud.writes == [], "an import writes nothing"
    assert claim.reason == "NotOwned"
    for each in owners:
        each[names.TAG_OWNER_ID] = re.search(rf"{names.TAG_OWNER_ID}=(\w+)", claim.message)[1]
    claim.settle()

    assert world.cloud.writes == [], "an import writes nothing"
    assert claim.ready, claim.message
    assert {claim.policies(key) for key in managed(claim)} == {("Observe",)}


@every_store
def test_an_import_only_observes(subject):
    is_only_observed(subject)


@newest_store
def test_twin_an_import_that_may_write_changes_the_store(subject, monkeypatch):
    with_permits(monkeypatch, observing=False)

    with broken("an import writes nothing"):
        is_only_observed(subject)


@every_store
@pytest.mark.parametrize("spec", [{"importName": "typo", "management": "Full"}, {"mustExist": True}], ids=min)
def test_a_store_that_should_exist_is_not_created(subject, spec):
    claim = subject.world().add(subject.least(**spec)).settle()

    assert (claim.reason, claim.world.cloud.resources) == ("Missing", {})


def is_kept_in_a_hold(claim):
    def kept():
        parts = {key: (p["metadata"]["uid"], p.get("spec"), p.get("data")) for key, p in claim.parts.items()}
        return copy.deepcopy((parts, claim.world.cloud.resources, claim.status.get("outputs")))

    before = kept()
    claim.world.delete_environment()

    claim.settle()

    assert kept() == before, "kept"
    assert (claim.ready, claim.state) == (False, ("Stalled", "EnvironmentMissing"))


@every_kind
def test_a_claim_that_cannot_be_composed_keeps_everything(subject):
    is_kept_in_a_hold(subject.settled())


@newest_store
def test_twin_a_hold_that_sends_nothing_back_loses_every_part(subject, monkeypatch):
    claim, hold = subject.settled(), compose.hold
    monkeypatch.setattr(compose, "hold", lambda *arguments: replace(hold(*arguments), resources={}))

    with broken("kept"):
        is_kept_in_a_hold(claim)


def is_pinned(settled):
    """Make each store in turn look as if an earlier claim or environment had given it another value."""
    for key, part in managed(settled).items():
        facts = kind_of(part)
        fixed = (*facts.immutable, *facts.origin, facts.name_field) if facts.lifecycle == "data" else ()
        for path in (*facts.place, *fixed):
            if not dig(part["spec"]["forProvider"], path):
                continue
            claim = copy_of(settled)
            for side in (claim.part(key)["spec"], claim.part(key)["status"]):
                for holder in side.keys() & {"forProvider", "atProvider"}:
                    side[holder] = put(side[holder], path, "earlier")

            claim.reconcile()

            assert dig(claim.asked(key), path) == "earlier", f"{key}: {path} is pinned"
            assert claim.phase == "Stalled", f"{key}: {path}"


@every_kind
def test_an_edit_that_would_move_or_replace_a_resource_is_held(subject):
    is_pinned(subject.settled())


@newest_store
def test_twin_without_pins_the_edit_reaches_the_provider(subject, monkeypatch):
    claim = subject.settled()
    monkeypatch.setattr(compose, "check_pins", lambda *_: None)

    with broken("is pinned"):
        is_pinned(claim)


@every_store
def test_a_store_that_nobody_uses_for_a_year_is_still_there(subject):
    claim = subject.settled()
    before = {address(part) for part in managed(claim).values()}

    claim.world.wait(366 * 86400)

    assert (claim.ready, claim.world.cloud.resources.keys()) == (True, before)


def spares_the_rest(subject):
    for key in stores(subject.settled()):
        claim = subject.settled()
        claim.world.up(armed(claim.manifest))
        tags(claim, key)[names.TAG_OWNER_ID] = "somebody-else"
        # Or the provider would put the tag back before the function has seen it.
        claim.world.cloud.slow.add(key)
        claim.settle().delete()
        claim.world.settle()

        assert [write for write in claim.world.cloud.writes if write[0] == "delete"] == [], "spared"


@every_store
def test_an_armed_claim_destroys_no_part_of_a_store_that_has_passed_to_somebody_else(subject):
    spares_the_rest(subject)


@newest_store
def test_twin_judged_one_by_one_its_other_parts_go(subject, monkeypatch):
    subject.settled()
    monkeypatch.setattr(slots, "is_somebody_elses", lambda *_: False)

    with broken("spared"):
        spares_the_rest(subject)
