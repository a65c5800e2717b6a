"""Whose a store is. Providers adopt whatever has the right name, so only the cloud's own tags can say."""

from enum import Enum, auto

from function.api import names
from function.api.status import InventoryEntry
from function.engine.blueprint import Kind
from function.engine.observed import Observed
from function.engine.paths import text


class Ownership(Enum):
    """What the cloud has shown."""

    OURS = auto()
    UNKNOWN = auto()  # nothing yet
    UNTAGGED = auto()  # foreign, unless its tags are merely late
    FOREIGN = auto()
    ELSEWHERE = auto()  # in another account, whose tags anybody can have written


def shown_owner(kind: Kind, observed: Observed | None) -> str:
    """Return the owner id that the cloud shows on a store."""
    return text(observed.shown(f"{kind.owner_tags}.{names.TAG_OWNER_ID}")) if observed else ""


def is_elsewhere(kind: Kind, observed: Observed | None, account_number: str) -> bool:
    """Say whether the cloud shows a store in another account than the environment's."""
    shown = observed.shown(kind.account_field) if observed and kind.account_field else None
    return shown is not None and str(shown) != account_number


def ownership(
    kind: Kind, observed: Observed | None, entry: InventoryEntry | None, owner_id: str, *, ephemeral: bool
) -> Ownership:
    """Judge one `data` part."""
    if shown := shown_owner(kind, observed):
        return Ownership.OURS if shown == owner_id else Ownership.FOREIGN
    if entry and entry.owned:
        # Forgetting would hand Create back, and a store that has vanished would return empty.
        return Ownership.OURS
    if not observed or not observed.seen_in_cloud:
        return Ownership.UNKNOWN
    # A preview's name hashes its UID, so an untagged one is half created, and would otherwise leak.
    return Ownership.OURS if ephemeral else Ownership.UNTAGGED
