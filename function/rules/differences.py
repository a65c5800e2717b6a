"""Saying in a few words how the cloud falls short of what is asked."""

import json
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from function.objects.paths import mapping
from function.rules.expect import Check, IfShown, SameJson, satisfied

_BRIEF, _BRIEF_MEMBER = 120, 300


@dataclass(frozen=True)
class Difference:
    """One way in which the cloud falls short of what is asked."""

    path: str
    wanted: Any
    shown: Any

    def __str__(self) -> str:
        wanted, shown = self.wanted, self.shown
        plain = wanted.wanted if isinstance(wanted, Check) else wanted
        before, after = spelled(shown), spelled(plain)
        if max(len(before), len(after)) <= _BRIEF:
            return f"{self.path}: {before} -> {after}"
        if isinstance(wanted, list | SameJson):
            removed, added = unmatched(members(wanted), members(shown))
            gone = [spelled(_filled(each)) for each in removed]
            new = [spelled(getattr(each, "wanted", each)) for each in added]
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


def spelled(value: Any) -> str:
    """Return a value on one line. Keys are sorted, since a message that changes opens the circuit breaker."""
    if value is None or value in ("", [], {}):
        return "(none)"
    whole = (
        value
        if isinstance(value, str)
        else json.dumps(value, sort_keys=True, default=lambda check: check.wanted)
    )
    return " ".join(whole.split())


def _brief(value: str, limit: int) -> str:
    whole = spelled(value)
    return whole if len(whole) <= limit else whole[: limit - 3] + "..."


def _excerpt(whole: str, others: Iterable[str], limit: int = _BRIEF) -> str:
    """Shorten a value, keeping the place where it parts from the most similar of the `others`."""
    same = max((sum(takewhile(bool, map(operator.eq, whole, other))) for other in others), default=0)
    return _brief(whole, limit) if same < limit - 40 else f"...{_brief(whole[same - 20 :], limit)}"


def _filled(value: Any) -> Any:
    """Leave out the empty fields with which providers pad a block."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _filled(item))}
    return [kept for item in value if (kept := _filled(item))] if isinstance(value, list) else value
