"""Tells a repository's clusters apart, so that `logs` in staging is never taken for `logs` in production.

A cluster is a prefix of the routes of its units. It is named by an Application's destination or by a folder
such as `clusters/prod`. Two folders that define the same claim or environment count as two clusters too.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from function.api import names
from function.cli.repository.resemblance import is_claim_type
from function.cli.repository.units import Manifest, Route, shared_length

ClusterId = Route
UNNAMED: ClusterId = ("",)

_PARENTS = ("clusters", "environments", "envs", "overlays", "stages")
_SHARED = ("base", "bases", "common", "shared", "components")


def named_by(folders: Sequence[str]) -> str:
    """Return the cluster that a path's folders name, if they do."""
    found = (name for parent, name in pairwise(folders) if parent in _PARENTS and name not in _SHARED)
    return next(found, "")


def forks(manifests: Iterable[Manifest]) -> set[ClusterId]:
    """Return the clusters that only a repeated claim or environment reveals: where its routes diverge."""
    routes: dict[Hashable, set[Route]] = defaultdict(set)
    for manifest in manifests:
        if manifest.kind == names.ENVIRONMENT_KIND:
            routes[manifest.route[0], manifest.name].add(manifest.route)
        elif is_claim_type(manifest.document.api_version, manifest.kind):
            key = manifest.route[0], manifest.kind, manifest.namespace, manifest.name
            routes[key].add(manifest.route)
    return {
        route[: shared_length(*pair) + 1]
        for rivals in routes.values()
        for pair in pairwise(sorted(rivals))
        for route in pair
        if len(route) > shared_length(*pair)
    }


def enclosing(route: Route, known: set[ClusterId]) -> Iterator[ClusterId]:
    """Yield the cluster that a route leads into, and then those whose objects it is taken to share."""
    yield from (route[:length] for length in range(len(route), 1, -1) if route[:length] in known)
    yield from dict.fromkeys([route[:1], UNNAMED])


def label(cluster: ClusterId) -> str:
    return "/".join(cluster[1:]) or cluster[0]
