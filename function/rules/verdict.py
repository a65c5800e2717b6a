"""A judgement on one slot."""

from dataclasses import dataclass
from enum import IntEnum, auto

from function.api.reasons import Reason
from function.api.status import Refused


class Severity(IntEnum):
    """How far a part is from ready. A claim is as bad as its worst part."""

    READY = auto()
    WAITING = auto()
    FAILING = auto()  # may pass by itself, so it gets the grace period
    STALLED = auto()


@dataclass(frozen=True, slots=True)
class Verdict:
    """How one slot is doing."""

    severity: Severity
    message: str = ""
    reason: Reason | None = None
    failing_since: str | None = None
    waiting_since: str | None = None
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
