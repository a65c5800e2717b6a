"""A repository as it would be synced: each object with its unit, its cluster and its place in the order."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cache

from function.api import names
from function.cli.repository import clusters, engines, units
from function.cli.repository.clusters import ClusterId
from function.cli.repository.discovery import Found, Roles
from function.cli.repository.engines import Engine
from function.cli.repository.units import CRD, XRD, Manifest, Unit


class Order(Enum):
    """When one object is ready, compared with when another is applied."""

    BEFORE = auto()
    TOGETHER = auto()
    AFTER = auto()
    UNKNOWN = auto()


class Tree:
    """What was found. `engine` stands in for the units that nothing declares."""

    def __init__(self, found: Found, roles: Roles, engine: Engine | None) -> None:
        self.guessed = engine is None
        self.roles, self.gaps = roles, found.gaps
        self.manifests = _with_plain_files_together(found.manifests, engine)
        self.forks = clusters.forks(self.manifests)
        self._declarers: dict[tuple[tuple[str, str], str], list[Manifest]] = defaultdict(list)
        self.declarers = [each for each in self.manifests if each.group_kind in units.DECLARERS]
        for manifest in self.declarers:
            self._declarers[manifest.group_kind, manifest.name].append(manifest)
        self._upstream = cache(self._find_upstream)

    def cluster_of(self, manifest: Manifest) -> ClusterId:
        return next(clusters.enclosing(manifest.route, self.forks))

    def order(self, first: Manifest, second: Manifest) -> Order:
        """Return when `first` is ready, against when `second` is applied."""
        if first.position is None or second.position is None:
            return Order.UNKNOWN
        if _may_be_for_reference(first) and first.document.file != second.document.file:
            return Order.UNKNOWN
        if first.unit is second.unit:
            if first.position == second.position:
                return Order.TOGETHER
            return Order.BEFORE if first.position < second.position else Order.AFTER
        if not all(each.unit.declarer and not each.engine.has_waves for each in (first, second)):
            return Order.UNKNOWN
        if (awaited := self._awaited(first, second.unit)) is not None:
            # Flux waits for a plain CRD whether it is told to or not.
            return Order.BEFORE if awaited or first.group_kind == CRD else Order.TOGETHER
        return Order.TOGETHER if self._awaited(second, first.unit) is None else Order.AFTER

    def sure_of(self, first: Manifest, second: Manifest) -> bool:
        """Tell whether the manifests prove `order`. If it rests on a guess, a finding is only a warning."""
        unit = first.unit
        if unit is not second.unit:
            # Kustomizations that know nothing of each other may be on different clusters.
            return self.order(first, second) is Order.AFTER
        if _may_be_for_reference(first):
            return False
        if unit.declarer or unit.doubtful:
            return not unit.doubtful
        return bool(unit.build) or first.folder == second.folder or unit.engine is not Engine.FLUX

    def holds_up(self, first: Manifest, second: Manifest) -> bool:
        """Tell whether `second` is not applied until `first` is ready. Flux can be told not to wait."""
        if self.order(second, first) is not Order.AFTER:
            return False
        if first.unit is not second.unit:
            return bool(self._awaited(first, second.unit))
        # Helm always waits for a hook, but for plain objects only if its release does.
        is_hook = engines.hook_key(first.engine, first.annotations) is not None
        return first.engine is not Engine.HELM or is_hook or first.unit.waits_for(first)

    def applies(self, declarer: Manifest, manifest: Manifest) -> bool:
        """Tell whether a Kustomization or HelmRelease applies an object, however indirectly."""
        above = (unit.declarer for unit in manifest.unit.lineage())
        return any(each and each.document is declarer.document for each in above)

    def follows(self, manifest: Manifest, declarer: Manifest) -> bool:
        """Tell whether an object is applied only once a Kustomization or HelmRelease is ready."""
        key = declarer.group_kind, declarer.name
        return any(key in self._upstream(unit) for unit in manifest.unit.lineage())

    def dependency(self, declarer: Manifest, name: str) -> Manifest | None:
        """Return what one name in a `dependsOn` stands for."""
        return units.nearest(self._declarers.get((declarer.group_kind, name), ()), declarer.route, "")

    def _awaited(self, first: Manifest, second: Unit) -> bool | None:
        """Tell whether `second` waits for `first` to be ready; None if it does not even start after it."""
        upstream = {name for unit in second.lineage() for name in self._upstream(unit)}
        waits = True
        while declarer := first.unit.declarer:
            waits &= first.unit.waits_for(first)
            if (declarer.group_kind, declarer.name) in upstream:
                return waits
            first = declarer
        return None

    def _find_upstream(self, unit: Unit) -> set[tuple[tuple[str, str], str]]:
        """Return the kind and name of all that a unit depends on, however indirectly."""
        found: set[tuple[tuple[str, str], str]] = set()
        pending = [unit.declarer] if unit.declarer else []
        while pending:
            declarer = pending.pop()
            for name in units.dependencies(declarer):
                if (key := (declarer.group_kind, name)) not in found:
                    found.add(key)
                    pending += filter(None, [self.dependency(declarer, name)])
        return found


class Index:
    """Manifests by a name they answer to. Of several, the nearest answers, and none from another cluster."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._entries: dict[Hashable, Manifest] = {}

    def add(self, key: Hashable, manifest: Manifest) -> None:
        own, *wider = clusters.enclosing(manifest.route, self._tree.forks)
        scopes = [
            (manifest.unit, manifest.folder),
            (manifest.unit, own),
            own,
            *(("in", each) for each in wider),
        ]
        for scope in scopes:
            for namespace in (manifest.namespace, None):
                self._entries.setdefault((scope, namespace, key), manifest)

    def find(self, key: Hashable, asker: Manifest, namespace: str = "") -> Manifest | None:
        """Look in a namespace. An unknown one, on either side, may turn out to be any."""
        for scope in self._scopes(asker):
            for candidate in (namespace, "" if namespace else None):
                if found := self._entries.get((scope, candidate, key)):
                    return found
        return None

    def _scopes(self, asker: Manifest) -> Iterator[Hashable]:
        enclosing = list(clusters.enclosing(asker.route, self._tree.forks))
        yield asker.unit, asker.folder
        yield asker.unit, enclosing[0]
        yield from enclosing
        yield "in", enclosing[0]


