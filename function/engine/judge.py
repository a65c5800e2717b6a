"""A verdict for every slot: observed or not, wanted or on its way out."""

from dataclasses import replace
from typing import Any

from function.api.reasons import Reason
from function.engine import clock
from function.engine.faults import provider_error, quotable
from function.engine.observed import Observed
from function.engine.readiness import Case, readiness
from function.engine.refusals import Refusals
from function.engine.render import Rendered
from function.engine.retention import Permit
from function.engine.scope import Scope
from function.engine.slots import Slot
from function.engine.turnover import Standing
from function.engine.verdict import READY, Verdict, failing, stalled, waiting, with_grace
from function.engine.writers import displacement


def judge(
    slot: Slot, permit: Permit, rendered: Rendered | None, refusals: Refusals, scope: Scope[Any]
) -> Verdict:
    """Judge one slot. The message starts with what it is about."""
    # A part whose name is taken is never tried again, so an old refusal would hide that cause for ever.
    taken = slot.standing is Standing.TAKEN
    refused = refusals.record(slot, rendered.digest, scope.now) if rendered and not taken else None
    if refused:
        verdict = replace(
            stalled(Reason.REFUSED, f"was refused by the API server: {refused.error}"), refused=refused
        )
    elif slot.key in refusals.invalid:
        verdict = stalled(
            Reason.REFUSED, "was refused by the API server as invalid. The claim's events say why"
        )
    else:
        verdict = _examine(slot, permit, rendered, scope)
    if not verdict.ready:
        verdict = replace(verdict, message=f"{title(slot)} {verdict.message}")
    if slot.pending and slot.pending.key == slot.key and slot.pending.severity >= verdict.severity:
        verdict = Verdict(slot.pending.severity, slot.pending.message, slot.pending.reason)
    return with_grace(verdict, slot, scope.environment.failure_grace_seconds, scope.now)


def title(slot: Slot) -> str:
    """Name a part so that it can be found in the inventory, the cluster and the cloud."""
    return f"{slot.kind.kind} {slot.cloud_name or slot.name} ({slot.key})"


def _examine(slot: Slot, permit: Permit, rendered: Rendered | None, scope: Scope[Any]) -> Verdict:
    if slot.completed:
        return READY
    if slot.obsolete:
        return waiting("is being made again, because its role or account was")
    if slot.observed and (slot.wanted or slot.is_data):
        secrets = frozenset(scope.secrets)
        case = Case(slot.kind, slot.observed, permit, scope.owner_id, scope.now, slot.part, rendered, secrets)
        return _unless_displaced(readiness(case), scope)
    if not slot.wanted:
        return _outgoing(slot.observed or slot.found, scope)
    if slot.found and slot.standing is Standing.TAKEN:
        holder = slot.found.controller
        whose = f"{holder.get('kind')} {holder.get('name')}" if holder else "somebody else"
        message = (
            f"cannot be created: {slot.kind.kind} {slot.name} exists and belongs to {quotable(whose, ())}"
        )
        return (failing if _is_handover(slot, scope) else stalled)(Reason.NAME_TAKEN, message)
    if slot.found and slot.standing in (Standing.LEAVING, Standing.DEPARTING):
        error = quotable(provider_error(slot.found), scope.secrets)
        message = f"is waiting for the earlier {slot.kind.kind} {slot.name} to be deleted"
        return failing(Reason.STUCK_DELETING, f"{message}: {error}" if error else message)
    return waiting("is pending")


def _unless_displaced(verdict: Verdict, scope: Scope[Any]) -> Verdict:
    """A claim that asks for `Full` is not ready while it cannot have what it asks for."""
    if not verdict.would_change or not (rival := scope.displaced_by):
        return verdict
    message = f"is not as asked ({quotable(verdict.would_change[0], scope.secrets)}). {displacement(rival)}"
    return replace(stalled(Reason.DISPLACED, message), would_change=verdict.would_change)


def _is_handover(slot: Slot, scope: Scope[Any]) -> bool:
    """Say whether an edit wants a name that another claim has. One commit may be moving it between them."""
    if not slot.found or not slot.found.claim_label:
        return False
    return bool(slot.entry.failing_since if slot.entry else scope.memory.outputs)


def _outgoing(existing: Observed | None, scope: Scope[Any]) -> Verdict:
    """A grant works until the cloud has removed it, so until then the claim is not what it says."""
    if existing and existing.deleted_at:
        if error := provider_error(existing):
            return failing(Reason.STUCK_DELETING, f"cannot be removed: {quotable(error, scope.secrets)}")
        if clock.age(existing.deleted_at, scope.now) > scope.environment.failure_grace_seconds:
            return failing(Reason.STUCK_DELETING, "is still being removed. Check that its provider runs")
    return waiting("is being removed")
