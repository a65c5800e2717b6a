"""Whose a store is. Providers adopt whatever has the right name, so only the cloud's own tags can say."""

from function.api import names
from function.api.reasons import Reason
from function.api.status import InventoryEntry
from function.objects.observed import Observed
from function.objects.paths import text
from function.resources.lifecycle import Lifecycle
from function.resources.types import ResourceType
from function.rules.faults import quotable
from function.rules.policies import Ownership
from function.rules.verdict import Verdict, failing, stalled


def shown_owner(type_: ResourceType, observed: Observed | None) -> str:
    """Return the owner id that the cloud shows on a store."""
    return text(observed.shown(f"{type_.tags.shown}.{names.TAG_OWNER_ID}")) if observed and type_.tags else ""


def is_elsewhere(type_: ResourceType, observed: Observed | None, account_number: str) -> bool:
    """Say whether the cloud shows a store in another account than the environment's."""
    shown = observed.shown(type_.account_field) if observed and type_.account_field else None
    return shown is not None and str(shown) != account_number


def is_somebody_elses(type_: ResourceType, observed: Observed) -> bool:
    """Say whether a store is not the one that its object asks for.

    It compares the cloud with the object alone. So it works in a hold, which may have no environment, and
    a mistyped environment cannot make a claim disown its store.
    """
    if type_.lifecycle is not Lifecycle.DATA or not type_.tags:
        return False
    if observed.notes.account and is_elsewhere(type_, observed, observed.notes.account):
        return True
    return shown_owner(type_, observed) not in (
        "",
        observed.asked(f"{type_.tags.asked}.{names.TAG_OWNER_ID}"),
    )


def ownership(
    type_: ResourceType,
    observed: Observed | None,
    entry: InventoryEntry | None,
    owner_id: str,
    *,
    ephemeral: bool,
) -> Ownership:
    """Judge one `data` part."""
    ours = Ownership.UNFIT if observed and type_.unfit and type_.unfit(observed) else Ownership.OURS
    if shown := shown_owner(type_, observed):
        return ours if shown == owner_id else Ownership.FOREIGN
    if entry and entry.owned:
        # Forgetting would hand Create back, and a store that has vanished would return empty.
        return ours
    if not observed or not observed.seen_in_cloud:
        return Ownership.UNKNOWN
    # A preview's name hashes its UID, so an untagged one is half created, and would otherwise leak.
    return ours if ephemeral else Ownership.UNTAGGED


def objection(type_: ResourceType, store: Observed, found: Ownership, owner_id: str) -> Verdict | None:
    """Tell the claim's owner why a store is not used, and what to do about it."""
    advice = f"If it should belong to this claim, tag it {names.TAG_OWNER_ID}={owner_id} in the cloud"
    if found is Ownership.ELSEWHERE:
        where = f"{type_.account_field} {store.shown(type_.account_field)}"
        return stalled(
            Reason.NOT_OWNED,
            f"has {quotable(where, ())}, which is not the environment's, so nothing is written. "
            "Unless the environment is wrong, somebody else has this name: use another spec.storageName",
        )
    if found is Ownership.FOREIGN:
        other = quotable(shown_owner(type_, store), ())
        return stalled(Reason.NOT_OWNED, f"belongs to owner id {other}, so nothing is written. {advice}")
    if found is Ownership.UNTAGGED:
        return failing(Reason.NOT_OWNED, f"exists without an owner id, so nothing is written. {advice}")
    if found is Ownership.UNFIT and type_.unfit:
        return stalled(Reason.NOT_SERVING, quotable(type_.unfit(store), ()))
    return None
