"""The table of changes that cannot be taken back. The function and `plan --from` both read it."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from function.api import names
from function.api.claims import BucketSpec, CacheSpec, Claim, DatabaseSpec
from function.api.reasons import Reason
from function.engine import naming
from function.engine.expect import version


@dataclass(frozen=True, eq=False)
class Irreversible:
    """One way in which an edit can cost data that exists."""

    # Stores' records hash it, so it must not change.
    id: str
    annotation: str
    reason: Reason
    # With `{}` for the new level.
    consequence: str
    # Whether going from one level to another is this change. The first is None if the store has none.
    happens: Callable[[Any, Any], bool]


def _new_or_shorter(old: int | None, new: int) -> bool:
    return old is None or new < old


EXPIRY = Irreversible(
    "expiry",
    names.CONFIRM_EXPIRY,
    Reason.EXPIRY_NOT_CONFIRMED,
    "a new or shorter expiry deletes the objects that are already older than {} days",
    _new_or_shorter,
)
OLD_VERSIONS = Irreversible(
    "old-versions",
    names.CONFIRM_EXPIRY,
    Reason.EXPIRY_NOT_CONFIRMED,
    "a new or shorter expiry deletes the old versions that are already older than {} days",
    _new_or_shorter,
)
BACKUPS = Irreversible(
    "backups",
    names.CONFIRM_EXPIRY,
    Reason.EXPIRY_NOT_CONFIRMED,
    "a retention of {} days deletes the backups that are already older than that",
    lambda old, new: old is not None and new < old,
)
UPGRADE = Irreversible(
    "upgrade",
    names.CONFIRM_UPGRADE,
    Reason.UPGRADE_NOT_CONFIRMED,
    "the upgrade to major version {} restarts the store and cannot be undone",
    lambda old, new: old is not None and version(new) > version(old),
)
# Its level is the list of what an import would lose.
TAKEOVER = Irreversible(
    "takeover",
    names.CONFIRM_TAKEOVER,
    Reason.TAKEOVER_NOT_CONFIRMED,
    "management: Full would lower or remove what the store has: {}",
    operator.ne,
)

ANNOTATIONS = (names.CONFIRM_EXPIRY, names.CONFIRM_TAKEOVER, names.CONFIRM_UPGRADE)

# How far a store or a claim has gone in each of those ways.
Levels = Mapping[Irreversible, Any]
Change = tuple[Irreversible, Any]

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


def levels(found: Mapping[Irreversible, Any]) -> Levels:
    """Leave out the levels that a store does not have."""
    return {row: level for row, level in found.items() if level != "" and isinstance(level, int | str)}


def shortest(expiries: Iterable[tuple[Irreversible, Any]]) -> Levels:
    """Return the levels of a bucket's rules. Where two expire the same thing, the shorter one acts."""
    known = [(row, days) for row, days in expiries if isinstance(days, int) and days > 0]
    return dict(sorted(known, key=lambda each: -each[1]))


def database_major(spelled: object) -> str:
    """Return a database's major version. Below 10, as MySQL's are, that takes two numbers."""
    numbers = version(spelled)
    return ".".join(map(str, numbers[:1] if not numbers or numbers[0] >= 10 else (*numbers, 0)[:2]))


def cache_major(spelled: object) -> str:
    """Return a cache's major version."""
    return "".join(map(str, version(spelled)[:1]))


def claimed(claim: Claim) -> Levels:
    """Return the levels that a claim's spec asks for."""
    match spec := claim.spec:
        case BucketSpec():
            return levels({EXPIRY: spec.expire_after_days, OLD_VERSIONS: spec.expire_old_versions_after_days})
        case DatabaseSpec():
            return levels({BACKUPS: spec.backup_retention_days, UPGRADE: database_major(spec.version)})
        case CacheSpec():
            return levels({UPGRADE: cache_major(spec.version)})
        case _:
            return {}


def changes(wanted: Levels, *in_force: Levels) -> Iterator[Change]:
    """Yield what goes further than every account of the store's present levels."""
    for row, new in wanted.items():
        known = [each[row] for each in in_force if row in each]
        if all(row.happens(old, new) for old in known or [None]):
            yield row, new


def confirmations(found: Iterable[Change], claim: Claim) -> list[Confirmation]:
    """Return the annotations that these changes need, one for all that share it."""
    by_annotation: dict[str, list[Change]] = {}
    for row, new in found:
        by_annotation.setdefault(row.annotation, []).append((row, new))
    return [_confirmation(each, claim) for _, each in sorted(by_annotation.items())]


def _confirmation(found: list[Change], claim: Claim) -> Confirmation:
    row, level = min(found, key=operator.itemgetter(1))
    if row is UPGRADE:
        # As the claim spells it, since each cloud rounds it to a version of its own.
        level = getattr(claim.spec, "version", level)
    value = naming.digest(level, 8) if row is TAKEOVER else str(level)
    consequence = ", and ".join(sorted(each.consequence.format(new) for each, new in found))
    digest = naming.digest(sorted((each.id, str(new)) for each, new in found), 6)
    return Confirmation(row.annotation, row.reason, value, consequence, digest)
