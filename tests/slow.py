"""The tests that count as `slow` without saying so. `make test-slow` runs them, and `make test` the rest."""

import zlib
from collections import defaultdict
from pathlib import Path

CLOUD, KIND = ("world", "cloud"), "storage"
# Folders whose tests follow claims through many edits, or sweep over fields, regions and versions.
LONG = {Path(__file__).with_name(name) for name in ("day_two", "keeping", "accepted")}


def slow_among(items):
    tests = defaultdict(list)
    for item in items:
        # A twin patches a guard away to show that another test can fail, so it can reuse no earlier result.
        twin = item.name.startswith("test_twin")
        if twin or "builders" in item.fixturenames or item.path.parent in LONG:
            yield item
        elif hasattr(item, "callspec"):
            tests[item.parent, item.originalname].append(item)
    for (_, name), cases in tests.items():
        quick = sample(name, [case.callspec.params for case in cases])
        yield from (case for number, case in enumerate(cases) if number not in quick)


def sample(name, cases):
    """Return the numbers of the cases that are quick, of a test that may repeat for every cloud and kind.

    Each row of the test's own parameters runs once, and each cloud at least once; clouds and kinds take
    turns. tests/conformance, which holds every kind on every cloud to the promises, repeats in neither way.
    """
    numbers = {_place(case): number for number, case in enumerate(cases)}
    rows, clouds, kinds = (list(dict.fromkeys(axis)) for axis in zip(*numbers, strict=True))
    if len(rows) * len(clouds) * len(kinds) != len(cases):
        return set(range(len(cases)))
    first_kind = zlib.crc32(name.encode())
    return {
        numbers[rows[turn % len(rows)], clouds[turn % len(clouds)], kinds[(first_kind + turn) % len(kinds)]]
        for turn in range(max(len(rows), len(clouds)))
    }


def _place(case):
    # By identity, since a parameter need not be hashable.
    row = tuple(id(value) for name, value in case.items() if name not in (*CLOUD, KIND))
    return row, tuple(case.get(name) for name in CLOUD), id(case.get(KIND))
