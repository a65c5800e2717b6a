"""What RDS and ElastiCache have in common: machine types, and how an engine version is asked for."""

import re
from collections.abc import Mapping
from typing import Any

from function.api.aws import Aws
from function.api.cloud import InstanceSize
from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.claims.context import Context
from function.claims.kind import Simulated
from function.clouds.common.sections import is_new_choice, pick_size
from function.resources.versions import version_passed
from function.rules.expect import VersionAtLeast

# The regions that lack one of the built-in sizes. Tests hold this against cfn-lint's tables.
_NOT_IN = {
    "db.t4g.small": ("ca-west-1",),
    "db.m7g.large": ("af-south-1", "ap-east-1", "ca-west-1", "eu-south-1", "us-gov-west-1"),
    "db.r7g.xlarge": ("af-south-1", "ap-southeast-4", "eu-west-3", "me-central-1"),
    "cache.t4g.small": ("me-central-1", "me-south-1"),
    "cache.m7g.large": ("ca-west-1", "eu-south-1"),
}
_SIZE_STEPS = {"micro": 0.125, "small": 0.25, "medium": 0.5, "large": 1, "xlarge": 2}
_MEMORY_PER_STEP = {"c": 4, "t": 8, "m": 8, "r": 16, "z": 16, "x": 32}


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


def unless_reached(offered: str, lowest: str, shown: object) -> str | None:
    """Return the version to ask for, or None for a store that is new enough and runs another one.

    Asking would upgrade that store to the rounded version, or be refused as a downgrade.
    """
    exact = VersionAtLeast(offered).holds(shown) and not version_passed(offered, shown)
    return None if VersionAtLeast(lowest).holds(shown) and not exact else offered
