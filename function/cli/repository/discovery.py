"""Finds what would be synced.

That is each kustomization, chart or file that nothing else includes, and all that the Applications and Flux
objects in it point to.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from function.cli.progress import track
from function.cli.repository import application_sets, argo, flux, units
from function.cli.repository.built import Built, Unseen
from function.cli.repository.documents import Document, InputError
from function.cli.repository.engines import Engine
from function.cli.repository.gaps import Gap
from function.cli.repository.starts import Layout, Start
from function.cli.repository.surroundings import Surroundings
from function.cli.repository.units import DECLARERS, Manifest, Unit

MAX_READINGS = 8
MAX_UNITS = 20_000
MAX_DEPTH = 30

_BUILDERS: dict[tuple[str, str], Callable[[Unit, Manifest, Surroundings], Built]] = {
    units.APPLICATION: lambda _, declarer, around: argo.build(declarer, around),
    units.APPLICATION_SET: lambda _, declarer, around: application_sets.build(declarer, around),
    units.FLUX_KUSTOMIZATION: flux.build_kustomization,
    units.HELM_RELEASE: flux.build_release,
}


@dataclass
class Found:
    manifests: list[Manifest] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    # The names of the clusters for which each file or folder was read.
    used: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, other: "Found") -> None:
        self.manifests += other.manifests
        self.gaps += other.gaps
        for path, clusters in other.used.items():
            self.used[path] |= clusters


class Roles(NamedTuple):
    """How a tree was read. The new tree of a comparison is read in the light of the old one's."""

    # The keys of the starts that something else included, and of those that were synced by themselves.
    included: frozenset[object] = frozenset()
    alone: frozenset[object] = frozenset()
    # The URLs under which the tree names its own repository.
    urls: frozenset[str] = frozenset()


