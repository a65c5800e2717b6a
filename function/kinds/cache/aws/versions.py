"""The engine versions that ElastiCache offers. Tests hold this table against cfn-lint's.

A version newer than any listed here is sent as it is, for the cloud to judge.
"""

from function.api.reasons import Reason
from function.claims.blueprint import HoldError
from function.clouds.aws import offers
from function.resources.versions import rounded_up, version
from function.rules.expect import VersionAtLeast

# Oldest first.
_ELASTICACHE = {
    "valkey": ("7.2", "8.0", "8.1", "8.2", "9.0", "9.1", "9.2"),
    "redis": ("4.0.10", "5.0.6", "6.0", "6.2", "7.0", "7.1"),
}


def cache_version(engine: str, lowest: str, shown: object) -> str | None:
    """Return the version to ask ElastiCache for, or None to leave the cache's alone."""
    major, minor = (*version(lowest), 0)[:2]
    offered = rounded_up(lowest, _ELASTICACHE.get(engine, ())) or f"{major}.{minor}"
    return offers.unless_reached(offered, lowest, shown)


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
