"""Objects that `observed` leaves out: a predecessor's, those on their way out, those a replace unlinked."""

from dataclasses import dataclass

from function.api.status import COMPLETED
from function.claims import naming
from function.claims.call.memory import Memory
from function.claims.call.request import Fetcher, Request
from function.objects.observed import Observed
from function.resources.types import ResourceTypes
from function.rules.slot import Standing


@dataclass(frozen=True)
class Live:
    """The claim's parts that exist."""

    parts: dict[str, Observed]
    # Keys that Crossplane has no reference to. Leaving one out would not delete it.
    unlinked: frozenset[str] = frozenset()


def standing(found: Observed, claim: Observed) -> Standing:
    """Classify an object that a lookup found."""
    controller = found.controller
    labelled = found.claim_label == naming.claim_label(claim.kind, claim.name)
    namesake = (controller.get("kind"), controller.get("name")) == (claim.kind, claim.name)
    controlled = namesake and controller.get("uid", "") == claim.uid
    if labelled and (controlled or not controller):
        if found.deleted_at:
            return Standing.OWN_TERMINATING
        return Standing.CURRENT if controlled else Standing.RESTORED
    if found.deleted_at or (namesake and not controlled):
        return Standing.ABOUT_TO_GO
    return Standing.TAKEN


def find_live(request: Request, memory: Memory, fetcher: Fetcher, types: ResourceTypes) -> Live:
    """Return Holdfast's own parts, and ask after those that the inventory misses.

    This comes before every other rule. Otherwise a `kubectl replace`, which wipes the references,
    would make a live claim look new and slip past every pin and hold.
    """
    label = naming.claim_label(request.claim.kind, request.claim.name)
    parts = {
        key: observed
        for key, observed in request.observed.items()
        if observed.claim_label == label or key in memory.inventory
    }
    for key, entry in memory.inventory.items():
        gvk = (entry.api_version, entry.kind)
        # A store is looked for even if only a newer release knows its type: it may have to be disarmed.
        if key not in parts and entry.name and entry.state != COMPLETED and (gvk in types or entry.owned):
            fetcher.ask_part(key, gvk, entry.name)
    unlinked = {
        key: found
        for key, found in fetcher.found_parts()
        if key not in parts and standing(found, request.claim) is Standing.CURRENT
    }
    # Finding one of these can change what is wanted. If it were then no longer asked for, the next call
    # would lose sight of it, and the requirements would never settle.
    for key, found in unlinked.items():
        fetcher.ask_part(key, found.gvk, found.name)
    return Live(parts | unlinked, frozenset(unlinked))
