"""An expiry destroys data too, so a new or shorter one on existing data must be confirmed."""

from collections.abc import Mapping, Sequence
from functools import partial

from function.api import names
from function.api.claims import Claim
from function.api.reasons import Reason
from function.engine.blueprint import Expiries, HoldError
from function.engine.paths import dig
from function.engine.retention import Permit, management_policies
from function.engine.slots import Slot


def check_expiries(slots: Sequence[Slot], permits: Mapping[str, Permit], claim: Claim) -> None:
    """Hold if a part is about to write an expiry that nobody has confirmed."""
    for slot in slots:
        if not slot.part or not slot.kind.expiries:
            continue
        wanted = slot.kind.expiries(partial(dig, slot.part.fields))
        if not wanted or "Update" not in management_policies(slot.kind, permits[slot.key]):
            continue
        accepted = _accepted(slot, slots, wanted)
        shorter = [days for what, days in wanted.items() if days < accepted.get(what, days + 1)]
        if shorter and claim.metadata.annotations.get(names.CONFIRM_EXPIRY) != str(min(shorter)):
            raise HoldError(
                Reason.EXPIRY_NOT_CONFIRMED,
                f"a new or shorter expiry deletes what is already older than {min(shorter)} days. "
                f'To confirm it, annotate the claim with {names.CONFIRM_EXPIRY}: "{min(shorter)}"',
            )


def _accepted(slot: Slot, slots: Sequence[Slot], wanted: Expiries) -> Expiries:
    """Return the expiries that are already in force, or already on their way."""
    assert slot.kind.expiries
    if slot.observed and "Update" in slot.observed.policies:
        return slot.kind.expiries(slot.observed.asked)
    # Without Update the spec was never written, so only the cloud's own rules count.
    if slot.observed and slot.observed.seen_in_cloud:
        return slot.kind.expiries(slot.observed.shown)
    store = next(each for each in slots if each.is_data and each.wanted)
    if not store.observed or not store.kind.expiries:
        return {}
    in_use = any(each.observed and each.wave > slot.wave for each in slots)
    if names.CREATE_PENDING in store.observed.annotations and not in_use:
        return wanted
    return store.kind.expiries(store.observed.shown)
