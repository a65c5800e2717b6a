"""Which of the differences between an import and its claim would lower or remove something."""

from collections.abc import Iterable, Iterator
from typing import Any

from function.objects.observed import Observed
from function.resources.types import ResourceType
from function.rules.differences import Difference, differences, members, unmatched
from function.rules.expect import AtLeast, Present, SameJson, VersionAtLeast
from function.rules.part import Part


def losses(part: Part, observed: Observed, paths: Iterable[str]) -> Iterator[Difference]:
    """Yield the differences at these paths that would lower or remove something that the store has."""
    for path in paths:
        for difference in differences(path, part.expect[path], observed.shown(path)):
            if _is_loss(difference, part.type):
                yield difference


def _is_loss(difference: Difference, type_: ResourceType) -> bool:
    shown, wanted = difference.shown, difference.wanted
    if not shown:
        return False
    if rank := type_.ranks.get(difference.path):
        return not _at_least(rank(wanted), rank(shown))
    if isinstance(wanted, SameJson) or isinstance(shown, list):
        return bool(unmatched(members(wanted), members(shown))[0])
    if isinstance(shown, int | float) and isinstance(wanted, int | float):
        return wanted < shown
    # Any other value that is replaced counts, such as a network, unless it is only raised or is a tag.
    is_tag = type_.tags and difference.path.startswith(f"{type_.tags.shown}.")
    return not is_tag and not isinstance(wanted, AtLeast | VersionAtLeast | Present)


def _at_least(wanted: tuple[Any, ...] | None, shown: tuple[Any, ...] | None) -> bool:
    return (
        wanted is not None and shown is not None and all(w >= s for w, s in zip(wanted, shown, strict=True))
    )
