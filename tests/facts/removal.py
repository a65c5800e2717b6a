"""Takes facts out of the product one at a time, and lists the removals that no test notices.

    python -m tests.facts.removal [--of facts|readiness|conditions] [--only TEXT] [PYTEST ARGUMENTS]

Running the tests once for each removal would take hours. So each test runs once, with all the removals that
are still unnoticed. If it fails, halving the set finds those that make it fail alone. Two removals that
hide each other can therefore be listed wrongly as unnoticed, but none is wrongly counted as noticed.
"""

import argparse
import gc
import multiprocessing
import signal
import sys
from itertools import zip_longest

import pytest
from _pytest.runner import runtestprotocol

from function.kinds.registry import REGISTRY
from tests.day_two.checked import CheckedWorld
from tests.facts import mutants
from tests.world import bucket

# The tests that call the function in their own process, where they see a removal. The broadest come first.
NEAR = [f"tests/{each}" for each in ("facts", "conformance", "rules", "keeping", "aws", "gcp", "queue")]
NEAR += [f"tests/{each}" for each in ("observed", "day_two", "promises", "accepted")]
# A removal can make a test loop for ever.
MOST_SECONDS = 300


def first_failure(tests, removals):
    """Run tests in a child process that has these removals. Return the index of the first that fails."""
    forking = multiprocessing.get_context("fork")
    passed = forking.Value("i", 0, lock=False)

    def run():
        for removal in removals:
            removal.apply()
        for test, following in zip_longest(tests, tests[1:]):
            signal.alarm(MOST_SECONDS)
            if any(report.failed for report in runtestprotocol(test, log=False, nextitem=following)):
                return
            passed.value += 1

    child = forking.Process(target=run)
    child.start()
    child.join()
    return passed.value if passed.value < len(tests) else None


def noticed_by(test, removals):
    """Given removals that fail a test together, return those of which each does so alone."""
    if len(removals) == 1:
        return removals
    halves = removals[: len(removals) // 2], removals[len(removals) // 2 :]
    failing = (half for half in halves if first_failure([test], half) is not None)
    return [removal for half in failing for removal in noticed_by(test, half)]


def warm_up():
    """Build once the models and validators that each child process would otherwise build for itself."""
    for name, kind in REGISTRY.kinds.items():
        claim = bucket(**kind.example) | {"kind": name}
        for cloud in kind.clouds:
            CheckedWorld(cloud).up(claim)


class Search:
    """A pytest plugin that takes the place of the loop over the tests."""

    def __init__(self, removals):
        self.unnoticed = removals

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise session.Interrupted("some tests cannot be collected")
        warm_up()
        # Or each child's garbage collector would copy all of the parent's memory.
        gc.freeze()
        # One removal can hide another, as that of a guard hides any change to it. So the tests run
        # again until they notice no more.
        earlier = None
        while self.unnoticed != earlier:
            earlier = self.unnoticed
            self.run_once(session.items)
        return True

    def run_once(self, tests):
        done = 0
        while self.unnoticed and (failed := first_failure(tests[done:], self.unnoticed)) is not None:
            test, done = tests[done + failed], done + failed + 1
            # Again by itself, since an earlier test may have left something in a cache.
            alone = first_failure([test], self.unnoticed) is not None
            noticed = noticed_by(test, self.unnoticed) if alone else []
            if noticed and first_failure([test], []) is not None:
                raise pytest.Session.Interrupted(f"{test.nodeid} fails with nothing removed")
            for removal in noticed:
                print(f"noticed: {removal.name}, by {test.nodeid}", flush=True)
            self.unnoticed = [each for each in self.unnoticed if each not in noticed]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--of", choices=mutants.GROUPS, default="facts", help="what to take out")
    parser.add_argument("--only", default="", help="a text that the name of each removal must contain")
    options, arguments = parser.parse_known_args()
    removals = [each for each in mutants.GROUPS[options.of]() if options.only in each.name]
    search = Search(removals)

    if status := pytest.main(
        ["-q", "--no-summary", "--tb=no", "--assert=plain", *(arguments or NEAR)], plugins=[search]
    ):
        return status

    for removal in search.unnoticed:
        print(f"UNNOTICED: {removal.name}")
    print(f"{len(search.unnoticed)} of {len(removals)} removals went unnoticed")
    return bool(search.unnoticed)


if __name__ == "__main__":
    sys.exit(main())
