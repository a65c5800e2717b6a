"""Running tests marked `side_by_side` in threads, since a scenario spends most of its time waiting.

The first one that pytest reaches starts all that were selected; each then reports its own result in
its turn. They may take parameters and session-wide fixtures, and must keep to their own namespaces.
"""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.harness.provider.real import PROGRAM

# With a real provider, more of the time is spent waiting.
AT_ONCE = 30 if PROGRAM else 10
MARK = "side_by_side"
_STARTED = pytest.StashKey[dict]()


def marked(item):
    return item.get_closest_marker(MARK) is not None


def result(item):
    """Wait for a marked test, and raise what it raised."""
    session = item.session
    if _STARTED not in session.stash:
        pool = ThreadPoolExecutor(AT_ONCE)
        item.config.add_cleanup(lambda: pool.shutdown(wait=False, cancel_futures=True))
        calls = {other: arguments(other, item._request) for other in session.items if marked(other)}
        session.stash[_STARTED] = {other: pool.submit(other.obj, **calls[other]) for other in calls}
    session.stash[_STARTED][item].result()


def arguments(item, request):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return {
        name: parameters[name] if name in parameters else request.getfixturevalue(name)
        for name in inspect.signature(item.obj).parameters
    }
