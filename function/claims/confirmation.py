"""The annotation with which a person confirms an irreversible change."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from function.api.claims import Claim
from function.api.reasons import Reason
from function.objects.digest import digest
from function.resources.irreversible import TAKEOVER, UPGRADE, Change

# These give an annotation that has been used up a new value.
_SUFFIXES = ("", "-again", *(f"-again-{count}" for count in range(2, 20)))


@dataclass(frozen=True)
class Confirmation:
    """The annotation that some changes need."""

    annotation: str
    reason: Reason
    value: str
    consequence: str
    # A hash of the changes themselves, since one value can stand for several.
    digest: str

    def accepts(self, given: str | None) -> bool:
        """Say whether an annotation's value names these changes. It may still have been used up."""
        return any(given == self.value + suffix for suffix in _SUFFIXES)

    def line(self, is_used_up: Callable[[str], bool]) -> str:
        """Return the annotation to add, with the spelling after the last one that is used up."""
        used = [index for index, suffix in enumerate(_SUFFIXES) if is_used_up(self.value + suffix)]
        suffix = _SUFFIXES[(max(used, default=-1) + 1) % len(_SUFFIXES)]
        return f'{self.annotation}: "{self.value}{suffix}"'


def confirmations(found: Iterable[Change], claim: Claim) -> list[Confirmation]:
    """Return the annotations that these changes need, one for all that share it."""
    by_annotation: dict[str, list[Change]] = {}
    for way, new in found:
        by_annotation.setdefault(way.annotation, []).append((way, new))
    return [_confirmation(each, claim) for _, each in sorted(by_annotation.items())]


def _confirmation(found: list[Change], claim: Claim) -> Confirmation:
    way, level = min(found, key=operator.itemgetter(1))
    if way is UPGRADE:
        # As the claim spells it, since each cloud rounds it to a version of its own.
        level = getattr(claim.spec, "version", level)
    value = digest(level, 8) if way is TAKEOVER else str(level)
    consequence = ", and ".join(sorted(each.consequence.format(new) for each, new in found))
    mark = digest(sorted((each.id, str(new)) for each, new in found), 6)
    return Confirmation(way.annotation, way.reason, value, consequence, mark)
