"""What every command's output has in common: users' text stays text, and an exit status means one thing.

Names, keys and tags come from a pull request or a cloud, and end up on a terminal or in a CI log. Both obey
some of what they are shown.
"""

import json
import re
from enum import IntEnum

import click


class Exit(IntEnum):
    """Exit statuses. Those above 2 are from sysexits.h, or 128 and a signal, as a shell reports one."""

    PASSED = 0
    # Findings, a refusal, or input that is unreadable or unseen.
    NEEDS_MENDING = 1
    # Nothing else may exit 2: a CI job lets this status pass once somebody has approved the loss.
    LOSES_DATA = 2
    USAGE = 64
    FAULT = 70
    CANNOT_WRITE = 74
    INTERRUPTED = 130
    CLOSED_PIPE = 141


_STEERING = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029]"  # Control characters and line breaks.
    r"|[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"  # These reorder the text around them.
    r"|[\ud800-\udfff]"  # Lone surrogates, as in a file name that is not UTF-8, cannot be encoded.
)
# GitHub's runner takes a line for a command if it starts with `::`, or has `##[` anywhere.
_COMMAND = re.compile(r"^(\s*):(?=:)")


def printable(text: str) -> str:
    """Return text as one line that steers neither a terminal nor GitHub's runner.

    Give it whole lines, since two harmless pieces can join into a command. Doing it twice changes nothing.
    The escapes mean the same in Python and in YAML's double quotes.
    """
    text = _STEERING.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _COMMAND.sub(r"\1\\x3a", text).replace("##[", r"##\x5b")


def printable_lines(text: str) -> str:
    """Return text of several lines, each of them printable."""
    return "\n".join(map(printable, re.split(r"\r?\n", text)))


def printable_json(value: object) -> str:
    """Return indented JSON whose lines are printable, and which still parses to the same value."""
    return json.dumps(value, indent=2).replace("##[", r"##\u005b")


def note(text: str) -> None:
    """Print one line on standard error."""
    click.echo(printable(text), err=True)
