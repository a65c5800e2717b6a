"""Units of sync, such as an Argo CD Application or a HelmRelease, and the objects in them.

Waves order objects only within one unit, so comparing them across a whole repository would be wrong.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from function.cli.repository import engines, fields
from function.cli.repository.documents import Document
from function.cli.repository.engines import Engine, Position, PruneProtection

APPLICATION = ("argoproj.io", "Application")
APPLICATION_SET = ("argoproj.io", "ApplicationSet")
FLUX_KUSTOMIZATION = ("kustomize.toolkit.fluxcd.io", "Kustomization")
HELM_RELEASE = ("helm.toolkit.fluxcd.io", "HelmRelease")
CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
XRD = ("apiextensions.crossplane.io", "CompositeResourceDefinition")
# The kinds that declare a unit, and what applies that unit's objects.
DECLARERS = {
    APPLICATION: Engine.ARGO,
    APPLICATION_SET: Engine.ARGO,
    FLUX_KUSTOMIZATION: Engine.FLUX,
    HELM_RELEASE: Engine.HELM,
}

# A cluster's name, empty if nothing gives one; then the folders and the units through which a unit was found.
Route = tuple[str, ...]


@dataclass(eq=False)
class Unit:
    """Objects that are synced together."""

    route: Route
    # None where nothing in the repository says what syncs these objects. The engine is then a guess.
    declarer: "Manifest | None" = None
    engine: Engine = Engine.ARGO
    # For an undeclared unit that is a kustomization or a chart: its folder.
    build: str = ""
    # For a HelmRelease: the name of its chart.
    chart: str = ""
    piped: bool = False
    # Other units are declared, so nothing may sync this one at all.
    doubtful: bool = False
    # A `${NAME}` that is left in one of its objects stands for a value that only the cluster has.
    has_unknowns: bool = False

    @property
    def name(self) -> str:
        return self.declarer.name if self.declarer else ""

    @property
    def spec(self) -> dict[str, Any]:
        return fields.mapping(self.declarer.document.body, "spec") if self.declarer else {}

    @property
    def namespace(self) -> str:
        """Where its objects go, unless they say. Flux's Kustomization overrides what they say."""
        if self.declarer and self.declarer.group_kind == HELM_RELEASE:
            return fields.text(self.spec, "targetNamespace") or self.declarer.namespace
        return fields.text(self.spec, "targetNamespace") or fields.text(self.spec, "destination", "namespace")

    @property
    def release(self) -> tuple[str, ...]:
        """For a HelmRelease: what names its release. Flux uninstalls the old one when any of it changes."""
        names = ("releaseName", "targetNamespace", "storageNamespace") if self.engine is Engine.HELM else ()
        return (*(fields.text(self.spec, name) for name in names), self.chart)

    @property
    def sync_options(self) -> list[str]:
        return list(map(str, fields.items(self.spec, "syncPolicy", "syncOptions")))

    @property
    def guard(self) -> PruneProtection:
        """What a Flux Kustomization spares of all its objects. Argo CD before 3.4 has no such setting."""
        if self.engine is not Engine.FLUX:
            return PruneProtection(prune=False, delete=False)
        keeps = self.spec.get("prune") is False
        policy = fields.text(self.spec, "deletionPolicy") or "MirrorPrune"
        return PruneProtection(prune=keeps, delete=keeps if policy == "MirrorPrune" else policy == "Orphan")

    def waits_for(self, manifest: "Manifest") -> bool:
        """Tell whether Flux calls it ready only once one of its objects is."""
        if self.engine is Engine.HELM:
            return not any(fields.at(self.spec, action, "disableWait") for action in ("install", "upgrade"))
        checked = (
            (fields.text(each, "kind"), fields.text(each, "name"))
            for each in fields.items(self.spec, "healthChecks")
        )
        return self.spec.get("wait") is True or (manifest.kind, manifest.name) in checked

    def lineage(self) -> Iterator["Unit"]:
        """Yield this unit, the one that applies its declarer, and so on."""
        yield self
        if self.declarer:
            yield from self.declarer.unit.lineage()

    def __str__(self) -> str:
        return str(self.declarer or self.build or "plain files")


@dataclass(frozen=True, eq=False)
class Manifest:
    """One object in one unit. A file that two units take gives two manifests for each object."""

    document: Document
    unit: Unit
    # Its unit's route, except for plain files, of which one unit may have several folders.
    route: Route
    # Empty when nothing in the tree says.
    namespace: str

    @classmethod
    def of(cls, document: Document, unit: Unit, fallback: str) -> "Manifest":
        overrides = unit.declarer and unit.declarer.group_kind == FLUX_KUSTOMIZATION
        choices = (unit.namespace, document.namespace) if overrides else (document.namespace, unit.namespace)
        return cls(document, unit, unit.route, next(filter(None, choices), fallback))

    @cached_property
    def group_kind(self) -> tuple[str, str]:
        return self.document.group_kind

    @property
    def kind(self) -> str:
        return self.group_kind[1]

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def applied(self) -> Document:
        """The object with its namespace written out."""
        document = self.document
        if self.namespace == document.namespace or not isinstance(document.get("metadata"), dict):
            return document
        return replace(
            document, body=fields.merged(document.body, {"metadata": {"namespace": self.namespace}})
        )

    @property
    def folder(self) -> str:
        return self.document.file.rpartition("/")[0]

    @property
    def annotations(self) -> dict[str, Any]:
        return fields.mapping(self.document.body, "metadata", "annotations")

    @property
    def labels(self) -> dict[str, Any]:
        return fields.mapping(self.document.body, "metadata", "labels")

    @property
    def engine(self) -> Engine:
        return self.unit.engine

    @cached_property
    def position(self) -> Position | None:
        return engines.position(self.engine, self.annotations)

    @property
    def guard(self) -> PruneProtection:
        own, shared = engines.guard(self.engine, self.annotations, self.labels), self.unit.guard
        # Argo CD leaves plain CRDs behind when an application is deleted.
        left_behind = (self.engine, self.group_kind) == (Engine.ARGO, CRD)
        return PruneProtection(own.prune or shared.prune, own.delete or shared.delete or left_behind)

    def __str__(self) -> str:
        return f"{self.kind} {self.name or fields.text(self.document.body, 'metadata', 'generateName')}"


def dependencies(declarer: Manifest) -> list[str]:
    return [fields.text(entry, "name") for entry in fields.items(declarer.document.body, "spec", "dependsOn")]


def shared_length(one: Route, other: Route) -> int:
    """Return how many steps two routes take together."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def nearest(candidates: Iterable[Manifest], to: Route, namespace: str) -> Manifest | None:
    """Of some objects with one name, return the one that a unit in this place and namespace would find."""
    possible = [
        each
        for each in candidates
        if (each.namespace in (namespace, "") or not namespace)
        and (each.route[0] in (to[0], "") or not to[0])
    ]
    return max(possible, key=lambda each: shared_length(each.route, to), default=None)
