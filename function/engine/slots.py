"""The join: one slot for each key, with all that is known about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from function.api import names
from function.api.reasons import Reason
from function.api.status import InventoryEntry
from function.engine import naming
from function.engine.blueprint import Blueprint, Form, HoldError, Kind, Lifecycle, Part, Pending
from function.engine.memory import COMPLETED, Memory
from function.engine.observed import Observed
from function.engine.ownership import Ownership, is_somebody_elses
from function.engine.paths import drop, mappings, text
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
    # For a store: it has been there before, and the cloud shows that it is somebody else's.
    existed: bool = False
    foreign: bool = False
    # Set by `consent.revoke`: it must go now, and since when the environment has stopped offering it.
    revoked: bool = False
    withdrawn_since: str | None = None

    @property
    def wanted(self) -> bool:
        """Whether the claim still calls for it."""
        return bool(self.part or self.pending)

    @property
    def is_data(self) -> bool:
        """Whether it holds or guards data."""
        return self.kind.lifecycle is Lifecycle.DATA

    @property
    def stateless(self) -> bool:
        """Whether it is deleted with the claim."""
        return self.kind.lifecycle is Lifecycle.STATELESS

    @property
    def obsolete(self) -> bool:
        """Whether it is a grant to a role or account that has since been deleted and made again.

        The provider would notice only at its next poll, so the grant is deleted and made again too.
        """
        holder = self.part.notes.get("holder") if self.part else None
        return bool(holder and self.observed and self.observed.notes.holder not in ("", holder))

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

    @property
    def keys(self) -> list[str]:
        """Its key, and those of the entries that it serves."""
        return [self.key, *(self.observed.serves if self.observed else ())]

    def is_under(self, prefixes: tuple[str, ...]) -> bool:
        """Say whether its key, or an entry that it serves, has one of these prefixes."""
        return any(key.startswith(prefixes) for key in self.keys)

    def refers(self, end: str, target: "Slot") -> bool:
        """Say whether this is a Usage with `target` as its `of` or its `by`."""
        existing = self.observed or self.found
        if self.kind.form is not Form.USAGE or not existing:
            return False
        referred = (existing.read("spec", end, "kind"), existing.read("spec", end, "resourceRef", "name"))
        return referred == (target.kind.kind, target.name)


def kind_of(observed: Observed, kinds: Kinds) -> Kind:
    """Return an object's kind. One that this release does not know is taken at its label's word."""
    label = observed.read("metadata", "labels", names.LABEL_LIFECYCLE)
    if kind := kinds.get(observed.type):
        return kind.as_probe() if label == Lifecycle.PROBE else kind
    lifecycle = next((each for each in Lifecycle if each == label), Lifecycle.DATA)
    return Kind(
        *observed.type, lifecycle, Form.MANAGED if observed.filled("spec", "forProvider") else Form.PLAIN
    )


def join(blueprint: Blueprint, scope: Scope[Any], request: Request, live: Live) -> list[Slot]:
    """Return the slots in wave order, having looked up every part that is not observed."""
    waves = [wave for wave in blueprint.waves if wave]
    slots = {
        item.key: _wanted(item, number, scope, live) for number, wave in enumerate(waves, 1) for item in wave
    }
    if clash := sorted(slots.keys() & set(request.taken)):
        raise HoldError(
            Reason.INVALID_ENVIRONMENT,
            f'an earlier pipeline step composes a resource named "{clash[0]}", which Holdfast needs',
        )
    keepers = [slot.pending for slot in slots.values() if slot.pending and slot.pending.keeps]
    for slot in _left_over(slots.keys(), live, scope.memory, scope.kinds):
        slot.pending = next((each for each in keepers if slot.observed and slot.is_under(each.keeps)), None)
        slots[slot.key] = slot

    _look_up(slots.values(), request.claim, scope.fetcher)
    slots |= {slot.key: slot for slot in _left_behind(blueprint.sweep, slots, request.claim, scope)}
    scope.fetcher.wait()
    for slot in slots.values():
        if slot.part and slot.part.needs in slots and slots[slot.part.needs].standing is Standing.TAKEN:
            slot.part = slot.part.otherwise
        if slot.is_data and slot.wanted:
            slot.existed = _existed(slot, blueprint.binding, request.claim, scope.memory)
            # The tags of a store that has existed cannot merely be late.
            slot.foreign |= slot.existed and scope.ownership(slot.key, slot.kind) is Ownership.UNTAGGED
    return sorted(filter(_matters, slots.values()), key=lambda slot: slot.wave)


def held(claim: Observed, live: Live, memory: Memory, kinds: Kinds, fetcher: Fetcher) -> list[Slot]:
    """Return the slots of a claim that has no blueprint: each live part is wanted as it is."""
    slots = list(_left_over((), live, memory, kinds))
    _look_up(slots, claim, fetcher)
    for slot in slots:
        slot.pending = Pending(slot.key, slot.kind, "") if slot.observed else None
    return list(filter(_matters, slots))


def referenced(claim: Observed) -> set[str]:
    """Return the names of the objects that Crossplane has composed for a claim."""
    return {text(each.get("name")) for each in mappings(claim.read("spec", "crossplane", "resourceRefs"))}


def _wanted(item: Part | Pending, wave: int, scope: Scope[Any], live: Live) -> Slot:
    observed = scope.observed.get(item.key)
    slot = Slot(item.key, item.kind, wave, "", scope.memory.inventory.get(item.key), observed)
    slot.unlinked = item.key in live.unlinked
    slot.foreign = observed is not None and is_somebody_elses(item.kind, observed)
    if isinstance(item, Part):
        slot.part, slot.name = _without_create_only(item) if scope.imported else item, scope.object_name(item)
    else:
        slot.pending, slot.name = item, observed.name if observed else item.name
        if slot.kind.lifecycle in (Lifecycle.DATA, Lifecycle.SETTING):
            slot.name = slot.name or scope.object_name(item)
    return slot


def _without_create_only(part: Part) -> Part:
    """An imported store was created otherwise, and one differing field would block all its updates."""
    fields = part.fields
    for path in part.kind.immutable:
        fields = drop(fields, path)
    expect = {path: value for path, value in part.expect.items() if path not in part.kind.immutable}
    return replace(part, fields=fields, expect=expect)


def _left_over(wanted: Iterable[str], live: Live, memory: Memory, kinds: Kinds) -> Iterator[Slot]:
    for key in sorted((live.parts.keys() | memory.inventory.keys()).difference(wanted)):
        observed, entry = live.parts.get(key), memory.inventory.get(key)
        wave = entry.wave if entry else 0
        if observed:
            kind = kind_of(observed, kinds)
            slot = Slot(key, kind, wave, observed.name, entry, observed, unlinked=key in live.unlinked)
            slot.foreign = is_somebody_elses(kind, observed)
            yield slot
        elif entry and entry.name and entry.state != COMPLETED and (entry.api_version, entry.kind) in kinds:
            yield Slot(key, kinds[entry.api_version, entry.kind], wave, entry.name, entry, None)


def _look_up(slots: Iterable[Slot], claim: Observed, fetcher: Fetcher) -> None:
    for slot in slots:
        if not slot.observed and slot.name and not slot.completed:
            slot.found = fetcher.ask_part(slot.key, slot.kind.type, slot.name)
            slot.standing = standing(slot.found, claim) if slot.found else None


def _left_behind(
    kinds: Sequence[Kind], slots: dict[str, Slot], claim: Observed, scope: Scope[Any]
) -> Iterator[Slot]:
    """Yield parts that have the claim's label but no owner: an orphaning deletion or a restore left them."""
    label = (names.LABEL_CLAIM, naming.claim_label(scope.claim.kind, scope.claim.name))
    known = {(slot.kind.type, slot.name) for slot in slots.values()}
    for kind in kinds:
        for found in scope.fetcher.ask_labelled(kind.type, claim.namespace, label):
            if (kind.type, found.name) not in known and standing(found, claim) is Standing.RESTORED:
                key = f"left-behind/{kind.kind}/{found.name}"
                yield Slot(key, kind, 0, found.name, None, None, found=found, standing=Standing.RESTORED)


def _existed(slot: Slot, binding: str, claim: Observed, memory: Memory) -> bool:
    """Say whether a store has been there before. A backup tool restores objects without their status."""
    if slot.entry and (slot.entry.owned or slot.entry.existed):
        return True
    if (existing := slot.observed or slot.found) and slot.standing in (None, Standing.RESTORED):
        return existing.notes.existed or existing.written
    # Claim authors can write these references, so they may stop a creation but never prove ownership.
    return not memory.inventory and {slot.name, binding} <= referenced(claim)


def _matters(slot: Slot) -> bool:
    """An unwanted part is forgotten once it is gone, or if its name now belongs to somebody else."""
    return slot.wanted or bool(slot.observed) or slot.standing in (Standing.LEAVING, Standing.RESTORED)
