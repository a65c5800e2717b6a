"""The files of one repository. Every file that a build uses is read through here, and none from outside."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from function.cli.repository import git
from function.cli.repository.documents import InputError, TemplateError, decode, is_template, read_bytes
from function.cli.repository.yaml_stream import YamlError, parse

# Links can make a small tree endless.
MAX_WALKED = 200_000


class OutsideError(InputError):
    """A path or a link that leaves the repository."""


class Text(NamedTuple):
    """A file's content, under its name for messages."""

    file: str
    content: str
    # For text that is only a part of its file: the line to name for all of it.
    line: int = 0

    def values(self) -> list[Any]:
        """Return each YAML document."""
        try:
            return [value for _, value, _ in parse(self.content, listings=False)]
        except YamlError as error:
            kind = TemplateError if is_template(self.content, error.line) else InputError
            raise kind(str(error), self.file, error.line) from None

    def mapping(self) -> dict[str, Any]:
        """Return the first YAML document, which must be a mapping."""
        value: Any = next(iter(self.values()), {})
        if not isinstance(value, dict):
            raise InputError("must be a mapping", self.file)
        return value


@dataclass(frozen=True, eq=False)
class Checkout:
    """A work tree, a revision of one, something fetched, or a folder that is in no repository."""

    root: Path
    # What stands before a path from the root in messages. Without it, paths count from `shown_from`.
    label: str = ""
    shown_from: Path | None = None
    # For files that are copies: the names of their originals.
    names: Mapping[Path, str] = field(default_factory=dict)
    # The work tree that has this repository's history and remotes.
    history: Path | None = None
    # What Git ignores reaches no cluster, so no listing shows it.
    ignored: frozenset[Path] = frozenset()
    submodules: Mapping[Path, str] = field(default_factory=dict)
    # Tells what the engine leaves out of its own copy of the repository.
    lacks: Callable[[Path], bool] = lambda _: False

    @classmethod
    def of_work_tree(cls, top: Path, shown_from: Path | None) -> "Checkout":
        return cls(
            top, shown_from=shown_from, history=top, ignored=git.ignored(top), submodules=git.submodules(top)
        )

    @classmethod
    def of_commit(cls, top: Path, commit: str, label: str, scratch: Path) -> "Checkout":
        root = scratch / commit
        if not root.exists():
            root.mkdir()
            git.export(top, commit, root)
        return cls(root, f"{label}:", history=top, submodules=git.submodules(top, commit))

    def name(self, path: Path) -> str:
        """Return a path as the user would write it."""
        if self.label:
            return self.names.get(Path(os.path.normpath(path))) or self.label + self.address(path)
        return os.path.relpath(path, self.shown_from) if self.shown_from else os.path.normpath(path)

    def address(self, path: Path) -> str:
        """Return a path from the root, which is the same in every revision."""
        return os.path.relpath(path, self.root)

    def real(self, path: Path) -> Path:
        """Follow every link. Git's own folder counts as outside, since CI keeps its token there."""
        if "\0" in str(path):
            raise InputError(f"{str(path)!r} is not a path")
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root) or ".git" in real.relative_to(self.root).parts:
            top = self.name(self.root)
            hint = (
                "" if self.history or self.label else f"; with no Git work tree, its top is taken to be {top}"
            )
            raise OutsideError(f"is outside the repository{hint}", self.name(path))
        return real

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(self.real(path))  # noqa: PTH112 - Path.is_dir raises on an overlong name

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(self.real(path)) and not self.lacks(path)  # noqa: PTH113 - as above

    def read(self, path: Path) -> bytes:
        if not self.is_file(path):
            raise (TemplateError if "{{" in path.name else InputError)("no such file", self.name(path))
        return read_bytes(str(path), self.name(path))

    def text(self, path: Path) -> Text:
        return Text(self.name(path), decode(self.read(path), self.name(path)))

    def walk(self, top: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
        """Like `os.walk`, in order and through links. One that leaves the repository is listed as a file."""
        pending, walked = [(top, frozenset[Path]())], 0
        while pending:
            folder, above = pending.pop()
            if (real := self.real(folder)) in above:
                continue
            if (walked := walked + 1) > MAX_WALKED:
                raise InputError(f"has more than the limit of {MAX_WALKED} folders", self.name(top))
            folders, files = self._listing(folder, real)
            yield folder, folders, files
            pending += [(folder / name, above | {real}) for name in reversed(folders)]

    def files(self, top: Path) -> Iterator[Path]:
        return (folder / name for folder, _, names in self.walk(top) for name in names)

    def matching(self, top: Path, pattern: str) -> list[Path]:
        """Return the files and folders that a glob matches. Only `**` crosses folders."""
        fixed = fixed_part(pattern)
        start, rest = top / fixed, Path(pattern).parts[len(fixed.parts) :]
        if not rest or not self.is_folder(start):
            return [start] if not rest and self.real(start).exists() else []
        found = []
        for folder, folders, files in self.walk(start):
            paths = (folder / name for name in (*folders, *files))
            found += [path for path in paths if _fits(path.relative_to(start).parts, rest)]
            if "**" not in rest and len(folder.relative_to(start).parts) + 1 >= len(rest):
                folders.clear()
        return sorted(found)

    def leaves(self, path: Path) -> bool:
        try:
            self.real(path)
        except OutsideError:
            return True
        return False

    def _listing(self, folder: Path, real: Path) -> tuple[list[str], list[str]]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", self.name(folder)) from None
        folders: list[str] = []
        files: list[str] = []
        for entry in entries:
            path = real / entry.name
            if entry.name == ".git" or path in self.ignored:
                continue
            if (not self.leaves(path) and self.is_folder(path)) if entry.is_symlink() else entry.is_dir():
                folders.append(entry.name)
            elif not self.lacks(folder / entry.name):
                files.append(entry.name)
        return folders, files


def fixed_part(pattern: str) -> Path:
    """Return a glob up to its first name that has a wildcard."""
    return Path(*takewhile(lambda part: not set(part) & set("*?["), Path(pattern).parts))


def _fits(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not parts or not pattern:
        return not parts and set(pattern) <= {"**"}
    if pattern[0] == "**":
        return _fits(parts, pattern[1:]) or _fits(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
