"""A judgement on one slot, and the grace period that every passing error gets."""

from dataclasses import dataclass, replace

from function.api.reasons import Reason
from function.api.status import Refused
from function.engine import clock
from function.engine.blueprint import Severity
from function.engine.slots import Slot


@dataclass(frozen=True, slots=True)
class Verdict:
    """How one slot is doing."""

    severity: Severity
    message: str = ""
    reason: Reason | None = None
    failing_since: str | None = None
    refused: Refused | None = None
    would_change: tuple[str, ...] = ()
    pending_changes: tuple[str, ...] = ()

    @property
    def ready(self) -> bool:
        """Whether nothing is left to wait for."""
        return self.severity is Severity.READY


READY = Verdict(Severity.READY)


def waiting(message: str) -> Verdict:
    """Return the verdict for work in progress."""
    return Verdict(Severity.WAITING, message)


def failing(reason: Reason, message: str) -> Verdict:
    """Return the verdict for an error that may pass."""
    return Verdict(Severity.FAILING, message, reason)


def stalled(reason: Reason, message: str) -> Verdict:
    """Return the verdict for an error that needs a person."""
    return Verdict(Severity.STALLED, message, reason)


def with_grace(verdict: Verdict, slot: Slot, grace: int, now: float) -> Verdict:
    """Stall an error once it has lasted. One bad reading would fail an Argo CD sync."""
    since = slot.entry.failing_since if slot.entry else None
    if verdict.severity is Severity.FAILING:
        since = since or clock.stamp(now)
        severity = Severity.STALLED if clock.age(since, now) >= grace else Severity.FAILING
        return replace(verdict, severity=severity, failing_since=since)
    if not since or verdict.ready or _recovered(slot, grace, now):
        return verdict
    # Synced turns True during each retry; starting the clock again would mean never stalling.
    return replace(verdict, failing_since=since)


def _recovered(slot: Slot, grace: int, now: float) -> bool:
    observed = slot.observed
    if not observed or not observed.conditions:
        return True
    return (
        observed.has("Synced")
        and clock.age(observed.condition("Synced").get("lastTransitionTime"), now) >= grace
    )
