"""The engine versions that RDS offers. Tests hold this table against cfn-lint's.

A version newer than any listed here is sent as it is, for the cloud to judge.
"""

from collections.abc import Sequence

from function.clouds.aws import offers
from function.resources.versions import database_major, rounded_up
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


def database_version(engine: str, lowest: str, shown: object) -> str | None:
    """Return the version to ask RDS for, or None to leave the instance's alone."""
    majors, major = _RDS[engine], database_major(lowest)
    if major not in majors:
        offered = rounded_up(major, majors) or lowest
    elif VersionAtLeast(lowest).holds(_LAST.get(major, major)):
        offered = major
    else:
        offered = rounded_up(lowest, (f"{major}.{minor}" for minor in majors[major])) or lowest
    return offers.unless_reached(offered, lowest, shown)
