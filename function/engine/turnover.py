"""Objects that `observed` leaves out: a predecessor's, those on their way out, those a replace unlinked."""

from dataclasses import dataclass
from enum import Enum, auto

from function.engine import naming
from function.engine.memory import COMPLETED, Memory
from function.engine.observed import Observed
from function.engine.request import Fetcher, Request
from function.engine.scope import Kinds


class Standing(Enum):
    """What an object found under a part's name is to this claim."""

    CURRENT = auto()  # this claim controls it
    RESTORED = auto()  # this claim's by label, with no controller
    LEAVING = auto()  # this claim's, and terminating
    DEPARTING = auto()  # somebody else's and terminating, or an earlier claim's of this name
    TAKEN = auto()  # anybody else's


@dataclass(frozen=True)
class Live:
    """The claim's parts that exist."""

    parts: dict[str, Observed]
    # Keys that Crossplane has no reference to. Leaving one out would not delete it.
    unlinked: frozenset[str] = frozenset()


def standing(found: Observed, claim: Observed) -> Standing:
    """Classify an object that a lookup found."""
    controller = found.controller
    labelled = found.claim_label == naming.claim_label(claim.type[1], claim.name)
    namesake = (controller.get("kind"), controller.get("name")) == (claim.type[1], claim.name)
    controlled = namesake and controller.get("uid", "") == claim.uid
    if labelled and (controlled or not controller):
        if found.deleted_at:
            return Standing.LEAVING
        return Standing.CURRENT if controlled else Standing.RESTORED
    if found.deleted_at or (namesake and not controlled):
        return Standing.DEPARTING
    return Standing.TAKEN


def find_live(request: Request, memory: Memory, fetcher: Fetcher, kinds: Kinds) -> Live:
    """Return Holdfast's own parts, and ask after those that the inventory misses.

    This comes before every other rule. Otherwise a `kubectl replace`, which wipes the references,
    would make a live claim look new and slip past every pin and hold.
    """
    label = naming.claim_label(request.claim.type[1], request.claim.name)
    parts = {
        key: observed
        for key, observed in request.observed.items()
        if observed.claim_label == label or key in memory.inventory
    }
    for key, entry in memory.inventory.items():
        type_ = (entry.api_version, entry.kind)
        if key not in parts and entry.name and entry.state != COMPLETED and type_ in kinds:
            fetcher.ask_part(key, type_, entry.name)
    unlinked = {
        key: found
        for key, found in fetcher.found_parts()
        if key not in parts and standing(found, request.claim) is Standing.CURRENT
    }
    # These can change what is wanted, so they stay asked for, or the requirements might never settle.
    # No other answer may: Crossplane 2.4 starts each reconcile with the last one's requirements.
    for key, found in unlinked.items():
        fetcher.ask_part(key, found.type, found.name)
    return Live(parts | unlinked, frozenset(unlinked))
