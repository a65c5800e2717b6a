"""Whose a store is. Providers adopt whatever has the right name, so only the cloud's own tags can say."""

from enum import Enum, auto

from function.api import names
from function.api.status import InventoryEntry
from function.engine.blueprint import Kind, Lifecycle
from function.engine.observed import Observed
from function.engine.paths import text


class Ownership(Enum):
    """What the cloud has shown."""

    OURS = auto()
    UNFIT = auto()  # ours, but renamed or demoted behind Holdfast's back
    UNKNOWN = auto()  # nothing yet
    UNTAGGED = auto()  # foreign, unless its tags are merely late
    FOREIGN = auto()
    ELSEWHERE = auto()  # in another account, whose tags anybody can have written


def shown_owner(kind: Kind, observed: Observed | None) -> str:
    """Return the owner id that the cloud shows on a store."""
    return text(observed.shown(f"{kind.tags.shown}.{names.TAG_OWNER_ID}")) if observed and kind.tags else ""


def is_elsewhere(kind: Kind, observed: Observed | None, account_number: str) -> bool:
    """Say whether the cloud shows a store in another account than the environment's."""
    shown = observed.shown(kind.account_field) if observed and kind.account_field else None
    return shown is not None and str(shown) != account_number


def is_somebody_elses(kind: Kind, observed: Observed) -> bool:
    """Say whether a store is not the one that its object asks for.

    It needs no environment, so a hold can tell too, and a mistyped environment cannot make it true.
    """
    if kind.lifecycle is not Lifecycle.DATA or not kind.tags:
        return False
    if observed.notes.account and is_elsewhere(kind, observed, observed.notes.account):
        return True
    return shown_owner(kind, observed) not in ("", observed.asked(f"{kind.tags.asked}.{names.TAG_OWNER_ID}"))


def ownership(
    kind: Kind, observed: Observed | None, entry: InventoryEntry | None, owner_id: str, *, ephemeral: bool
) -> Ownership:
    """Judge one `data` part."""
    owner = _owner(kind, observed, entry, owner_id, ephemeral=ephemeral)
    unfit = owner is Ownership.OURS and observed and kind.unfit and kind.unfit(observed)
    return Ownership.UNFIT if unfit else owner


def _owner(
    kind: Kind, observed: Observed | None, entry: InventoryEntry | None, owner_id: str, *, ephemeral: bool
) -> Ownership:
    if shown := shown_owner(kind, observed):
        return Ownership.OURS if shown == owner_id else Ownership.FOREIGN
    if entry and entry.owned:
        # Forgetting would hand Create back, and a store that has vanished would return empty.
        return Ownership.OURS
    if not observed or not observed.seen_in_cloud:
        return Ownership.UNKNOWN
    # A preview's name hashes its UID, so an untagged one is half created, and would otherwise leak.
    return Ownership.OURS if ephemeral else Ownership.UNTAGGED
