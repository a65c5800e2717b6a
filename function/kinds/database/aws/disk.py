"""An RDS instance's disk: its size, how far it may grow, and its speed."""

import re
from dataclasses import replace
from typing import Any

from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.claims.context import Context
from function.clouds.common.sections import is_new_choice
from function.kinds.database.claim import DatabaseSpec
from function.objects.paths import number
from function.rules.expect import IfShown
from function.rules.part import Part

_MIN_GB, _MAX_GB = 20, 65536
# From this size gp3 is striped, and RDS refuses the smaller disk's speed, which the provider would resend.
_STRIPED_GB = 400
# The least and the most of each.
_STRIPED_SPEED = {"iops": (12000, 64000), "storageThroughput": (500, 4000)}
_IOPS_PER_MB = 4


def disk(spec: DatabaseSpec, instance_class: str, context: Context[Any]) -> dict[str, int]:
    """Return the disk's size and ceiling. RDS refuses a new ceiling that is not a tenth above the disk."""
    asked, shown = max(spec.storage_gb, _MIN_GB), number(context.shown("database", "allocatedStorage"))
    most = _largest(instance_class, spec.engine)
    if asked > max(most, shown) and not context.observing:
        raise HoldError.of_field(
            Reason.INVALID_CLAIM,
            "spec.storageGB",
            f"{instance_class} takes at most {most}. Use a larger size",
        )
    if shown > most and is_new_choice(context, "database", "instanceClass", instance_class):
        raise HoldError.of_field(
            Reason.INVALID_CLAIM,
            "spec.size",
            f"{instance_class} takes at most {most} GB; the disk has {shown}. Use a larger size",
        )
    # A new class may have to wait for the maintenance window.
    most = min(most, _largest(context.shown("database", "instanceClass"), spec.engine))
    size, in_force = max(asked, shown), number(context.shown("database", "maxAllocatedStorage"))
    ceiling = max(5 * asked, in_force)
    ceiling = min(2 * size if size > 0.8 * ceiling else ceiling, most)
    if ceiling < 1.1 * size:
        ceiling = in_force if size <= in_force <= most else 0
    # Without a ceiling the provider would try to shrink a disk that has grown.
    return {"allocatedStorage": asked if ceiling > asked else size, "maxAllocatedStorage": ceiling}


def with_speed(part: Part, context: Context[Any]) -> Part:
    """Give the disk a speed that RDS accepts: none below the striped size, and from there the least or more.

    A speed that it has is left out, so that the provider keeps it, and does not undo a console edit.
    """
    fields = {name: value for name, value in part.fields.items() if name not in _STRIPED_SPEED}
    expect = {name: value for name, value in part.expect.items() if name not in _STRIPED_SPEED}
    if _size(part, context) < _STRIPED_GB:
        return replace(part, fields=fields, expect=expect)
    shown = {name: number(context.shown("database", name)) for name in _STRIPED_SPEED}
    speed = {
        name: max(least, number(part.fields.get(name)) or min(shown[name], most))
        for name, (least, most) in _STRIPED_SPEED.items()
    }
    speed["iops"] = max(speed["iops"], _IOPS_PER_MB * speed["storageThroughput"])
    for name, value in speed.items():
        if name in part.fields or value != shown[name]:
            fields[name], expect[name] = value, IfShown(value) if name in part.fields else value
    return replace(part, fields=fields, expect=expect)


def warnings(part: Part, context: Context[Any]) -> list[str]:
    """Warn of a disk that can hardly grow any more."""
    size = _size(part, context)
    if part.fields["maxAllocatedStorage"] >= 1.1 * size:
        return []
    return [f"The disk has {size} GB, near the most that its machine type takes, and will stop growing"]


def _size(part: Part, context: Context[Any]) -> int:
    return max(number(part.fields["allocatedStorage"]), number(context.shown("database", "allocatedStorage")))


def _largest(instance_class: object, engine: str) -> int:
    burstable = re.fullmatch(r"db\.t(?:3|4g)\.(\w+)", str(instance_class))
    limits = {"micro": 6144, "small": 16384, "medium": 32768 if engine == "postgres" else 16384}
    return limits.get(burstable[1], _MAX_GB) if burstable else _MAX_GB
