"""What the provider may do to each part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from function.api.status import OnDelete
from function.engine.blueprint import Form, Kind, Lifecycle
from function.engine.faults import is_missing
from function.engine.observed import Observed
from function.engine.ownership import Ownership
from function.engine.scope import Scope
from function.engine.slots import Slot

Policies = tuple[str, ...]
OBSERVE: Policies = ("Observe",)
ALL: Policies = ("Observe", "Create", "Update", "Delete")


@dataclass(frozen=True, slots=True, kw_only=True)
class Permit:
    """The facts that decide a part's management policies."""

    ownership: Ownership = Ownership.OURS
    terminating: bool = False
    observing: bool = False
    may_create: bool = True
    # The first step of arming: the guards are lifted.
    armed: bool = False
    # The second step: the provider may delete it.
    deletable: bool = False
    # The object is new, and the provider has yet to show what the cloud has.
    unread: bool = False


def permit(slots: Sequence[Slot], scope: Scope[Any], *, armed: bool) -> dict[str, Permit]:
    """Give every slot its permit. A setting follows the least trusted of the claim's stores."""
    observing = scope.observing or _surveying(slots, scope)
    stores = {
        slot.key: _store_permit(slot, scope, observing=observing, armed=armed and not observing)
        for slot in slots
        if slot.is_data and slot.wanted
    }
    parent = max(
        (store.ownership for store in stores.values()), key=lambda o: o.value, default=Ownership.OURS
    )
    # Without sight of the store and its record, nothing can tell whether a change has been confirmed.
    blind = any(store.unread for store in stores.values())
    settings = {
        slot.key: Permit(
            ownership=parent,
            observing=observing or blind or _must_be_read(slot, scope),
            may_create=_may_create_setting(slot, scope),
        )
        for slot in slots
        if slot.kind.lifecycle is Lifecycle.SETTING
    }
    plain, observer = Permit(), Permit(observing=observing)
    others = {slot.key: observer if slot.is_data else plain for slot in slots}
    return others | settings | stores


def management_policies(kind: Kind, permit: Permit) -> Policies:
    """Return what the provider may do to a part."""
    match kind.lifecycle, permit.ownership:
        case Lifecycle.STATELESS, _:
            # Late initialisation would bring a removed field back, but only it saves a name the cloud picked.
            return (*ALL, "LateInitialize") if kind.cloud_picks_name else ALL
        case _ if permit.terminating or permit.observing:
            # A store that gained Delete on its way out would be destroyed though it was meant to stay.
            return OBSERVE
        case Lifecycle.DATA, Ownership.UNKNOWN if permit.may_create:
            # No Update: the name may be somebody else's, and their tags would be overwritten.
            return ("Observe", "Create", "Delete") if permit.deletable else ("Observe", "Create")
        case Lifecycle.DATA, Ownership.OURS if permit.unread and not permit.deletable:
            # Its spec was made without sight of the store, and could undo an upgrade or add an expiry.
            return OBSERVE
        case Lifecycle.DATA, Ownership.OURS:
            # No Create, or a store deleted in the console would come back empty and green. The
            # providers accept Delete only together with it.
            return ALL if permit.deletable else ("Observe", "Update")
        case Lifecycle.SETTING, Ownership.OURS:
            return ("Observe", "Create", "Update") if permit.may_create else ("Observe", "Update")
        case _:
            return OBSERVE


def can_be_destroyed(kind: Kind, observed: Observed | None) -> bool:
    """Say whether deleting this object, as it is now, would destroy data."""
    if not observed or kind.lifecycle is not Lifecycle.DATA or kind.form is not Form.MANAGED:
        return False
    return "Delete" in observed.policies


def on_delete(kind: Kind, *, destructive: bool) -> OnDelete:
    """Say what deleting the claim would do to a part."""
    doomed = destructive and kind.lifecycle is not Lifecycle.PROBE
    return "Delete" if doomed or kind.lifecycle is Lifecycle.STATELESS else "Retain"


def _must_be_read(slot: Slot, scope: Scope[Any]) -> bool:
    """Say whether writing a setting could lose something, and the provider has yet to show what it is now."""
    part, observed = slot.part, slot.observed
    if not part or slot.kind.lifecycle is not Lifecycle.SETTING or scope.record.is_new:
        return False
    if observed and (observed.written or observed.seen_in_cloud or is_missing(observed)):
        return False
    return bool(part.levels() or (scope.imported and part.expect))


def _surveying(slots: Sequence[Slot], scope: Scope[Any]) -> bool:
    """Say whether a store that was found has parts still to be read.

    Nothing is written until all its changes are confirmed, or a claim that then holds would have
    displaced another cluster, or changed a password, for nothing.
    """
    if not scope.adopting:
        return False
    stores = [slot.key for slot in slots if slot.is_data and slot.wanted]
    unread = not all(map(scope.seen, stores)) and not any(map(scope.missing, stores))
    return unread or any(_must_be_read(slot, scope) for slot in slots)


def _may_create_setting(slot: Slot, scope: Scope[Any]) -> bool:
    if not slot.kind.holds_data:
        return True
    expected = (slot.part and slot.part.must_exist) or (slot.observed and slot.observed.seen_in_cloud)
    return not scope.must_exist and not expected


def _store_permit(slot: Slot, scope: Scope[Any], *, observing: bool, armed: bool) -> Permit:
    ownership, observed = scope.ownership(slot.key, slot.kind), slot.observed
    may_create = not (scope.must_exist or slot.existed or (slot.part and slot.part.must_exist))
    terminating = bool(observed and observed.deleted_at)
    if scope.ephemeral:
        # From the first apply, since a preview may be deleted before it is ever ready.
        armed = armed and (ownership is Ownership.OURS or (ownership is Ownership.UNKNOWN and may_create))
        deletable = armed and (not observed or _guards_lifted(slot.kind, observed))
        # A namespace's deletion can reach the store before the claim. Losing Delete then would leak it.
        terminating = terminating and not (deletable and can_be_destroyed(slot.kind, observed))
    else:
        armed = armed and ownership is Ownership.OURS
        deletable = (
            armed
            # The status must warn of a destruction before it becomes possible.
            and scope.memory.on_delete == "Delete"
            and observed is not None
            and observed.seen_in_cloud
            # Providers accept Delete only with Create, so arming a missing store would create it empty.
            and not is_missing(observed)
            and _guards_lifted(slot.kind, observed)
        )
    return Permit(
        ownership=ownership,
        terminating=terminating,
        observing=observing,
        may_create=may_create,
        armed=armed,
        deletable=deletable and not terminating,
        unread=not (observed and observed.seen_in_cloud),
    )


def _guards_lifted(kind: Kind, observed: Observed) -> bool:
    """A terminating resource is never updated, so a protection still on would block it for ever."""
    return all(
        observed.asked(path) == guard.armed
        and (guard.echoed or not observed.seen_in_cloud or observed.shown(path) == guard.armed)
        for path, guard in kind.guards.items()
    )
