"""Writes YAML in the style of the Kubernetes tools, so that it can be compared with theirs line by line."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

from function.cli.output import printable, printable_lines
from function.cli.repository.yaml_stream import plain

_TEXT = "tag:yaml.org,2002:str"


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: Any, value: str) -> yaml.ScalarNode:
    style = None
    if any(printable(word) != word for word in re.split("[ \n]", value)):
        # Only double quotes have escapes. By word, since a long value is folded at any space.
        style = '"'
    elif "\n" in value:
        style = "|"
    elif not isinstance(plain(value), str) or dumper.resolve(yaml.ScalarNode, value, (True, False)) != _TEXT:
        # A hash such as 12e45678 is text to PyYAML, but a number to kubectl.
        style = '"'
    return yaml.ScalarNode(_TEXT, value, style=style)


def _number(dumper: Any, value: float) -> Any:
    # A protobuf Struct holds every number as a float, and `20.0` is no valid integer field.
    return dumper.represent_int(int(value)) if value.is_integer() else dumper.represent_float(value)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(float, _number)


def dump(objects: Iterable[Any], sort_keys: bool = True) -> str:
    """Return a stream in which each object follows a `---` line."""
    ordered = map(_sorted, objects) if sort_keys else objects
    text = yaml.dump_all(ordered, Dumper=_Dumper, explicit_start=True, sort_keys=False, allow_unicode=True)
    return printable_lines(text)


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value, key=_natural)}
    return [_sorted(item) for item in value] if isinstance(value, list | tuple) else value


def _natural(key: str) -> list[tuple[bool, int, str]]:
    """Order as Go's YAML library does: punctuation, then numbers by value, then letters."""
    pieces = re.findall(r"[0-9]{1,18}|.", key, re.DOTALL)
    return [(piece.isalpha(), int(piece) if piece.isdecimal() else 0, piece) for piece in pieces]
