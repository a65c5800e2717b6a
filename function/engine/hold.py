"""The answer when a claim cannot be composed: add nothing, take away what has lost consent, and say why.

A fatal result would keep everything, but it leaves an old `Ready=True` standing and a store armed.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from function.api import names
from function.api.claims import CLAIM_KINDS, BucketClaim, IdentityClaim, StorageClaim
from function.api.reasons import Phase
from function.api.status import InventoryEntry
from function.engine import inputs, writers
from function.engine.blueprint import HoldError
from function.engine.consent import Consent
from function.engine.grant_keys import includes
from function.engine.memory import DELETING, Memory
from function.engine.observed import Observed
from function.engine.outcome import Emitted, Outcome
from function.engine.paths import mappings, put, text
from function.engine.render import as_observed
from function.engine.request import Fetcher, Request
from function.engine.retention import ALL, OBSERVE, Policies, can_be_destroyed, on_delete
from function.engine.scope import Catalog
from function.engine.signals import announce
from function.engine.slots import Slot, referenced
from function.engine.waves import must_go, must_wait


def read_consent(request: Request, catalog: Catalog, fetcher: Fetcher) -> Consent:
    """Read as much of a held claim's spec and environment as is valid."""
    claim = environment = None
    with suppress(HoldError):
        claim = inputs.read_claim(request.claim)
    with suppress(HoldError):
        name = text(request.claim.read("spec", "environment")) or names.DEFAULT_ENVIRONMENT
        environment = inputs.find_environment(name, request, fetcher)
    return Consent(request.claim, claim, environment, catalog, fetcher)


def hold(
    error: HoldError, claim: Observed, slots: Sequence[Slot], memory: Memory, consent: Consent | None
) -> Outcome:
    """Stall the claim."""
    rights = {slot.key: _rights(slot, slots, consent) for slot in slots} if consent else {}
    outcome = _kept(Phase.STALLED, error.reason.value, error.message, claim, slots, memory, rights)
    resources = dict(outcome.resources)
    for part in error.withdrawals:
        manifest = put(resources[part.key].manifest, "spec.forProvider", part.fields)
        resources[part.key] = Emitted(manifest, ready=False)
    for slot in slots:
        if slot.key == BucketClaim.noun and slot.observed:
            noted = _with_shares_noted(resources[slot.key].manifest, slot.observed, claim)
            resources[slot.key] = Emitted(noted, ready=False)
    if memory.inventory or claim.has("Ready") or _can_report(claim, slots):
        warning = f"Nothing is added until this is fixed: {outcome.message}"
        return replace(outcome, resources=resources, held=True, warnings=[warning])
    return replace(outcome, fatal=True, status={})


def stand_by(claim: Observed, slots: Sequence[Slot], memory: Memory) -> Outcome:
    """Answer a call that can only ask for more. It keeps everything, in case it is acted upon."""
    phase = Phase.UPDATING if memory.phase in (Phase.READY, Phase.UPDATING) else Phase.PROVISIONING
    message = "Waiting for Crossplane to fetch required resources"
    outcome = _kept(phase, phase.value, message, claim, slots, memory, {})
    has_secret = any("data" in emitted.manifest for emitted in outcome.resources.values())
    return replace(outcome, provisional=True, repeatable=memory.phase == Phase.READY and not has_secret)


def _rights(slot: Slot, slots: Sequence[Slot], consent: Consent) -> Policies:
    """Return the most that the provider may do. The spec is read unparsed: it can only take rights away."""
    claim, environment = consent.stored, consent.environment
    if slot.stateless or claim.type[1] == IdentityClaim.kind:
        return ALL
    if (
        consent.excluded
        or writers.told_to_observe(
            claim.read("spec", "management"), claim.read("spec", "importName"), environment
        )
        or any(each.foreign or _is_displaced(each) for each in slots)
    ):
        return OBSERVE
    must_exist = claim.read("spec", "mustExist") or (environment and environment.must_exist)
    if must_exist and (slot.is_data or slot.kind.holds_data):
        return ("Observe", "Update")
    return ALL if not environment or environment.ephemeral else ("Observe", "Create", "Update")


