"""A pytest plugin that says which tests a run leaves out, and why. In CI it lets none skip.

A test that needs what a machine may lack carries a marker, and is deselected where that is absent. The
markers and their reasons are in pyproject.toml.
"""

import os
import subprocess
from collections import Counter

import pytest

from tests.shared import CRDS, RELEASE, ROOT
from tests.slow import slow_among

# The markers of tests that have a make target of their own.
SUITES = ("flux", "argocd", "packages", "slow")
_LEFT_OUT = pytest.StashKey[Counter]()


def _absent():
    """Return the markers whose tests cannot run here."""
    release = subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True)
    at_hand = {"provider_crds": CRDS is not None, "history": release.returncode == 0}
    return [marker for marker, found in at_hand.items() if not found]


def _first_marker(item, names):
    return next((name for name in names if item.get_closest_marker(name)), None)


def pytest_configure(config):
    if CRDS and not any(CRDS.glob("*/*.upbound.io_*.yaml")):
        raise pytest.UsageError(f"{CRDS} holds no providers' CRDs: run `make crds`")
    config.stash[_LEFT_OUT] = Counter()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for item in slow_among(items):
        item.add_marker("slow")
    collected = list(items)
    yield
    left_out, absent, selected = config.stash[_LEFT_OUT], _absent(), set(items)
    if config.option.markexpr:
        left_out.update(_first_marker(item, SUITES) for item in collected if item not in selected)
    unable = [item for item in items if _first_marker(item, absent)]
    left_out.update(_first_marker(item, absent) for item in unable)
    del left_out[None]
    config.hook.pytest_deselected(items=unable)
    items[:] = [item for item in items if not _first_marker(item, absent)]
    if hasattr(config, "workeroutput"):
        config.workeroutput["left_out"] = dict(left_out)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    """Under xdist only the workers collect, and each leaves out the same tests."""
    node.config.stash[_LEFT_OUT] |= Counter(getattr(node, "workeroutput", {}).get("left_out"))


def pytest_terminal_summary(terminalreporter, config):
    reasons = dict(line.partition(": ")[::2] for line in config.getini("markers"))
    for marker, count in sorted(config.stash[_LEFT_OUT].items()):
        terminalreporter.line(f"Not run: {count} marked {marker}: {reasons[marker]}", yellow=True)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    """Turn a skip into a failure in CI, where nobody would read it."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI. {report.longrepr[2]}"
    return report


# A module that skips as it is imported shows in this report instead.
pytest_make_collect_report = pytest_runtest_makereport