def _may_be_for_reference(manifest: Manifest) -> bool:
    """An environment is often given only so that claims can be checked. One that is synced has a wave."""
    return (
        manifest.kind == names.ENVIRONMENT_KIND
        and not (manifest.unit.declarer or manifest.unit.build)
        and engines.wave_key(manifest.engine, manifest.annotations) not in manifest.annotations
        and engines.hook_key(manifest.engine, manifest.annotations) is None
    )


def _installs_holdfast(manifest: Manifest) -> bool:
    """Holdfast's own chart is a release of its own, even where its output is given along with an app."""
    return manifest.labels.get("app.kubernetes.io/name") == "holdfast"


def _with_plain_files_together(manifests: Sequence[Manifest], engine: Engine | None) -> list[Manifest]:
    """Undeclared plain files are one sync. Where other units are declared, each folder is at most one."""
    declarers = [each for each in manifests if each.group_kind in units.DECLARERS]
    # A HelmRelease says nothing of how the files around it are synced.
    doubtful = any(each.group_kind != units.HELM_RELEASE for each in declarers)
    guess = engine or _guess(manifests, declarers)
    shared: dict[Hashable, Unit] = {}
    together = []
    for manifest in manifests:
        unit = manifest.unit
        if not unit.declarer:
            # Flux runs a chart through Helm, where Argo CD only renders it.
            unit.engine = Engine.HELM if guess is Engine.FLUX and manifest.document.templated else guess
            unit.doubtful = doubtful and not unit.piped
            unit.has_unknowns = guess is Engine.FLUX
            if not unit.build:
                key = unit.engine, unit.doubtful, manifest.folder if doubtful else unit.route[0]
                sync = shared.setdefault((key, _installs_holdfast(manifest)), replace(unit))
                manifest = replace(manifest, unit=sync)
        together.append(manifest)
    return together


def _guess(manifests: Sequence[Manifest], declarers: Sequence[Manifest]) -> Engine:
    if declarers:
        return (
            Engine.ARGO
            if any(units.DECLARERS[each.group_kind] is Engine.ARGO for each in declarers)
            else Engine.FLUX
        )
    # Definitions are often vendored with the annotations of every engine, so they are asked last.
    keys: dict[bool, set[str]] = {False: set(), True: set()}
    for manifest in manifests:
        keys[manifest.group_kind in (CRD, XRD)].update(manifest.annotations)
    return engines.shown_by(keys[False]) or engines.shown_by(keys[True]) or Engine.ARGO
