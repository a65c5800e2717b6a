"""The one place that reads input: Kubernetes objects from files, folders and standard input.

A file given by name must hold only Kubernetes objects. A folder may hold anything: other YAML is passed
over, and templates are reported as skipped. A broken manifest is an error in both, because passing over
one would hide a claim.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from function.cli.repository.yaml_stream import Place, YamlError, parse

MAX_FILE_BYTES = 64 * 1024 * 1024
SUFFIXES = (".yaml", ".yml", ".json")
STDIN = "<stdin>"

_MANIFEST = re.compile(r"""\b(apiVersion|kind)["']?\s*:""", re.IGNORECASE)
_TEMPLATE = re.compile(r"""^[^"'#\n]*\{[{%]""", re.MULTILINE)
# Kustomize lets its own files leave out the apiVersion.
_KUSTOMIZE = {
    "Kustomization": "kustomize.config.k8s.io/v1beta1",
    "Component": "kustomize.config.k8s.io/v1alpha1",
}

FieldPath = Iterable[str | int]


class InputError(click.ClickException):
    """Input that cannot be used. Click prints the message and exits 1."""

    def __init__(self, problem: str, file: str = "", line: int = 0, index: int = 0) -> None:
        super().__init__(f"{_where(file, line, index)}: {problem}" if file else problem)
        self.problem = problem
        self.file = file
        self.line = line


@dataclass(frozen=True, eq=False)
class Document:
    """One object and where it was written. `index` counts a file's non-empty documents from 1."""

    body: dict[str, Any]
    file: str
    index: int
    place: Place = field(default=Place(1), repr=False)

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def where(self) -> str:
        return _where(self.file, self.line, self.index)

    @property
    def api_version(self) -> str:
        return self._text("apiVersion")

    @property
    def kind(self) -> str:
        return self._text("kind")

    @property
    def name(self) -> str:
        return self._text("metadata", "name")

    @property
    def namespace(self) -> str:
        return self._text("metadata", "namespace")

    def get(self, *path: str) -> Any:
        """Return the value at a path of keys, or None if anything on the way is absent or no mapping."""
        value: Any = self.body
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def line_of(self, path: FieldPath) -> int:
        """Return the line of a field or, if it is absent, of the nearest one that would hold it."""
        place = self.place
        for step in path:
            if not place.inside or step not in place.inside:
                break
            place = place.inside[step]
        return place.line

    def where_of(self, path: FieldPath) -> str:
        """Return `file:line (document N)` for a field."""
        return _where(self.file, self.line_of(path), self.index)

    def error(self, problem: str, path: FieldPath = ()) -> InputError:
        """Return an error that points at a field of this document."""
        return InputError(problem, self.file, self.line_of(path), self.index)

    def _text(self, *path: str) -> str:
        value = self.get(*path)
        return value if isinstance(value, str) else ""


def _warn(file: str, reason: str) -> None:
    click.echo(f"Skipped {file}: {reason}", err=True)


def load(paths: Iterable[str], on_skip: Callable[[str, str], None] = _warn) -> list[Document]:
    """Read every object, in order. Each has an apiVersion and a kind; lists are unwrapped.

    `on_skip(file, reason)` hears of each template in a folder. A file reached twice is read once.
    """
    documents: list[Document] = []
    seen: set[str] = set()
    for path in map(str, paths):
        in_folder = path != "-" and os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a bad name
        for file in _walk(path, on_skip) if in_folder else [path]:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                documents += _load_found(file, on_skip) if in_folder else _load_named(file)
    return documents


def loads(text: str, file: str = "<text>") -> list[Document]:
    """Read every object in a text, as `load` reads a file given by name."""
    return list(_documents(text, file, only_objects=True))


def read_text(path: str) -> tuple[str, str]:
    """Return the name for messages and the text of a file, or of standard input for `-`."""
    file = STDIN if path == "-" else path
    return file, _decode(_read(path, file), file)


def _where(file: str, line: int, index: int) -> str:
    return file + (f":{line}" if line else "") + (f" (document {index})" if index else "")


def _walk(folder: str, on_skip: Callable[[str, str], None]) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", error.filename)

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "Chart.yaml" in files and "templates" in folders:
            folders.remove("templates")
            on_skip(str(Path(parent, "templates")), "Helm templates; pipe `helm template` to - instead")
        for name in sorted(files):
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                yield str(Path(parent, name))


def _load_named(path: str) -> list[Document]:
    file, text = read_text(path)
    try:
        return loads(text, file)
    except InputError as error:
        if _is_template(text, error.line):
            raise InputError("this is a template, not YAML; render it first", file, error.line) from None
        raise


def _load_found(file: str, on_skip: Callable[[str, str], None]) -> list[Document]:
    data = _read(file, file)
    if not _MANIFEST.search(data.decode(json.detect_encoding(data), "replace")):
        return []
    text = _decode(data, file)
    try:
        return list(_documents(text, file, only_objects=False))
    except InputError as error:
        if not _is_template(text, error.line):
            raise
        on_skip(file, f"line {error.line} is a template, not YAML; render it first")
        return []


def _is_template(text: str, line: int) -> bool:
    """Look only where reading failed: alert rules and the like hold `{{` in perfectly good strings."""
    return bool(_TEMPLATE.search("\n".join(text.splitlines()[max(line - 2, 0) : line])))


def _read(path: str, file: str) -> bytes:
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB a file; split it", file)
    return data


def _decode(data: bytes, file: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError("not UTF-8 text; save the file as UTF-8", file, line) from None


def _documents(text: str, file: str, only_objects: bool) -> Iterator[Document]:
    try:
        for index, value, place in parse(text):
            yield from _objects(value, file, index, place, only_objects)
    except YamlError as error:
        raise InputError(str(error), file, error.line, error.document) from None


def _objects(value: Any, file: str, index: int, place: Place, only_objects: bool) -> Iterator[Document]:
    if not isinstance(value, dict):
        if isinstance(value, str) and _MANIFEST.match(value):
            raise InputError(
                "not a mapping: each colon needs a plain space after it", file, place.line, index
            )
        if only_objects:
            found = "a list" if isinstance(value, list) else "plain text"
            raise InputError(f"expected a Kubernetes object, found {found}", file, place.line, index)
        return
    if not value.get("apiVersion") and isinstance(kind := value.get("kind"), str) and kind in _KUSTOMIZE:
        value["apiVersion"] = _KUSTOMIZE[kind]
    document = Document(value, file, index, place)
    if document.kind.endswith("List") and "items" in value and isinstance(value["items"], list | None):
        listed = (place.inside or {}).get("items", place)
        for number, item in enumerate(value["items"] or []):
            yield from _objects(
                item, file, index, (listed.inside or {}).get(number, listed), only_objects=True
            )
    elif document.api_version and document.kind:
        yield document
    elif only_objects or _resembles_object(value):
        raise _incomplete(document)


def _resembles_object(value: dict[str, Any]) -> bool:
    """Tell a manifest with a slip from Chart.yaml and values files."""
    keys = {key.lower() for key in value}
    return bool(keys & {"apiversion", "kind"}) and "metadata" in keys


def _incomplete(document: Document) -> InputError:
    wanted = "kind" if document.api_version else "apiVersion"
    for key in document.body:
        if key.lower() == wanted.lower():
            problem = f"{wanted} must be text" if key == wanted else f"{key} must be spelled {wanted}"
            return document.error(problem, [key])
    return document.error(f"not a Kubernetes object: it has no {wanted}")
