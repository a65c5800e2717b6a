"""The join: one slot for each key, with all that is known about it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from function.api import names
from function.api.claims import StorageClaim
from function.api.reasons import Reason
from function.api.status import InventoryEntry
from function.engine.blueprint import Blueprint, Form, HoldError, Kind, Lifecycle, Part, Pending
from function.engine.memory import COMPLETED
from function.engine.observed import Observed
from function.engine.paths import drop, text
from function.engine.request import Fetcher, Request
from function.engine.scope import Kinds, Scope
from function.engine.turnover import Live, Standing, standing


@dataclass(slots=True)
class Slot:
    """What is wanted under a key, what is there, and what is remembered."""

    key: str
    kind: Kind
    wave: int
    name: str
    entry: InventoryEntry | None
    observed: Observed | None
    part: Part | None = None
    # Set on the slot that stands for a Pending, and on each slot that it keeps.
    pending: Pending | None = None
    # Crossplane has no reference to the object, so it must be emitted before it can be dropped.
    unlinked: bool = False
    # What has this part's name, if the part is not observed.
    found: Observed | None = None
    standing: Standing | None = None

    @property
    def wanted(self) -> bool:
        """Whether the claim still calls for it."""
        return bool(self.part or self.pending)

    @property
    def is_data(self) -> bool:
        """Whether it holds or guards data."""
        return self.kind.lifecycle is Lifecycle.DATA

    @property
    def cloud_name(self) -> str:
        """Its name in the cloud, if it has one."""
        if self.part:
            return self.part.cloud_name
        return (self.entry.cloud_name or "") if self.entry else ""

    @property
    def completed(self) -> bool:
        """Whether it was to run once, and has."""
        if self.kind.form is not Form.RUN_ONCE or not self.part:
            return False
        if self.entry and self.entry.state == COMPLETED:
            return True
        return bool(self.observed and self.observed.has("Complete"))

    def is_under(self, prefixes: tuple[str, ...]) -> bool:
        """Say whether its key, or an entry that it serves, has one of these prefixes."""
        serves = text(self.observed.annotations.get(names.SERVES)).split() if self.observed else []
        return any(key.startswith(prefixes) for key in (self.key, *serves))


def kind_of(observed: Observed, kinds: Kinds) -> Kind:
    """Return an object's kind. One that this release does not know is taken at its label's word."""
    if kind := kinds.get(observed.type):
        return kind
    label = observed.read("metadata", "labels", names.LABEL_LIFECYCLE)
    lifecycle = next((each for each in Lifecycle if each == label), Lifecycle.DATA)
    return Kind(
        *observed.type, lifecycle, Form.MANAGED if observed.filled("spec", "forProvider") else Form.PLAIN
    )


def join(
    blueprint: Blueprint, scope: Scope[Any], request: Request, live: Live, fetcher: Fetcher
) -> list[Slot]:
    """Return the slots in wave order, having looked up every part that is not observed."""
    waves = [wave for wave in blueprint.waves if wave]
    slots = {item.key: _wanted(item, number, scope) for number, wave in enumerate(waves, 1) for item in wave}
    if clash := sorted(slots.keys() & set(request.taken)):
        raise HoldError(
            Reason.INVALID_ENVIRONMENT,
            f'an earlier pipeline step composes a resource named "{clash[0]}", which Holdfast needs',
        )
    keepers = [slot.pending for slot in slots.values() if slot.pending and slot.pending.keeps]
    for key in sorted((live.parts.keys() | scope.memory.inventory.keys()) - slots.keys()):
        if slot := _left_over(key, scope, live, keepers):
            slots[key] = slot

    for slot in slots.values():
        if not slot.observed and slot.name and not slot.completed:
            slot.found = fetcher.ask_part(slot.key, slot.kind.type, slot.name)
            slot.standing = standing(slot.found, request.claim) if slot.found else None
    fetcher.wait()
    return sorted(filter(_matters, slots.values()), key=lambda slot: slot.wave)


def _wanted(item: Part | Pending, wave: int, scope: Scope[Any]) -> Slot:
    observed = scope.observed.get(item.key)
    entry = scope.memory.inventory.get(item.key)
    if isinstance(item, Pending):
        name = observed.name if observed else item.name
        if item.kind.lifecycle is not Lifecycle.STATELESS:
            name = name or scope.object_name(item)
        return Slot(item.key, item.kind, wave, name, entry, observed, pending=item)
    if isinstance(scope.claim, StorageClaim) and scope.claim.spec.import_name:
        item = _without_create_only(item)
    return Slot(item.key, item.kind, wave, scope.object_name(item), entry, observed, part=item)


def _without_create_only(part: Part) -> Part:
    """An imported store was created otherwise, and one differing field would block all its updates."""
    fields = part.fields
    for path in part.kind.immutable:
        fields = drop(fields, path)
    expect = {path: value for path, value in part.expect.items() if path not in part.kind.immutable}
    return replace(part, fields=fields, expect=expect)


def _left_over(key: str, scope: Scope[Any], live: Live, keepers: Iterable[Pending]) -> Slot | None:
    observed, entry = live.parts.get(key), scope.memory.inventory.get(key)
    wave = entry.wave if entry else 0
    if observed:
        kind = kind_of(observed, scope.kinds)
        slot = Slot(key, kind, wave, observed.name, entry, observed, unlinked=key in live.unlinked)
        slot.pending = next((pending for pending in keepers if slot.is_under(pending.keeps)), None)
        return slot
    if entry and entry.name and entry.state != COMPLETED and (entry.api_version, entry.kind) in scope.kinds:
        return Slot(key, scope.kinds[entry.api_version, entry.kind], wave, entry.name, entry, None)
    return None


def _matters(slot: Slot) -> bool:
    """An unwanted part is forgotten once it is gone, or if its name now belongs to somebody else."""
    return slot.wanted or bool(slot.observed) or slot.standing in (Standing.LEAVING, Standing.RESTORED)
