"""Turns YAML or JSON text into plain data, read as kubectl reads it, with the line of every field.

It works from libyaml's events rather than PyYAML's loader, which keeps the last of two equal keys, turns
dates and `12:30` into other types, expands aliases without bound and overflows the stack on deep nesting.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

MAX_DEPTH = 100
MAX_ALIAS_BYTES = 4 * 1024 * 1024

# YAML 1.1's words, which the Kubernetes tools still honour: `versioning: no` is false.
_WORDS: dict[str, bool | None] = {
    spelling: value
    for words, value in (("y yes true on", True), ("n no false off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_NO_BREAK = "\u00a0"
_PASTED = (
    "not valid YAML: this line has a no-break space, as text copied from a web page may; use plain spaces"
)
_OCTAL = re.compile(r"[-+]?0[0-7]{1,22}")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,19}|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}|0b[01]{1,64})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_JSON_OPENING = re.compile(r"\s*(?=[{\[])")
_MERGE_TAG = "tag:yaml.org,2002:merge"
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}


class Place(NamedTuple):
    """The line on which a value's key or list item starts, and the places of the values inside it."""

    line: int
    inside: "dict[str | int, Place] | None" = None


class YamlError(ValueError):
    """Text that cannot be read. Documents and lines count from 1."""

    def __init__(self, message: str, line: int, document: int) -> None:
        super().__init__(message)
        self.line = line
        self.document = document


def parse(text: str, *, listings: bool = True) -> Iterator[tuple[int, Any, Place]]:
    """Yield the number, content and place of each document that is not empty.

    With `listings`, the output of one `kubectl get -o yaml` may follow another without `---`. Turn it off
    for a file that is applied, of which kubectl would see only the last.
    """
    # Joining files with `cat` leaves their byte order marks inside, glued to the next key.
    text = text.replace("\n\ufeff", "\n")
    if text.lstrip().startswith(("{", "[")):
        # JSON writes an emoji as two escapes, which is the one piece of JSON that libyaml refuses.
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    line = document = 1
    for piece in _pieces(text):
        reader = _Reader(piece, line, document, listings)
        try:
            yield from reader.documents()
        except yaml.MarkedYAMLError as error:
            raise reader.syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line += piece.encode()[: error.position].count(b"\n")
            raise YamlError(f"not valid YAML: {error.reason}", line, reader.document) from None
        line, document = line + piece.count("\n"), reader.document


def _pieces(text: str) -> Iterator[str]:
    """Cut between JSON values that follow each other, which kubectl reads and YAML forbids."""
    start, opening = 0, _JSON_OPENING.match(text)
    while opening:
        try:
            _, end = json.JSONDecoder().raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            break  # It may be YAML, and if not, libyaml says where it is broken.
        if opening := _JSON_OPENING.match(text, end):
            yield text[start : opening.end()]
            start = opening.end()
    yield text[start:]


