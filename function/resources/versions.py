"""Engine versions, however a cloud spells them."""

import re
from collections.abc import Iterable


def version(value: object) -> tuple[int, ...]:
    """Return the numbers in a version: `16.8`, `POSTGRES_16` and `REDIS_7_2` alike."""
    return tuple(map(int, re.findall(r"[0-9]{1,9}", value))) if isinstance(value, str) else ()


def version_passed(wanted: str, shown: object) -> bool:
    """Say whether the cloud is ahead. Sending the older version would be refused as a downgrade."""
    return version(shown)[: len(version(wanted))] > version(wanted)


def at_least(lowest: str, shown: object) -> bool:
    """Say whether a version is as new as another, or newer."""
    return bool(version(shown)) and (*version(shown), 0, 0) >= version(lowest)


def rounded_up(lowest: str, offered: Iterable[str]) -> str | None:
    """Return the first of some versions, listed oldest first, that is new enough."""
    return next((each for each in offered if at_least(lowest, each)), None)


def database_major(spelled: object) -> str:
    """Return a database's major version. Below 10, as MySQL's are, that takes two numbers."""
    numbers = version(spelled)
    return ".".join(map(str, numbers[:1] if not numbers or numbers[0] >= 10 else (*numbers, 0)[:2]))


def cache_major(spelled: object) -> str:
    """Return a cache's major version."""
    return "".join(map(str, version(spelled)[:1]))
