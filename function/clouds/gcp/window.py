"""Changes that wait for the maintenance window. Cloud SQL makes every edit at once, so Holdfast waits."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, get_args

from function.api.cloud import MaintenanceWindow, Weekday
from function.engine.blueprint import Part
from function.engine.expect import VersionAtLeast, satisfied, version_passed
from function.engine.paths import dig, drop, put
from function.engine.scope import Scope


def day_number(window: MaintenanceWindow) -> int:
    """Return the day as Cloud SQL counts it, from Monday as 1."""
    return get_args(Weekday).index(window.day) + 1


def held_back(part: Part, paths: Iterable[str], window: MaintenanceWindow, scope: Scope[Any]) -> Part:
    """Outside the window, keep these fields as they are. The clock counts only while one would change."""
    waiting = [path for path in paths if _would_change(part, path, scope)]
    if not waiting or _is_open(window, scope.now):
        return part
    fields = part.fields
    for path in waiting:
        value = _present_value(part, path, scope)
        fields = drop(fields, path) if value is None else put(fields, path, value)
    return replace(part, fields=fields, deferred=tuple(waiting))


def _would_change(part: Part, path: str, scope: Scope[Any]) -> bool:
    if not scope.shown(part.key, "databaseVersion"):
        return False  # There is no instance to disturb yet.
    if satisfied(part.expect[path], scope.shown(part.key, path)):
        return False
    # A change that began inside the window is seen through. Taking it back would restart the instance again.
    return not satisfied(dig(part.fields, path), scope.in_force(part.key, path))


def _present_value(part: Part, path: str, scope: Scope[Any]) -> Any:
    value, shown = scope.in_force(part.key, path), scope.shown(part.key, path)
    upgraded = isinstance(part.expect[path], VersionAtLeast) and version_passed(value, shown)
    return shown if upgraded else value


def _is_open(window: MaintenanceWindow, now: float) -> bool:
    moment = datetime.fromtimestamp(now, UTC)
    return (moment.isoweekday(), moment.hour) == (day_number(window), window.hour)
