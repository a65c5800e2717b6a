"""What a store says of itself: who made it and from what, and which cluster may write to it.

A status dies with its claim, so these facts are tags in the cloud. The store's object has a copy in its
notes, which is ahead of the tags while an update is on its way, and has those for which there was no room.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from function.api import names
from function.api.claims import Claim, DatabaseClaim, StorageClaim
from function.api.environment import Environment
from function.api.reasons import Reason
from function.api.status import Origin
from function.engine import naming
from function.engine.blueprint import HoldError, Kind
from function.engine.notes import Turn
from function.engine.observed import Observed
from function.engine.paths import mapping, text


@dataclass(frozen=True)
class Record:
    """The record of a claim's store. Until that is known to be ours, it is what a new store would get."""

    ours: bool = False
    facts: Mapping[str, str] = field(default_factory=dict)
    origin: Origin | None = None
    # The claim's Secret has existed, so the store may hold data.
    handed_out: bool = False
    # This cluster's turn as the writer. A claim that is told to observe has none.
    turn: Turn | None = None
    displaced_by: Turn | None = None

    @property
    def is_new(self) -> bool:
        """Whether this very claim made the store, and no application has been told of it yet."""
        return self.origin in ("Created", "Restored") and not self.handed_out

    def tags(self) -> dict[str, str]:
        """Return the record as tags, those that matter most first."""
        turn = {f"{names.TAG_WRITER}{self.turn.number}": self.turn.writer} if self.turn else {}
        return {**turn, **self.facts}


def new_record(claim: StorageClaim, environment: Environment) -> Record:
    """Return the record that goes with the call that creates a store. Adopting one sends no tags."""
    facts = {**_source(claim), names.TAG_CREATED_BY: _mark(claim)}
    return Record(facts=facts, turn=Turn(number=1, writer=_writer(claim, environment)))


def read_record(
    claim: StorageClaim, environment: Environment, kind: Kind, store: Observed, *, handed_out: bool
) -> Record:
    """Read the record of a store that is ours."""
    shown = {k: text(v) for k, v in _shown_tags(kind, store).items() if k.startswith(names.RECORD_TAGS)}
    # While we only observe, another cluster may be writing the tags.
    facts = shown | store.notes.facts if store.written else store.notes.facts | shown
    made = facts.get(names.TAG_CREATED_BY) == _mark(claim)
    origin: Origin = "Imported" if claim.spec.import_name else "Adopted"
    if made and not claim.spec.import_name:
        origin = "Restored" if _source(claim) else "Created"
    turn = None if told_to_observe(claim, environment) else _turn(kind, store, _writer(claim, environment))
    if not facts.keys() & {names.TAG_CREATED_BY, names.TAG_RESTORED_FROM}:
        # The store is older than its record, and is taken at the claim's word.
        facts |= _source(claim)
    return Record(True, facts, origin, handed_out, turn, displaced_by(kind, store, turn))


def check_origin(claim: Claim, record: Record) -> None:
    """Hold a claim that asks for a restore and has found a store with other data."""
    for tag, wanted in _source(claim).items():
        if (actual := record.facts.get(tag)) != wanted:
            history = f"was restored from {actual} (its tag {tag})" if actual else "was not made by a restore"
            raise HoldError(
                Reason.OTHER_ORIGIN,
                f"the store of this name exists already, and {history}. To restore anew, use another claim "
                "name or storageName. To use it as it is, create the claim again without restoreFrom",
            )


def told_to_observe(claim: StorageClaim, environment: Environment) -> bool:
    """Say whether the claim or its environment asks for `management: Observe`."""
    management = claim.spec.management or ("Observe" if claim.spec.import_name else "Full")
    return "Observe" in (management, environment.management)


def displaced_by(kind: Kind, store: Observed, turn: Turn | None) -> Turn | None:
    """Return the later turn that another cluster has taken."""
    latest = _latest(kind, store)
    return latest if turn and latest and _order(latest) > _order(turn) else None


def displacement(rival: Turn) -> str:
    """Tell a displaced claim's owner what has happened."""
    cluster = rival.writer[:63].rpartition("-")[0]
    return (
        f'Cluster "{cluster}" has taken over writing to the store, so this claim only observes it. '
        "To take it back, set management: Observe, and then Full again"
    )


def _turn(kind: Kind, store: Observed, writer: str) -> Turn:
    """Keep our turn, or take the next. Only a claim that starts to write takes one, so two never fight."""
    latest, noted = _latest(kind, store), store.notes.turn
    ours = [turn for turn in (latest, noted) if turn and turn.writer == writer]
    return max(ours, key=_order) if ours else Turn(number=latest.number + 1 if latest else 1, writer=writer)


def _latest(kind: Kind, store: Observed) -> Turn | None:
    """Each turn has a tag key of its own, because `atProvider` keeps a key that our provider has removed."""
    turns = [
        Turn(number=int(number), writer=text(writer))
        for key, writer in _shown_tags(kind, store).items()
        if key.startswith(names.TAG_WRITER) and (number := key.removeprefix(names.TAG_WRITER)).isdecimal()
    ]
    return max(filter(None, [*turns, store.notes.displaced_by]), key=_order, default=None)


def _order(turn: Turn) -> tuple[int, str]:
    return turn.number, turn.writer


def _shown_tags(kind: Kind, store: Observed) -> dict[str, Any]:
    return mapping(store.shown(kind.tags.shown)) if kind.tags else {}


def _mark(claim: Claim) -> str:
    return naming.digest(claim.metadata.uid, 12)


def _writer(claim: Claim, environment: Environment) -> str:
    """Two clusters can have one name, but never one claim."""
    return f"{naming.tag_value(environment.cluster or 'unnamed')[:56]}-{_mark(claim)[:6]}"


def _source(claim: Claim) -> dict[str, str]:
    if not isinstance(claim, DatabaseClaim) or not (restore := claim.spec.restore_from):
        return {}
    return {
        names.TAG_RESTORED_FROM: naming.tag_value(
            f"{restore.storage_name} {restore.time or restore.snapshot}"
        )
    }
