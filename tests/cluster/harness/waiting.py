"""Polling, with limits generous enough for a busy two-core machine."""

import os
import time

# A real provider waits as it would for AWS: a cache alone takes four minutes.
PATIENCE = int(os.environ.get("HOLDFAST_PATIENCE", 900 if os.environ.get("HOLDFAST_PROVIDER") else 300))


class GaveUpError(AssertionError):
    """What was waited for did not happen in time."""


def until(check, what, timeout=PATIENCE, every=0.25):
    """Return the first true result of `check`. `what` is text, or a function that gives it on failure."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > deadline:
            raise GaveUpError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(every)
    return result


def throughout(check, what, seconds, every=0.25):
    """Fail as soon as `check` is false within the given time."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert check(), f"no longer true: {what}"
        time.sleep(every)