def plain(text: str) -> Any:
    """Return what an unquoted scalar means."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    digits = text.replace("_", "")
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        # kubectl sends 100.0 as 100, so it fits a field of whole numbers.
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return text


def _is_listing(fields: dict[str, Any]) -> bool:
    """Tell whether a mapping is all that `kubectl get -o yaml` prints. Nobody writes this by hand."""
    metadata = fields.get("metadata")
    is_list = fields.get("kind") == "List" and "items" in fields
    return is_list and isinstance(metadata, dict) and "resourceVersion" in metadata


def _merges(event: Any) -> bool:
    """Tell whether a `<<` is the merge key, rather than text."""
    return type(event) is yaml.ScalarEvent and (event.tag == _MERGE_TAG if event.tag else not event.style)


class _Reader:
    """Builds values from the events of one stream."""

    def __init__(self, text: str, first_line: int, document: int, listings: bool) -> None:
        self.document = document
        self._text = text
        self._first_line = first_line
        self._listings = listings
        # The first key of a listing that follows another without `---`.
        self._appended: Any = None
        self._next: Any = yaml.CSafeLoader(text).get_event
        # Anchored values are kept as JSON: its length is what an alias costs, and loading it makes a copy.
        self._anchors: dict[str, tuple[str, int]] = {}
        self._alias_bytes = 0
        self._deepest = 0

    def documents(self) -> Iterator[tuple[int, Any, Place]]:
        while type(event := self._next()) is not yaml.StreamEndEvent:
            if type(event) is yaml.DocumentStartEvent:
                self._anchors.clear()
                first = self._next()
                value, inside = self._value(first, 1)
                if value is not None:
                    yield self.document, value, Place(first.start_mark.line + self._first_line, inside)
                    self.document += 1
                while first := self._appended:
                    self._appended = None
                    value, inside = self._mapping(1, first)
                    yield self.document, value, Place(first.start_mark.line + self._first_line, inside)
                    self.document += 1

    def syntax_error(self, error: yaml.MarkedYAMLError) -> YamlError:
        index = error.problem_mark.line if error.problem_mark else 0
        message = f"not valid YAML: {error.problem}"
        written = "".join(self._text.splitlines()[index : index + 1])
        if "nesting depth" in message:
            # libyaml looks ahead, so on one long line it meets its own, higher limit first.
            message = _TOO_DEEP
        elif re.match(r" *\t", written):
            message = "not valid YAML: this line is indented with a tab; use spaces"
        elif _NO_BREAK in written:
            message = _PASTED
        elif written.startswith("```"):
            message = "not valid YAML: remove the Markdown fence"
        elif error.context_mark and error.context_mark.line != index:
            message += f" ({error.context} that starts on line {error.context_mark.line + self._first_line})"
        return YamlError(message, index + self._first_line, self.document)

    def _refuse(self, message: str, event: Any) -> YamlError:
        return YamlError(message, event.start_mark.line + self._first_line, self.document)

    def _value(self, event: Any, depth: int) -> tuple[Any, dict[str | int, Place] | None]:
        if event.anchor is None:
            return self._node(event, depth)
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth), None
        outer, self._deepest = self._deepest, depth - 1
        value, inside = self._node(event, depth)
        self._anchors[event.anchor] = json.dumps(value), self._deepest - depth
        self._deepest = max(outer, self._deepest)
        return value, inside

    def _node(self, event: Any, depth: int) -> tuple[Any, dict[str | int, Place] | None]:
        if type(event) is yaml.ScalarEvent:
            typed = event.tag in _TYPED_TAGS if event.tag else not event.style
            return plain(event.value) if typed else event.value, None
        self._reach(depth, event)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(depth, self._next())
        return self._sequence(depth)

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise self._refuse(_TOO_DEEP, event)
        self._deepest = max(self._deepest, depth)

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._refuse(
                f"*{event.anchor} names no complete anchor above it; quote it if it is text", event
            )
        encoded, height = self._anchors[event.anchor]
        self._reach(depth + height, event)
        self._alias_bytes += len(encoded)
        if self._alias_bytes > MAX_ALIAS_BYTES:
            raise self._refuse(f"aliases expand past the limit of {MAX_ALIAS_BYTES >> 20} MiB a file", event)
        return json.loads(encoded)

    def _sequence(self, depth: int) -> tuple[list[Any], dict[str | int, Place]]:
        items: list[Any] = []
        places: dict[str | int, Place] = {}
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            value, inside = self._value(event, depth + 1)
            places[len(items)] = Place(event.start_mark.line + self._first_line, inside)
            items.append(value)
        return items, places

    def _mapping(self, depth: int, event: Any) -> tuple[dict[str, Any], dict[str | int, Place]]:
        fields: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        places: dict[str | int, Place] = {}
        while type(event) is not yaml.MappingEndEvent:
            key = self._key(event, depth)
            if key.startswith(_NO_BREAK):
                # YAML takes it for part of the key, which silently moves the field up a level.
                raise self._refuse(_PASTED, event)
            if key in places:
                if self._listings and (depth, key) == (1, "apiVersion") and _is_listing(fields):
                    self._appended = event
                    break
                raise self._refuse(self._duplicate(key, places[key], depth), event)
            value, inside = self._value(self._next(), depth + 1)
            if key == "<<" and _merges(event):
                inherited |= self._merged(value, fields, event)
            else:
                fields[key], places[key] = value, Place(event.start_mark.line + self._first_line, inside)
            event = self._next()
        return inherited | fields if inherited else fields, places

    def _key(self, event: Any, depth: int) -> str:
        if type(event) is yaml.ScalarEvent and event.anchor is None:
            return str(event.value)
        key, _ = self._value(event, depth + 1)
        if isinstance(key, dict | list):
            raise self._refuse("a key must be text, not a mapping or a list", event)
        return str(key)

    def _merged(self, value: Any, earlier: dict[str, Any], event: Any) -> dict[str, Any]:
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise self._refuse("<< takes a mapping or a list of mappings", event)
        merged = {key: item for source in reversed(sources) for key, item in source.items()}
        for key, item in earlier.items():
            if merged.get(key, item) != item:
                raise self._refuse(
                    f"{key!r} is ambiguous: it is set before this << and by it. kubectl and Helm take the "
                    "merged value, and kustomize the other. Move << to the top of its mapping",
                    event,
                )
        return merged

    @staticmethod
    def _duplicate(key: str, first: Place, depth: int) -> str:
        hint = (
            "; is a --- missing between two objects?" if depth == 1 and key in ("apiVersion", "kind") else ""
        )
        return f"duplicate key {key!r}, first on line {first.line}{hint}"