class Discovery:
    """Reads a tree. In a comparison, `before` is how the old tree was read.

    Without it, a base that has lost its last user would be taken for one that is synced by itself.
    """

    def __init__(self, around: Surroundings, engine: Engine | None, namespace: str, before: Roles) -> None:
        self._around, self._engine, self._namespace, self._before = around, engine, namespace, before
        self._read: dict[Start, Built] = {}
        self._units = 0

    def run(self, starts: Sequence[Start]) -> tuple[Found, Roles]:
        for _ in range(MAX_READINGS):
            self._units = 0
            found, roles = self._reading(starts)
            if self._around.learn(found.manifests):
                return found, roles._replace(urls=self._around.own_urls)
        raise InputError(
            f"Flux's sources and variables still change each other after {MAX_READINGS} readings"
        )

    def _reading(self, starts: Sequence[Start]) -> tuple[Found, Roles]:
        results: dict[Start, Found] = {}
        used: dict[Path, set[str]] = defaultdict(set)
        pipe_declarer = self._pipe_declarer(starts)
        for start in track(sorted(starts, key=_likely_includer), "Reading"):
            if start.key not in self._before.included and not self._is_included(start, used):
                results[start] = self._from_start(start, pipe_declarer)
                for path, clusters in results[start].used.items():
                    used[path] |= clusters if path != start.real else set()
        included = {start for start in starts if self._is_included(start, used)}
        alone = [start for start in starts if start in results and start not in included]
        found = Found()
        for start in alone:
            found.add(results[start])
        if pipe_declarer:
            self._hand_over(
                found,
                pipe_declarer,
                {each for start in alone if start.location.is_pipe for each in results[start].manifests},
            )
        return found, Roles(frozenset(each.key for each in included), frozenset(each.key for each in alone))

    def _is_included(self, start: Start, used: dict[Path, set[str]]) -> bool:
        clusters = used.get(start.real, set())
        # What was synced by itself does not stop because another cluster now builds on it.
        return start.route[0] in clusters if start.key in self._before.alone else bool(clusters)

    def _built(self, start: Start) -> Built:
        if start not in self._read:
            self._read[start] = start.read(self._around.tools, self._namespace)
        return self._read[start]

    def _pipe_declarer(self, starts: Sequence[Start]) -> Document | None:
        """Return the one Application or Flux object beside a pipe: the pipe is taken as its build."""
        if not any(start.location.is_pipe for start in starts):
            return None
        plain = (start for start in starts if start.layout in (Layout.GIVEN, Layout.FILE, Layout.COVERED))
        found = [each for start in plain for each in self._built(start).documents if self._declares(each)]
        return found[0] if len(found) == 1 and found[0].group_kind != units.APPLICATION_SET else None

    def _hand_over(self, found: Found, document: Document, piped: set[Manifest]) -> None:
        declarer = next((each for each in found.manifests if each.document is document), None)
        if declarer is None or (declarer in piped and declarer.group_kind == units.HELM_RELEASE):
            return
        unit = self._unit(declarer)
        unit.has_unknowns = unit.engine is not Engine.ARGO
        unit.route = declarer.route
        found.manifests = [
            Manifest.of(each.document, unit, self._namespace)
            if each in piped and each is not declarer
            else each
            for each in found.manifests
        ]

    def _from_start(self, start: Start, pipe_declarer: Document | None) -> Found:
        is_build = start.layout in (Layout.KUSTOMIZATION, Layout.CHART)
        unit = Unit(
            start.route,
            build="/".join(start.route[1:]) or "." if is_build else "",
            piped=start.location.is_pipe,
        )
        found = self._taken(unit, self._built(start))
        for declarer in [each for each in found.manifests if self._declares(each.document)]:
            if start.location.is_pipe and declarer.document is not pipe_declarer:
                # The work tree need not be the revision that the pipe came from.
                unseen = Unseen(f"{declarer.kind}/{declarer.name}", "what a pipe declares is not followed")
                found.gaps.append(Gap(unit, unseen.given(declarer.document.get("spec"))))
            elif declarer.document is not pipe_declarer:
                below = self._from_declarer(declarer, frozenset())
                if start.real in below.used:
                    # It syncs itself, as a root Application does, so the cluster gets what that unit builds.
                    return below
                found.add(below)
        return found

    def _from_declarer(self, declarer: Manifest, above: frozenset[object]) -> Found:
        unit = self._unit(declarer)
        identity = unit.route[0], declarer.group_kind, declarer.namespace, declarer.name
        if identity in above:
            return Found()
        self._units += 1
        if self._units > MAX_UNITS or len(above) > MAX_DEPTH:
            raise declarer.document.error(
                f"units are more than {MAX_UNITS}, or nested deeper than {MAX_DEPTH}"
            )
        try:
            built = _BUILDERS[declarer.group_kind](unit, declarer, self._around)
        except InputError as error:
            address = f"{declarer.kind}/{declarer.name}"
            built = Built(unseen=[Unseen(address, error.message, failed=True)])
        found = self._taken(unit, built)
        for inner in [each for each in found.manifests if self._declares(each.document)]:
            found.add(self._from_declarer(inner, above | {identity}))
        return found

    def _unit(self, declarer: Manifest) -> Unit:
        parent = declarer.unit
        cluster = argo.destination(declarer) or flux.destination(declarer) or declarer.route[0]
        route = (cluster, *declarer.route[1:], declarer.name)
        return Unit(route, declarer, DECLARERS[declarer.group_kind], has_unknowns=parent.has_unknowns)

    def _taken(self, unit: Unit, built: Built) -> Found:
        found = Found([Manifest.of(each, unit, self._namespace) for each in built.documents])
        found.gaps = [Gap(unit, each) for each in built.unseen]
        found.used.update({path: {unit.route[0]} for path in built.used})
        return found

    def _declares(self, document: Document) -> bool:
        engine = DECLARERS.get(document.group_kind)
        return engine is not None and self._engine in (
            None,
            engine,
            Engine.FLUX if engine is Engine.HELM else None,
        )


def _likely_includer(start: Start) -> tuple[object, ...]:
    """Order so that few starts are built only to turn out to be part of another."""
    rank = {Layout.COVERED: 3, Layout.CHART: 2}.get(
        start.layout, int(not start.route[0] or start.layout is Layout.FILE)
    )
    return rank, "base" in start.route, len(start.route)
