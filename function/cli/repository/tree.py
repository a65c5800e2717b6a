"""A tree of manifests as it would be synced: each object with its unit, namespace and place in the order."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from function.cli.repository import engines, fields
from function.cli.repository.documents import Document
from function.cli.repository.engines import Engine, Guard, Position
from function.cli.repository.kustomize import Kustomizations
from function.cli.repository.units import (
    APPLICATION,
    APPLICATION_SET,
    FLUX_KUSTOMIZATION,
    Unit,
    Units,
    folders_of,
    group_kind,
)

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
XRD = ("apiextensions.crossplane.io", "CompositeResourceDefinition")


@dataclass(frozen=True, eq=False)
class Manifest:
    """One object in one unit. A document that two units take is two manifests."""

    document: Document
    group_kind: tuple[str, str]
    unit: Unit
    folder: Path
    namespace: str  # empty when nothing in the tree says
    annotations: dict[str, Any]

    @property
    def kind(self) -> str:
        return self.group_kind[1]

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def engine(self) -> Engine:
        return self.unit.engine

    @cached_property
    def position(self) -> Position | None:
        return engines.position(self.engine, self.annotations)

    @property
    def guard(self) -> Guard:
        if not self.unit.prunes:
            return Guard(prune=True, delete=True)
        # Flux takes its guard as a label too.
        labels = (
            fields.mapping(self.document.body, "metadata", "labels") if self.engine is Engine.FLUX else {}
        )
        guard = engines.guard(self.engine, labels | self.annotations, self.unit.sync_options)
        # Argo CD leaves plain CRDs behind when an application is deleted.
        return guard._replace(delete=True) if (self.engine, self.group_kind) == (Engine.ARGO, CRD) else guard

    def __str__(self) -> str:
        return f"{self.kind} {self.name or fields.text(self.document.body, 'metadata', 'generateName')}"


class Order(Enum):
    """How one manifest stands to another."""

    BEFORE = auto()
    TOGETHER = auto()
    AFTER = auto()
    UNKNOWN = auto()


class Tree:
    """The manifests of some documents. `engine` and `namespace` stand in where the documents are silent."""

    def __init__(
        self, documents: Sequence[Document], engine: Engine | None = None, namespace: str = ""
    ) -> None:
        folders = folders_of(documents)
        kustomizations = Kustomizations(documents, folders)
        documents = [document for document in documents if not kustomizations.is_patch(document)]
        counts = Counter(map(group_kind, documents))
        self.guessed = engine is None
        self._units = Units(documents, folders, kustomizations.folders)
        self._several = counts[APPLICATION] + counts[FLUX_KUSTOMIZATION] > 1 or APPLICATION_SET in counts
        sole = self._units.sole
        rest = sole if sole and engine in (None, sole.engine) else Unit(engine or _guess(documents, counts))
        above = cache(kustomizations.above)
        self.manifests: list[Manifest] = []
        for document in documents:
            folder = folders[document.file]
            units = [unit for unit in self._units.taking(folder) if engine in (None, unit.engine)]
            self.manifests += [
                _manifest(document, unit, folder, above(folder), namespace) for unit in units or [rest]
            ]

    def order(self, first: Manifest, second: Manifest) -> Order:
        """Return when `first` is ready, against when `second` is applied."""
        if first.position is None or second.position is None:
            return Order.UNKNOWN
        if first.unit is second.unit:
            if first.position == second.position:
                return Order.TOGETHER
            return Order.BEFORE if first.position < second.position else Order.AFTER
        if not all(manifest.engine is Engine.FLUX and manifest.unit.name for manifest in (first, second)):
            return Order.UNKNOWN
        if first.unit.name in self._units.upstream(second.unit):
            # Flux waits for a plain CRD whether it is told to or not.
            return Order.BEFORE if first.unit.waits or first.group_kind == CRD else Order.TOGETHER
        return Order.AFTER if second.unit.name in self._units.upstream(first.unit) else Order.TOGETHER

    def sure_of(self, first: Manifest, second: Manifest) -> bool:
        """Tell whether `order` is certain, and not just what is left for want of knowing better."""
        if first.unit is not second.unit:
            # Kustomizations that know nothing of each other may be on different clusters.
            return self.order(first, second) is Order.AFTER
        split = self._several or first.engine is Engine.FLUX
        return bool(first.unit.name) or first.folder == second.folder or not split


class Index:
    """Manifests by a name they answer to. Of several, as in one overlay per stage, the nearest answers."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, Manifest] = {}

    def add(self, key: Hashable, manifest: Manifest) -> None:
        for scope in _scopes(manifest):
            for namespace in (manifest.namespace, None):
                self._entries.setdefault((scope, namespace, key), manifest)

    def find(self, key: Hashable, asker: Manifest, namespace: str = "") -> Manifest | None:
        """Look in a namespace. An unknown one, on either side, may turn out to be any."""
        for scope in _scopes(asker):
            for candidate in (namespace, "" if namespace else None):
                if found := self._entries.get((scope, candidate, key)):
                    return found
        return None


def _scopes(manifest: Manifest) -> Iterator[Hashable]:
    yield manifest.unit, manifest.folder
    yield manifest.unit
    yield manifest.engine
    yield None


def _manifest(
    document: Document, unit: Unit, folder: Path, kustomization: dict[str, Any], fallback: str
) -> Manifest:
    written = fields.text(kustomization, "namespace") or document.namespace
    # Flux's targetNamespace overrides what is written; Argo CD's destination only fills it in.
    namespace = (unit.namespace or written) if unit.engine is Engine.FLUX else (written or unit.namespace)
    annotations = _annotations(document) | fields.mapping(kustomization, "commonAnnotations")
    return Manifest(document, group_kind(document), unit, folder, namespace or fallback, annotations)


def _annotations(document: Document) -> dict[str, Any]:
    return fields.mapping(document.body, "metadata", "annotations")


def _guess(documents: Sequence[Document], counts: Counter[tuple[str, str]]) -> Engine:
    if APPLICATION in counts or APPLICATION_SET in counts:
        return Engine.ARGO
    if FLUX_KUSTOMIZATION in counts:
        return Engine.FLUX
    # Definitions are often vendored with the annotations of every engine, so they are asked last.
    keys: dict[bool, set[str]] = {False: set(), True: set()}
    for document in documents:
        keys[group_kind(document) in (CRD, XRD)].update(_annotations(document))
    return engines.shown_by(keys[False]) or engines.shown_by(keys[True]) or Engine.ARGO
