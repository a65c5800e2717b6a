"""An RDS instance's disk: its size, how far it may grow, and its speed."""

import re
from dataclasses import replace
from typing import Any

from function.api.claims import DatabaseSpec
from function.api.reasons import Reason
from function.engine.blueprint import HoldError, Part
from function.engine.expect import AtLeast
from function.engine.scope import Scope

_MIN_GB, _MAX_GB = 20, 65536
# From this size gp3 is striped, and RDS refuses the smaller disk's speed, which the provider would resend.
_STRIPED_GB = 400
# The least and the most of each.
_STRIPED_SPEED = {"iops": (12000, 64000), "storageThroughput": (500, 4000)}


def disk(spec: DatabaseSpec, instance_class: str, scope: Scope[Any]) -> dict[str, int]:
    """Return the disk's size and ceiling. RDS refuses a new ceiling that is not a tenth above the disk."""
    asked, shown = max(spec.storage_gb, _MIN_GB), _number(scope.shown("database", "allocatedStorage"))
    most = _largest(instance_class, spec.engine)
    if asked > max(most, shown) and not scope.observing:
        raise HoldError(
            Reason.INVALID_CLAIM, f"spec.storageGB: {instance_class} takes at most {most}. Use a larger size"
        )
    # A new class may have to wait for the maintenance window.
    most = min(most, _largest(scope.shown("database", "instanceClass"), spec.engine))
    size, in_force = max(asked, shown), _number(scope.shown("database", "maxAllocatedStorage"))
    ceiling = max(5 * asked, in_force)
    ceiling = min(2 * size if size > 0.8 * ceiling else ceiling, most)
    if ceiling < 1.1 * size:
        ceiling = in_force if size <= in_force <= most else 0
    # Without a ceiling the provider would try to shrink a disk that has grown.
    return {"allocatedStorage": asked if ceiling > asked else size, "maxAllocatedStorage": ceiling}


def with_speed(part: Part, scope: Scope[Any]) -> Part:
    """Give a striped disk a speed that RDS accepts, unless its size has set one. It is never lowered."""
    if (
        max(part.fields["allocatedStorage"], _number(scope.shown("database", "allocatedStorage")))
        < _STRIPED_GB
    ):
        return part
    speed = {
        field: min(
            max(least, *(_number(read("database", field)) for read in (scope.shown, scope.in_force))), most
        )
        for field, (least, most) in _STRIPED_SPEED.items()
        if field not in part.fields
    }
    expect = {field: AtLeast(value) for field, value in speed.items()}
    return replace(part, fields={**part.fields, **speed}, expect={**part.expect, **expect})


def warnings(part: Part, scope: Scope[Any]) -> list[str]:
    """Warn of a disk that can hardly grow any more."""
    size = max(part.fields["allocatedStorage"], _number(scope.shown("database", "allocatedStorage")))
    if part.fields["maxAllocatedStorage"] >= 1.1 * size:
        return []
    return [f"The disk has {size} GB, near the most that its machine type takes, and will stop growing"]


def _largest(instance_class: object, engine: str) -> int:
    burstable = re.fullmatch(r"db\.t(?:3|4g)\.(\w+)", str(instance_class))
    limits = {"micro": 6144, "small": 16384, "medium": 32768 if engine == "postgres" else 16384}
    return limits.get(burstable[1], _MAX_GB) if burstable else _MAX_GB


def _number(value: object) -> int:
    return value if isinstance(value, int) else 0
