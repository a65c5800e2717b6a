"""Units of sync: the Argo CD Applications and Flux Kustomizations in a tree, and the folders each takes.

Waves order objects only within one unit, so comparing them across a whole repository would be wrong.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from function.cli.repository import fields
from function.cli.repository.documents import STDIN, Document
from function.cli.repository.engines import Engine

APPLICATION = ("argoproj.io", "Application")
APPLICATION_SET = ("argoproj.io", "ApplicationSet")
FLUX_KUSTOMIZATION = ("kustomize.toolkit.fluxcd.io", "Kustomization")


@dataclass(frozen=True, eq=False)
class Unit:
    """Objects that are synced together. The unit of those that nothing in the tree claims has no name."""

    engine: Engine
    name: str = ""
    namespace: str = ""
    sync_options: tuple[str, ...] = ()
    prunes: bool = True
    waits: bool = False
    depends_on: tuple[str, ...] = ()


class _Source(NamedTuple):
    unit: Unit
    path: str
    recursive: bool


def group_kind(document: Document) -> tuple[str, str]:
    return document.api_version.rpartition("/")[0], document.kind


def folders_of(documents: Iterable[Document]) -> dict[str, Path]:
    """Return each file's folder. Standard input gets one that no path can name."""
    files = {document.file for document in documents}
    return {file: Path(STDIN) if file == STDIN else Path(file).parent.resolve() for file in files}


class Units:
    """Finds the units that take a folder."""

    def __init__(self, documents: Iterable[Document], folders: dict[str, Path], built: set[Path]) -> None:
        """`built` are the folders with a kustomization, which reaches into those below it."""
        self._built = built
        self._sources: dict[Path, list[_Source]] = defaultdict(list)
        self._depends_on: dict[str, set[str]] = defaultdict(set)
        self.upstream = cache(self._upstream)
        self.taking = cache(self._taking)
        known = {above for folder in set(folders.values()) for above in (folder, *folder.parents)}
        units: dict[Unit, _Source] = {}
        for document in documents:
            for source in _sources(document):
                units[source.unit] = source
                self._depends_on[source.unit.name].update(source.unit.depends_on)
                if folder := _resolve(source.path, folders[document.file], known):
                    self._sources[folder].append(source)
        # A lone Application is given beside its own manifests, rendered or copied from its path.
        self.sole = next(iter(units)) if len(units) == 1 and not self._sources else None
        if len(units) == 1:
            self._sources[Path(STDIN)] = list(units.values())

    def _taking(self, folder: Path) -> list[Unit]:
        """Return, for each engine, the units whose path is nearest above a folder."""
        units: list[Unit] = []
        for above in (folder, *folder.parents):
            settled = {unit.engine for unit in units}
            units += [
                source.unit
                for source in self._sources.get(above, ())
                if source.unit.engine not in settled
                and (above == folder or source.recursive or above in self._built)
            ]
        return units

    def _upstream(self, unit: Unit) -> set[str]:
        """Return the names of the Kustomizations that a unit depends on, however indirectly."""
        found: set[str] = set()
        pending = list(unit.depends_on)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._depends_on.get(name, ())
        return found


def _resolve(path: str, start: Path, known: set[Path]) -> Path | None:
    """Find a path that counts from the root of a repository, which is somewhere above `start`."""
    relative = os.path.normpath(path.lstrip("/") or ".")
    for root in (start, *start.parents):
        if root / relative in known and (relative != "." or (root / ".git").exists()):
            return root / relative
    return None


def _sources(document: Document) -> Iterator[_Source]:
    spec = fields.mapping(document.body, "spec")
    if group_kind(document) == APPLICATION:
        options = tuple(map(str, fields.items(spec, "syncPolicy", "syncOptions")))
        unit = Unit(Engine.ARGO, document.name, fields.text(spec, "destination", "namespace"), options)
        for source in fields.items(spec, "sources") or [spec.get("source")]:
            if path := fields.text(source, "path"):
                yield _Source(unit, path, recursive=fields.at(source, "directory", "recurse") is True)
    elif group_kind(document) == FLUX_KUSTOMIZATION:
        unit = Unit(
            Engine.FLUX,
            document.name,
            fields.text(spec, "targetNamespace"),
            prunes=spec.get("prune") is not False,
            waits=spec.get("wait") is True or bool(spec.get("healthChecks")),
            depends_on=tuple(fields.text(entry, "name") for entry in fields.items(spec, "dependsOn")),
        )
        yield _Source(unit, fields.text(spec, "path"), recursive=True)
