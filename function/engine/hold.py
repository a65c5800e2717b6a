"""The answer when a claim cannot be composed: keep everything, disarmed, and say why.

A fatal result would keep everything too, but it leaves an old `Ready=True` standing and a store armed.
"""

from dataclasses import replace
from typing import Any

from function.api import names
from function.api.claims import CLAIM_KINDS, StorageClaim
from function.api.reasons import Phase
from function.engine.blueprint import HoldError, Lifecycle
from function.engine.memory import Memory
from function.engine.observed import Observed
from function.engine.outcome import Emitted, Outcome
from function.engine.render import as_observed
from function.engine.retention import can_be_destroyed
from function.engine.scope import Kinds
from function.engine.signals import announce
from function.engine.slots import kind_of
from function.engine.turnover import Live
from function.engine.waves import must_go


def hold(error: HoldError, claim: Observed, live: Live, memory: Memory, kinds: Kinds) -> Outcome:
    """Stall the claim. Only one that has never had anything gets a fatal result."""
    outcome = _unchanged(Phase.STALLED, error.reason.value, error.message, claim, live, memory, kinds)
    if live.parts or memory.inventory or claim.has("Ready"):
        return replace(
            outcome, held=True, warnings=[f"Nothing is changed until this is fixed: {outcome.message}"]
        )
    return replace(outcome, fatal=True, status={})


def stand_by(claim: Observed, live: Live, memory: Memory, kinds: Kinds) -> Outcome:
    """Answer a call that can only ask for more. It keeps everything, in case it is acted upon."""
    phase = Phase.UPDATING if memory.phase in (Phase.READY, Phase.UPDATING) else Phase.PROVISIONING
    message = "Waiting for Crossplane to fetch required resources"
    outcome = _unchanged(phase, phase.value, message, claim, live, memory, kinds)
    has_secret = any("data" in emitted.manifest for emitted in outcome.resources.values())
    return replace(outcome, provisional=True, repeatable=memory.phase == Phase.READY and not has_secret)


def _unchanged(
    phase: Phase, reason: str, message: str, claim: Observed, live: Live, memory: Memory, kinds: Kinds
) -> Outcome:
    parts = {key: (kind_of(observed, kinds), observed) for key, observed in live.parts.items()}
    resources = {
        key: Emitted(as_observed(kind, observed, claim), ready=False)
        for key, (kind, observed) in parts.items()
        if not must_go(kind.form, observed)
    }
    destructive = any(can_be_destroyed(kind, observed) for kind, observed in parts.values())
    holds_data = issubclass(CLAIM_KINDS.get(claim.type[1], StorageClaim), StorageClaim)
    status: dict[str, Any] = {
        "onDelete": "Delete" if destructive or not holds_data else "Retain",
        "inventory": _inventory(memory, kinds, destructive=destructive),
        "outputs": memory.outputs,
        "binding": {"name": memory.binding} if memory.binding else None,
        "ephemeral": any(names.EPHEMERAL in observed.annotations for observed in live.parts.values()),
    }
    # A field that is not sent again disappears.
    outcome = announce(claim, memory, phase, reason, message, {k: v for k, v in status.items() if v})
    return replace(outcome, resources=resources)


def _inventory(memory: Memory, kinds: Kinds, *, destructive: bool) -> list[dict[str, Any]]:
    entries = []
    for entry in memory.inventory.values():
        stored = entry.model_dump(by_alias=True, exclude_none=True)
        kind = kinds.get((entry.api_version, entry.kind))
        if kind and kind.lifecycle is not Lifecycle.STATELESS:
            stored["onDelete"] = "Delete" if destructive else "Retain"
        entries.append(stored)
    return entries
