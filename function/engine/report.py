"""The claim's status: its phase, the root cause, and the inventory that the next call relies on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from function.api.claims import StorageClaim
from function.api.reasons import Phase
from function.engine.arming import Arming
from function.engine.blueprint import Blueprint, Severity
from function.engine.judge import title
from function.engine.keeping import is_restoring_tags
from function.engine.memory import COMPLETED, DELETING, WITHHELD
from function.engine.observed import Observed
from function.engine.outcome import Outcome
from function.engine.ownership import Ownership
from function.engine.recording import unrecorded
from function.engine.retention import Permit, can_be_destroyed, on_delete
from function.engine.scope import Scope
from function.engine.signals import announce
from function.engine.slots import Slot
from function.engine.verdict import Verdict
from function.engine.waves import Action
from function.engine.writers import displacement

_MAX_CHANGES = 100
_ORIGINS = {
    "Created": "Created {} empty",
    "Restored": "Created {} as a copy of another store",
    "Adopted": "Found {}, which was there already",
    "Imported": "Imported {}",
}


class Row(NamedTuple):
    """One slot, with what each stage made of it."""

    slot: Slot
    permit: Permit
    verdict: Verdict
    action: Action


def report(
    rows: Sequence[Row], blueprint: Blueprint, arming: Arming, scope: Scope[Any], claim: Observed
) -> Outcome:
    """Sum up a composed claim."""
    progress = _progress(rows, scope)
    destructive = arming.armed or any(can_be_destroyed(row.slot.kind, row.slot.observed) for row in rows)
    holds_data = isinstance(scope.claim, StorageClaim)
    optional = {
        "wouldChange": [f"{row.slot.key}: {c}" for row in rows for c in row.verdict.would_change][
            :_MAX_CHANGES
        ],
        "pendingChanges": [f"{row.slot.key}: {c}" for row in rows for c in row.verdict.pending_changes],
        "ephemeral": scope.ephemeral and holds_data,
        **_published(rows, blueprint, scope),
    }
    status = {
        "onDelete": "Delete" if destructive or not holds_data else "Retain",
        "inventory": [_entry(row, progress, scope, destructive=destructive) for row in rows],
        **{name: value for name, value in optional.items() if value},
    }
    # Of equally bad parts, one in trouble itself is the cause; the withheld ones only wait for it.
    cause = max(rows, key=lambda row: (row.verdict.severity, row.slot.wanted, -row.slot.wave)).verdict
    phase = _phase(cause.severity, progress)
    warnings = [*_warnings(rows, arming, scope), *blueprint.warnings]
    message = cause.message or ". ".join([_all_ready(status, scope), *warnings])
    reason = (cause.reason or phase).value
    outcome = announce(claim, scope.memory, phase, reason, message, status, destructive=destructive)
    settled = phase == scope.memory.phase == Phase.READY and "pendingChanges" not in status
    timed = any(row.slot.part and is_restoring_tags(row.slot.part, scope.now) for row in rows)
    repeatable = settled and not timed and not scope.secrets
    return replace(outcome, warnings=warnings, events=_events(rows, status, scope), repeatable=repeatable)


def _events(rows: Sequence[Row], status: Mapping[str, Any], scope: Scope[Any]) -> list[tuple[str, str]]:
    if (origin := status.get("origin")) in (None, scope.memory.origin):
        return []
    store = next(row.slot for row in rows if row.slot.key == scope.claim.noun)
    return [(origin, _ORIGINS[origin].format(title(store)))]


def _progress(rows: Sequence[Row], scope: Scope[Any]) -> Phase:
    """Tell a first bring-up from an update, even after a spell of trouble has replaced the phase."""
    before = scope.memory.phase
    if before in (Phase.RETRYING, Phase.STALLED):
        complete = all(row.slot.observed or row.slot.completed for row in rows if row.slot.wanted)
        return Phase.UPDATING if complete else Phase.PROVISIONING
    return Phase.UPDATING if before in (Phase.READY, Phase.UPDATING) else Phase.PROVISIONING


def _phase(severity: Severity, progress: Phase) -> Phase:
    match severity:
        case Severity.READY:
            return Phase.READY
        case Severity.WAITING:
            return progress
        case Severity.FAILING:
            return Phase.RETRYING
        case Severity.STALLED:
            return Phase.STALLED


def _all_ready(status: Mapping[str, Any], scope: Scope[Any]) -> str:
    if scope.observing:
        return "Observing only; status.wouldChange lists what management: Full would change"
    if pending := status.get("pendingChanges"):
        return f"Waiting for the maintenance window: {'; '.join(pending)}"
    return "Every part is ready"


def _published(rows: Sequence[Row], blueprint: Blueprint, scope: Scope[Any]) -> dict[str, Any]:
    """Identities are granted whatever the outputs name, so a store that is not ours has none."""
    if any(row.permit.ownership is not Ownership.OURS for row in rows if row.slot.is_data):
        return {}
    outputs = scope.memory.outputs if blueprint.outputs is None else dict(blueprint.outputs)
    return {
        "origin": scope.record.origin or scope.memory.origin,
        "outputs": outputs,
        "binding": {"name": blueprint.binding} if outputs and blueprint.binding else None,
    }


def _warnings(rows: Sequence[Row], arming: Arming, scope: Scope[Any]) -> list[str]:
    warnings = [arming.warning] if arming.warning else []
    if scope.displaced_by:
        warnings.append(displacement(scope.displaced_by))
    if scope.overridden_tags:
        warnings.append(f"The environment's tags win over the claim's: {', '.join(scope.overridden_tags)}")
    if scope.unsent_tags:
        warnings.append(f"Tags with an empty value are not sent: {', '.join(scope.unsent_tags)}")
    warnings += [
        f"{title(row.slot)} has no room for the tags {', '.join(left_out)}, so a later claim will not know "
        "what they record. Remove some of its tags"
        for row in rows
        if row.slot.part and not row.permit.observing and (left_out := unrecorded(row.slot.part))
    ]
    warnings += [
        f"{title(row.slot)} holds data but is no longer part of this claim, so it is kept"
        for row in rows
        if row.slot.is_data and row.slot.observed and not row.slot.wanted
    ]
    return warnings


def _entry(row: Row, progress: Phase, scope: Scope[Any], *, destructive: bool) -> dict[str, Any]:
    slot, verdict = row.slot, row.verdict
    owned = slot.is_data and slot.wanted and row.permit.ownership is Ownership.OURS
    entry = {
        "key": slot.key,
        "apiVersion": slot.kind.api_version,
        "kind": slot.kind.kind,
        "name": slot.name,
        "cloudName": slot.cloud_name,
        "onDelete": on_delete(slot.kind, destructive=destructive),
        "state": _state(row, progress),
        "owned": owned,
        "existed": slot.existed and not owned,
        "foreign": slot.foreign,
        "displaced": slot.is_data and bool(scope.displaced_by or (scope.turn and scope.memory.displaced)),
        "waitingSince": verdict.waiting_since,
        "failingSince": verdict.failing_since,
        "withdrawnSince": slot.withdrawn_since,
        "refused": verdict.refused and verdict.refused.model_dump(),
    }
    return {"wave": slot.wave, **{name: value for name, value in entry.items() if value}}


def _state(row: Row, progress: Phase) -> str:
    slot, severity = row.slot, row.verdict.severity
    if slot.completed:
        return COMPLETED
    if not slot.wanted and not (slot.is_data and slot.observed):
        return DELETING
    if row.action is Action.WITHHOLD and severity is Severity.WAITING:
        return WITHHELD
    return _phase(severity, progress if slot.observed else Phase.PROVISIONING).value
