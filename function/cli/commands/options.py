"""The options of every command that reads a repository."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

_FETCH = click.option(
    "--fetch",
    multiple=True,
    metavar="PATTERN",
    help="Fetch the remote charts and bases whose address matches. May be repeated.",
)
_NO_CLAIMS = click.option(
    "--no-claims",
    multiple=True,
    metavar="PATTERN",
    help="Trust that what is unseen at these addresses holds no claims. May be repeated.",
)


def reads_repository(command: F) -> F:
    """Add `--fetch` and `--no-claims`."""
    return _FETCH(_NO_CLAIMS(command))
