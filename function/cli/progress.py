"""A progress bar for long runs, shown only to a person at a terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

T = TypeVar("T")

# A bar that comes and goes sooner than this is only a flicker.
DELAY_SECONDS = 0.5

_tracking = False


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Yield the items. If that takes a while and standard error is a terminal, show a bar there meanwhile.

    Only the outermost loop gets a bar, because two would draw over each other.
    """
    global _tracking
    if _tracking or not sys.stderr.isatty():
        yield from items
        return
    bar = _bar()
    task = bar.add_task(description, total=length_hint(items) or None)
    due = time.monotonic() + DELAY_SECONDS
    _tracking = True
    try:
        for item in items:
            if not bar.live.is_started and time.monotonic() >= due:
                bar.start()
            yield item
            bar.advance(task)
    finally:
        _tracking = False
        bar.live.stop()


def _bar() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        # By default rich would send the command's own output to standard error while the bar is up.
        redirect_stdout=False,
    )
