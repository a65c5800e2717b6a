"""Changes that wait for the maintenance window.

Holdfast does the waiting. Cloud SQL makes every edit at once, and the AWS provider cannot see that RDS has
queued one, so it would send it again all week.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import get_args

from function.api.cloud import MaintenanceWindow, Weekday
from function.objects.observed import Observed
from function.objects.paths import dig, drop, put
from function.resources.versions import version_passed
from function.rules.expect import VersionAtLeast, satisfied
from function.rules.part import Part

DAY = 24 * 60
WEEK = 7 * DAY
WEEKDAYS: tuple[str, ...] = get_args(Weekday)


@dataclass(frozen=True)
class Span:
    """A time of the week, in minutes from Monday at 00:00 UTC."""

    start: int
    length: int

    @classmethod
    def of(cls, window: MaintenanceWindow) -> "Span":
        """Return an environment's window."""
        return cls(WEEKDAYS.index(window.day) * DAY + window.hour * 60, 60)

    def includes(self, now: float) -> bool:
        """Say whether a moment lies within it. The epoch was a Thursday."""
        return (now // 60 + 3 * DAY - self.start) % WEEK < self.length


def changing(part: Part, paths: Mapping[str, str], instance: Observed) -> dict[str, str]:
    """Return the disruptive `paths` that are not yet as asked, each with the field that sets it."""
    return {
        path: field
        for path, field in paths.items()
        if path in part.expect and not satisfied(part.expect[path], instance.shown(path))
    }


def held_back(part: Part, due: Mapping[str, str], instance: Observed, *, sent_at_once: bool = True) -> Part:
    """Keep changes that are `due` from being sent, the window being closed.

    One that the provider is making already is seen through: taking it back would restart the instance again.
    """
    fields, waiting = part.fields, []
    for path, field in due.items():
        asked = instance.asked(field) if instance.written else None
        is_asked = instance.written and satisfied(dig(part.fields, field), asked)
        if is_asked and sent_at_once:
            continue
        shown = instance.shown(path)
        upgraded = isinstance(part.expect[path], VersionAtLeast) and version_passed(asked or "", shown)
        value = shown if is_asked or not instance.written or (asked and upgraded) else asked
        fields = drop(fields, field) if value is None else put(fields, field, value)
        waiting.append(path)
    return replace(part, fields=fields, eventual=part.fields, deferred=tuple(waiting))