def _is_displaced(slot: Slot) -> bool:
    store = slot.observed
    return bool(store and writers.displaced_by([(slot.kind, store)], store.notes.turn))


def _with_shares_noted(manifest: Mapping[str, Any], store: Observed, claim: Observed) -> Mapping[str, Any]:
    """A borrower is granted a share even while its owner is held, so the bucket must remember it."""
    offered = {
        text(each.get("namespace")): text(each.get("level"))
        for each in mappings(claim.read("spec", "shareWith"))
    }
    lent = store.notes.lent
    added = {name: level for name, level in offered.items() if not includes(lent.get(name), level)}
    if not added:
        return manifest
    notes = store.notes.updated({"lent": lent | added}).stored()
    return put(manifest, "metadata.annotations", {**manifest["metadata"]["annotations"], names.NOTES: notes})


def _can_report(claim: Observed, slots: Sequence[Slot]) -> bool:
    """Say whether a claim that has no status yet can do without a fatal result, which stores none.

    One with no generation is being rendered from a file, and the command should fail. One that refers to
    parts has come from a backup. Until its store's object has too, only those references say that the
    store has existed, and any other result would have Crossplane rewrite them.
    """
    if any(slot.is_data for slot in slots) or (slots and claim.type[1] == IdentityClaim.kind):
        return True
    return bool(claim.generation) and not referenced(claim)


def _kept(
    phase: Phase,
    reason: str,
    message: str,
    claim: Observed,
    slots: Sequence[Slot],
    memory: Memory,
    rights: Mapping[str, Policies],
) -> Outcome:
    resources = {
        slot.key: Emitted(
            as_observed(slot.kind, slot.observed, claim, rights.get(slot.key, ALL)), ready=False
        )
        for slot in slots
        if slot.observed and not must_go(slot.kind.form, slot.observed)
        if slot.wanted or must_wait(slot, slots)
    }
    destructive = any(can_be_destroyed(slot.kind, slot.observed) for slot in slots)
    holds_data = issubclass(CLAIM_KINDS.get(claim.type[1], StorageClaim), StorageClaim)
    ours = not any(slot.foreign for slot in slots)
    status: dict[str, Any] = {
        "onDelete": "Delete" if destructive or not holds_data else "Retain",
        "inventory": _inventory(slots, memory, destructive=destructive),
        "origin": ours and memory.origin,
        "outputs": ours and memory.outputs,
        "binding": ours and memory.binding and {"name": memory.binding},
        "ephemeral": any(slot.observed and names.EPHEMERAL in slot.observed.annotations for slot in slots),
    }
    # A field that is not sent again disappears.
    outcome = announce(claim, memory, phase, reason, message, {k: v for k, v in status.items() if v})
    return replace(outcome, resources=resources)


def _inventory(slots: Sequence[Slot], memory: Memory, *, destructive: bool) -> list[dict[str, Any]]:
    by_key = {slot.key: slot for slot in slots}
    entries = {key: each for key, each in memory.inventory.items() if key in by_key or each.state != DELETING}
    for slot in slots:
        if slot.observed:
            entries[slot.key] = _updated(slot, destructive=destructive)
    return [entry.model_dump(by_alias=True, exclude_none=True) for entry in entries.values()]


def _updated(slot: Slot, *, destructive: bool) -> InventoryEntry:
    entry = slot.entry or InventoryEntry(
        key=slot.key, api_version=slot.kind.api_version, kind=slot.kind.kind, name=slot.name
    )
    update = {
        "on_delete": on_delete(slot.kind, destructive=destructive),
        "foreign": slot.foreign or None,
        "withdrawn_since": slot.withdrawn_since,
    }
    return entry.model_copy(update=update if slot.wanted else {**update, "state": DELETING})
