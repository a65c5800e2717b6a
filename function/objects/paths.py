"""Dotted paths into nested mappings. Nothing here changes its argument."""

from collections.abc import Mapping
from typing import Any


def dig(data: Any, path: str) -> Any:
    """Return the value at `path`, or None."""
    for step in path.split("."):
        data = data.get(step) if isinstance(data, dict) else None
    return data


def put(data: Mapping[str, Any], path: str, value: Any) -> dict[str, Any]:
    """Return `data` with `value` at `path`."""
    step, _, rest = path.partition(".")
    return {**data, step: put(mapping(data.get(step)), rest, value) if rest else value}


def drop(data: Mapping[str, Any], path: str) -> dict[str, Any]:
    """Return `data` with nothing at `path`."""
    step, _, rest = path.partition(".")
    if rest and step in data:
        return {**data, step: drop(data[step], rest)}
    return {key: value for key, value in data.items() if key != step}


def mentions(data: Any, value: str) -> bool:
    """Say whether `value` is, in any letter case, one of the plain values inside `data`."""
    if isinstance(data, dict | list):
        return any(mentions(item, value) for item in (data.values() if isinstance(data, dict) else data))
    return str(data).lower() == value.lower()


def mapping(value: object) -> dict[str, Any]:
    """Return `value` if it is a mapping, else an empty one."""
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    """Return the mappings in `value` if it is a list, else none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def number(value: object) -> int:
    """Return a value if it is a whole number, or else 0."""
    return value if isinstance(value, int) else 0


def text(value: object) -> str:
    """Return `value` if it is a string, else an empty one."""
    return value if isinstance(value, str) else ""
