"""Times, as Kubernetes writes them and as Holdfast counts them (seconds since the epoch)."""

from datetime import UTC, datetime
from functools import lru_cache


@lru_cache(maxsize=8)
def stamp(seconds: float) -> str:
    """Format a time for a status."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def age(when: object, now: float) -> float:
    """Return the seconds since `when`; 0 if that is not a time."""
    try:
        return now - datetime.fromisoformat(str(when)).timestamp()
    except (ValueError, OverflowError):
        return 0
