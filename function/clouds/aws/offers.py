"""What RDS and ElastiCache have on offer. Tests hold these tables against cfn-lint's.

A version newer than any listed here is sent as it is, for the cloud to judge.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from function.api.aws import Aws
from function.api.cloud import InstanceSize
from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.claims.context import Context
from function.claims.kind import Simulated
from function.clouds.common.sections import is_new_choice, pick_size
from function.resources.versions import database_major, rounded_up, version, version_passed
from function.rules.expect import VersionAtLeast

# Oldest first. RDS also takes a major version alone, and picks the minor one.
_RDS: dict[str, dict[str, Sequence[int]]] = {
    "postgres": {
        "11": (),
        "12": (22,),
        "13": (23,),
        "14": range(20, 26),
        "15": range(15, 21),
        "16": range(11, 17),
        "17": range(7, 13),
        "18": (1, 2, 3, 4, 6, 7),
    },
    "mysql": {"5.7": (), "8.0": (46,), "8.4": (5, 6, 7, 8, 9, 10, 11, 13), "9.7": (4,)},
}
# These majors are left only as builds such as `11.22-rds.20250220`, which RDS picks for the major alone.
_LAST = {"11": "11.22", "5.7": "5.7.44"}
_ELASTICACHE = {
    "valkey": ("7.2", "8.0", "8.1", "8.2", "9.0", "9.1", "9.2"),
    "redis": ("4.0.10", "5.0.6", "6.0", "6.2", "7.0", "7.1"),
}
# The regions that lack one of the built-in sizes.
_NOT_IN = {
    "db.t4g.small": ("ca-west-1",),
    "db.m7g.large": ("af-south-1", "ap-east-1", "ca-west-1", "eu-south-1", "us-gov-west-1"),
    "db.r7g.xlarge": ("af-south-1", "ap-southeast-4", "eu-west-3", "me-central-1"),
    "cache.t4g.small": ("me-central-1", "me-south-1"),
    "cache.m7g.large": ("ca-west-1", "eu-south-1"),
}
_SIZE_STEPS = {"micro": 0.125, "small": 0.25, "medium": 0.5, "large": 1, "xlarge": 2}
_MEMORY_PER_STEP = {"c": 4, "t": 8, "m": 8, "r": 16, "z": 16, "x": 32}


def database_version(engine: str, lowest: str, shown: object) -> str | None:
    """Return the version to ask RDS for, or None to leave the instance's alone."""
    majors, major = _RDS[engine], database_major(lowest)
    if major not in majors:
        offered = rounded_up(major, majors) or lowest
    elif VersionAtLeast(lowest).holds(_LAST.get(major, major)):
        offered = major
    else:
        offered = rounded_up(lowest, (f"{major}.{minor}" for minor in majors[major])) or lowest
    return _unless_reached(offered, lowest, shown)


def cache_version(engine: str, lowest: str, shown: object) -> str | None:
    """Return the version to ask ElastiCache for, or None to leave the cache's alone."""
    offered = rounded_up(lowest, _ELASTICACHE.get(engine, ())) or ".".join(
        map(str, (*version(lowest), 0)[:2])
    )
    return _unless_reached(offered, lowest, shown)


def check_engine_has(engine: str, lowest: str, shown: object) -> None:
    """Refuse a version that only Valkey has, for an imported Redis cache."""
    newest = _ELASTICACHE["redis"][-1]
    if engine == "redis" and not any(map(VersionAtLeast(lowest).holds, (shown, newest))):
        raise HoldError.of_field(
            Reason.INVALID_CLAIM,
            "spec.version",
            f"the cache runs Redis, which ElastiCache offers up to {newest}. "
            "Lower the version, or move the cache to Valkey first",
        )


def offered_size(
    name: str,
    built_in: Mapping[str, InstanceSize],
    added: Mapping[str, InstanceSize],
    path: str,
    context: Context[Aws],
) -> InstanceSize:
    """Pick a size, whose machine type goes to `path`. Refuse a built-in one that the region does not have."""
    size, noun, region = pick_size(name, built_in, added), context.claim.noun, context.cloud.region
    machine = size.instance_type
    if (
        name not in added
        and region in _NOT_IN.get(machine, ())
        and is_new_choice(context, noun, path, machine)
    ):
        raise HoldError(
            Reason.INVALID_ENVIRONMENT,
            f'size "{name}" is {machine}, which {region} does not offer. '
            f"Give it another instanceType in the environment's aws.{noun}.sizes",
        )
    return size


def machine_rank(instance_type: object) -> tuple[float, ...] | None:
    """Return how much a machine type has: processors, memory, and whether it runs at full speed."""
    parts = re.fullmatch(r"\w+\.([a-z])\w*\.([0-9]*)([a-z]+)", str(instance_type))
    if not parts or parts[1] not in _MEMORY_PER_STEP or parts[3] not in _SIZE_STEPS:
        return None
    steps = int(parts[2] or 1) * _SIZE_STEPS[parts[3]]
    return steps, steps * _MEMORY_PER_STEP[parts[1]], parts[1] != "t"


def made_up_version(store: Simulated) -> dict[str, Any]:
    """Return the version that a simulated database or cache runs."""
    running = store.asked.get("engineVersion") or store.earlier.get("engineVersionActual")
    return {"engineVersionActual": running} if running else {}


def _unless_reached(offered: str, lowest: str, shown: object) -> str | None:
    """A store that is new enough is neither raised to a rounded version, nor refused an older one."""
    exact = VersionAtLeast(offered).holds(shown) and not version_passed(offered, shown)
    return None if VersionAtLeast(lowest).holds(shown) and not exact else offered
