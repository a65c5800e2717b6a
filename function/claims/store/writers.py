"""Which of the clusters that hold one store may write to it.

A claim that starts to write tags its data parts with the next turn, and one that sees a later turn than its
own only observes. Every data part has the tag, since two clusters could fight over an early wave for ever.
"""

from collections.abc import Sequence

from function.api import names
from function.api.claims import StorageClaim
from function.api.environment import Environment
from function.claims import naming
from function.claims.call.memory import Memory
from function.objects.digest import digest
from function.objects.notes import Turn
from function.objects.observed import Observed
from function.objects.paths import mapping, text
from function.resources.types import ResourceType

Stores = Sequence[tuple[ResourceType, Observed]]
# A displaced claim has this turn number until somebody sets `management: Observe`.
NO_TURN = 0


def told_to_observe(management: object, import_name: object, environment: Environment | None) -> bool:
    """Say whether a claim with these fields, or its environment, asks for `management: Observe`."""
    if environment and environment.management == "Observe":
        return True
    return management == "Observe" if management else bool(import_name)


def own_turn(claim: StorageClaim, environment: Environment, stores: Stores, memory: Memory) -> Turn | None:
    """Keep our turn, or take the next. A displaced claim takes none, so two clusters never alternate."""
    if told_to_observe(claim.spec.management, claim.spec.import_name, environment):
        return None
    # The claim's UID tells apart two clusters that have the same name.
    cluster = naming.tag_value(environment.cluster or "unnamed")[:56]
    writer, latest = f"{cluster}-{digest(claim.metadata.uid, 6)}", _latest(stores)
    if _was_displaced(stores, memory):
        return Turn(number=NO_TURN, writer=writer)
    known = [latest, *(store.notes.turn for _, store in stores)]
    ours = [turn for turn in known if turn and turn.writer == writer]
    return max(ours, key=_order) if ours else Turn(number=latest.number + 1 if latest else 1, writer=writer)


def displaced_by(stores: Stores, turn: Turn | None) -> Turn | None:
    """Return the later turn that another cluster has taken."""
    latest = _latest(stores)
    return latest if turn and latest and _order(latest) > _order(turn) else None


def has_written(stores: Stores, turn: Turn | None) -> bool:
    """Say whether we write to any of these, or made it."""
    return any(store.written for _, store in stores) or _latest(stores) == turn


def turn_tag(turn: Turn | None) -> dict[str, str]:
    """Each turn has a tag key of its own, because `atProvider` keeps a key that our provider has removed."""
    return {f"{names.TAG_WRITER}{turn.number}": turn.writer} if turn else {}


def displacement(rival: Turn) -> str:
    """Tell a displaced claim's owner what has happened."""
    cluster = rival.writer[:63].rpartition("-")[0]
    return (
        f'Cluster "{cluster}" has taken over writing to the store, so this claim only observes it. '
        "To take it back, set management: Observe, and then Full again"
    )


def _was_displaced(stores: Stores, memory: Memory) -> bool:
    """A backup restores the notes but not the status, and deleting the store's object does the opposite."""
    return memory.displaced or any(store.notes.displaced_by for _, store in stores)


def _latest(stores: Stores) -> Turn | None:
    shown = [
        Turn(number=int(number), writer=text(writer))
        for type_, store in stores
        if type_.tags
        for key, writer in mapping(store.shown(type_.tags.shown)).items()
        if key.startswith(names.TAG_WRITER) and (number := key.removeprefix(names.TAG_WRITER)).isdecimal()
    ]
    noted = filter(None, (store.notes.displaced_by for _, store in stores))
    return max([*shown, *noted], key=_order, default=None)


def _order(turn: Turn) -> tuple[int, str]:
    return turn.number, turn.writer
