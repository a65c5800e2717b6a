"""Holds a claim before an irreversible change that nobody has confirmed.

An annotation stays in Git long after its change. So the store's record lists each value that the claim
carries, with the one change that it was given for, and as used up once no change is waiting for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from function.api import names
from function.engine import irreversible, naming
from function.engine.blueprint import HoldError, Part
from function.engine.irreversible import TAKEOVER, Change, Confirmation
from function.engine.losses import losses
from function.engine.observed import Observed
from function.engine.retention import Permit, management_policies
from function.engine.scope import Scope
from function.engine.slots import Slot

_ANNOTATIONS = (names.CONFIRM_EXPIRY, names.CONFIRM_TAKEOVER, names.CONFIRM_UPGRADE)
_NOTHING = "none"


def check_confirmed(
    slots: Sequence[Slot], permits: Mapping[str, Permit], scope: Scope[Any]
) -> dict[str, str]:
    """Hold unless every change is confirmed. Return what the store must now record."""
    if not scope.record.ours:
        return {}
    exposed = [s for s in slots if (s.is_data or s.kind.levels or scope.imported) and not s.stateless]
    written = [s for s in exposed if s.part and "Update" in management_policies(s.kind, permits[s.key])]
    # A store that nobody has been told of yet holds nothing to lose.
    needed = [] if scope.record.is_new else irreversible.confirmations(_changes(written, scope), scope.claim)

    given = {name: value for name in _ANNOTATIONS if (value := scope.claim.metadata.annotations.get(name))}
    marks = {name: naming.digest([name, value], 6) for name, value in given.items()}
    recorded = scope.record.facts.get(names.TAG_CONFIRMED, "")
    # For each mark, a hash of the change that it covers, or nothing once it is used up.
    covers = {mark: change for mark, _, change in (each.partition("_") for each in recorded.split("-"))}
    lacking = [
        each
        for each in needed
        if not each.accepts(given.get(each.annotation))
        or covers.setdefault(marks[each.annotation], _hashed(each)) != _hashed(each)
    ]
    if lacking:
        withdrawals = [s.part for s in slots if s.part and s.part.withdraws and scope.writing(s.key)]
        raise HoldError(lacking[0].reason, _message(lacking, given), withdrawals)

    # While a part is only observed, the change that an annotation was given for may be still to come.
    if all(slot in written for slot in exposed if slot.wanted):
        covers |= {marks[name]: "" for name in given.keys() - {each.annotation for each in needed}}
    entries = [f"{mark}_{covers[mark]}".rstrip("_") for mark in marks.values() if mark in covers]
    return {names.TAG_CONFIRMED: "-".join(entries) or _NOTHING} if entries or recorded else {}


def _hashed(confirmation: Confirmation) -> str:
    return naming.digest(confirmation.consequence, 6)


def _message(lacking: Sequence[Confirmation], given: Mapping[str, str]) -> str:
    lines = " and ".join(each.line(given.get(each.annotation)) for each in lacking)
    used_up = any(each.accepts(given.get(each.annotation)) for each in lacking)
    note = "The annotation's present value was given before this change, and does not cover it. " * used_up
    consequences = "; ".join(each.consequence for each in lacking)
    return f"{consequences}. {note}To confirm it, annotate the claim with {lines}"


def _changes(slots: Sequence[Slot], scope: Scope[Any]) -> Iterator[Change]:
    lost: list[str] = []
    for slot in slots:
        part, observed = slot.part, slot.observed
        if not part or not observed:
            continue
        if read := part.kind.levels:
            # Without Update the spec was never written, so only what the cloud shows counts.
            in_force = [read(observed.shown), *([read(observed.asked)] if observed.written else [])]
            yield from irreversible.changes(part.levels(), *in_force)
        if scope.imported:
            lost += [f"{slot.key}: {each}" for each in losses(part, observed, _newly_set(part, observed))]
    if lost:
        yield TAKEOVER, "; ".join(lost)


def _newly_set(part: Part, observed: Observed) -> list[str]:
    """Return the paths of an import that Holdfast is about to write for the first time."""
    left_alone = observed.keys("spec", "initProvider")
    return [path for path in part.expect if not observed.written or path.partition(".")[0] in left_alone]
