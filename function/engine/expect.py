"""Comparing what was asked with what `atProvider` shows: the only sign that an update has finished.

A plain value must be equal. A mapping compares the asked keys only, since the provider fills in
defaults and never forgets a tag. A list must have the same members, in any order. None must be absent.
"""

import json
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from function.engine.paths import mapping

_BRIEF, _BRIEF_MEMBER = 120, 300


@dataclass(frozen=True)
class Check(ABC):
    """A comparison other than the plain ones."""

    wanted: Any

    @abstractmethod
    def holds(self, shown: Any) -> bool:
        """Say whether the cloud's value satisfies it."""

    def __str__(self) -> str:
        return _brief(self.wanted)


class AtLeast(Check):
    """A size: clouds grow disks by themselves."""

    def holds(self, shown: Any) -> bool:
        return isinstance(shown, int | float) and shown >= self.wanted


class VersionAtLeast(Check):
    """An engine version: clouds upgrade by themselves."""

    def holds(self, shown: Any) -> bool:
        return bool(version(shown)) and (*version(shown), 0, 0) >= version(self.wanted)


class SameJson(Check):
    """A policy document, which the cloud reorders and whose one-element lists it unwraps."""

    def holds(self, shown: Any) -> bool:
        if shown == self.wanted:
            return True
        try:
            return _meaning(json.loads(shown)) == _meaning(json.loads(self.wanted))
        except (TypeError, ValueError, RecursionError):
            return False


class Present(Check):
    """Something that only the cloud can fill in; `wanted` says what, in words."""

    def holds(self, shown: Any) -> bool:
        return bool(shown)

    def __str__(self) -> str:
        return str(self.wanted)


class IfShown(Check):
    """A field that Holdfast knows nothing about: the cloud may change its case, or never show it."""

    def holds(self, shown: Any) -> bool:
        return shown is None or satisfied(_folded(self.wanted), _folded(shown))


def version(value: object) -> tuple[int, ...]:
    """Return the numbers in a version: `16.8`, `POSTGRES_16` and `REDIS_7_2` alike."""
    return tuple(map(int, re.findall(r"[0-9]{1,9}", value))) if isinstance(value, str) else ()


def version_passed(wanted: str, shown: object) -> bool:
    """Say whether the cloud is ahead. Sending the older version would be refused as a downgrade."""
    return version(shown)[: len(version(wanted))] > version(wanted)


def rounded_up(lowest: str, offered: Iterable[str]) -> str | None:
    """Return the first of some versions, listed oldest first, that is new enough."""
    return next((each for each in offered if VersionAtLeast(lowest).holds(each)), None)


def satisfied(wanted: Any, shown: Any) -> bool:
    """Say whether `shown` has what was asked."""
    if isinstance(wanted, Check):
        return wanted.holds(shown)
    if isinstance(wanted, dict):
        shown = mapping(shown)
        return all(satisfied(value, shown.get(key)) for key, value in wanted.items())
    if isinstance(wanted, list):
        shown = shown if isinstance(shown, list) else []
        return len(shown) == len(wanted) and all(any(satisfied(w, s) for s in shown) for w in wanted)
    # Providers leave out some false, zero and empty values.
    return bool(wanted == shown or (not wanted and not shown))


@dataclass(frozen=True)
class Difference:
    """One way in which the cloud falls short of what is asked."""

    path: str
    wanted: Any
    shown: Any

    def __str__(self) -> str:
        wanted, shown = self.wanted, self.shown
        if isinstance(wanted, Present):
            return f"{self.path}: {_brief(shown)} -> {wanted}"
        plain = wanted.wanted if isinstance(wanted, Check) else wanted
        before, after = _spelled(shown), _spelled(plain)
        if max(len(before), len(after)) <= _BRIEF:
            return f"{self.path}: {before} -> {after}"
        if isinstance(wanted, list | SameJson):
            removed, added = unmatched(members(wanted), members(shown))
            gone = [_spelled(_filled(each)) for each in removed]
            new = [_spelled(getattr(each, "wanted", each)) for each in added]
            steps = [f"removes {_excerpt(each, new, _BRIEF_MEMBER)}" for each in gone]
            steps += [f"adds {_excerpt(each, gone, _BRIEF_MEMBER)}" for each in new]
            return f"{self.path}: {', '.join(steps) or 'is rewritten'}"
        return f"{self.path}: {_excerpt(before, [after])} -> {_excerpt(after, [before])}"


def differences(path: str, wanted: Any, shown: Any) -> Iterator[Difference]:
    """Yield each way in which `shown` falls short."""
    if satisfied(wanted, shown):
        return
    if isinstance(wanted, dict):
        for key in sorted(wanted):
            yield from differences(f"{path}.{key}", wanted[key], mapping(shown).get(key))
    else:
        yield Difference(path, wanted, shown)


def members(value: Any) -> list[Any]:
    """Return a list's members, or a policy document's statements. Those of a check are checks too."""
    if isinstance(value, SameJson):
        return [SameJson(each) for each in members(value.wanted)]
    if isinstance(value, IfShown):
        return members(value.wanted)
    if isinstance(value, str) and value:
        try:
            statements = json.loads(value)["Statement"]
        except (TypeError, ValueError, KeyError, RecursionError):
            return [value]
        listed = statements if isinstance(statements, list) else [statements]
        return [json.dumps(each, sort_keys=True) for each in listed]
    return value if isinstance(value, list) else []


def unmatched(wanted: list[Any], shown: list[Any]) -> tuple[list[Any], list[Any]]:
    """Return the shown members that are not wanted, and the wanted ones that are not shown."""
    removed = [each for each in shown if not any(satisfied(w, each) for w in wanted)]
    return removed, [each for each in wanted if not any(satisfied(each, s) for s in shown)]


def _spelled(value: Any) -> str:
    if value is None or value in ("", [], {}):
        return "(none)"
    spelled = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
    return " ".join(spelled.split())


def _brief(value: Any, limit: int = _BRIEF) -> str:
    spelled = _spelled(value)
    return spelled if len(spelled) <= limit else spelled[: limit - 3] + "..."


def _excerpt(spelled: str, others: Iterable[str], limit: int = _BRIEF) -> str:
    """Shorten a value, keeping the place where it parts from the most similar of the `others`."""
    same = max((sum(takewhile(bool, map(operator.eq, spelled, other))) for other in others), default=0)
    return _brief(spelled, limit) if same < limit - 40 else f"...{_brief(spelled[same - 20 :], limit)}"


def _filled(value: Any) -> Any:
    """Leave out the empty fields with which providers pad a block."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _filled(item))}
    return [kept for item in value if (kept := _filled(item))] if isinstance(value, list) else value


def _meaning(value: Any) -> frozenset[Any]:
    if isinstance(value, list):
        return frozenset().union(*map(_meaning, value))
    if isinstance(value, dict):
        return frozenset([frozenset((key, _meaning(item)) for key, item in value.items())])
    return frozenset([value if isinstance(value, str) else json.dumps(value)])


def _folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _folded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_folded(item) for item in value]
    return value.lower() if isinstance(value, str) else value
