"""What a live part may not change: the provider would strand the resource, or refuse every update."""

from collections.abc import Iterable, Iterator
from typing import Any

from function.api import names
from function.api.cloud import Cloud
from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.objects.observed import Observed
from function.objects.paths import dig
from function.resources.types import Form
from function.rules.differences import spelled
from function.rules.part import Part
from function.rules.slot import Slot

Move = tuple[str, Any, Any]


def check_pins(slots: Iterable[Slot], cloud: Cloud) -> None:
    """Hold if the claim or its environment would now move a live part."""
    for slot in slots:
        for what, old, new in _pinned(slot, cloud):
            if (old or None) != (new or None):
                raise HoldError(
                    Reason.IMMUTABLE_CHANGE,
                    f"{slot.key}: {what} cannot change from {spelled(old)} to {spelled(new)}. "
                    "Undo the edit to the claim or its environment",
                )


def _pinned(slot: Slot, cloud: Cloud) -> Iterator[Move]:
    part, observed = slot.part, slot.observed
    if not part or part.type.form is not Form.MANAGED:
        return
    if not observed:
        # The object was deleted, but the store is still there under its old name.
        if slot.entry and slot.entry.owned:
            yield "the cloud name", slot.entry.cloud_name, part.cloud_name
            yield "the object name", slot.entry.name, slot.name
        return
    yield "the type", _group_kind(observed.gvk), _group_kind(part.type.gvk)
    if part.type.name_field:
        yield "the cloud name", observed.asked(part.type.name_field), part.cloud_name
    elif not part.type.cloud_picks_name:
        yield (
            "the cloud name",
            observed.annotations.get(names.EXTERNAL_NAME),
            part.external_name or part.cloud_name,
        )
    # An import's cloud name is fixed, so a changed owner id shows only in the object's name.
    yield "the object name", observed.name, slot.name
    # Until the provider has found anything, a typo can still be corrected.
    if observed.seen_in_cloud:
        yield "the provider config", observed.read("spec", "providerConfigRef", "name"), cloud.provider_config
        if observed.notes.account:
            yield "the project number", observed.notes.account, cloud.account_number
        yield from _pinned_fields(part, observed)


def _pinned_fields(part: Part, observed: Observed) -> Iterator[Move]:
    for path in part.type.location:
        yield path, observed.asked(path), dig(part.fields, path)
    for path in part.type.immutable:
        old, new = observed.asked(path), dig(part.fields, path)
        # A claim that adopted a store with the wrong value may be corrected to the cloud's.
        if old != new and (new or None) != (observed.shown(path) or None):
            yield path, old, new


def _group_kind(gvk: tuple[str, str]) -> str:
    return f"{gvk[1]}.{gvk[0].rpartition('/')[0]}"
