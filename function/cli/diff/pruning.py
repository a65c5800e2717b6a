"""Objects that a sync deletes although the new tree still has them."""

from collections.abc import Callable

from function.cli.cluster_view import ClusterView
from function.cli.repository import clusters
from function.cli.repository.catalog import defined_by
from function.cli.repository.units import Manifest


def causes(old: ClusterView, new: ClusterView) -> Callable[[Manifest, Manifest], str]:
    """Return a function that says why an object of both trees is deleted all the same, if it is."""
    before, after = (_containers(view) for view in (old, new))
    pruned = {key: each for key, each in before.items() if key not in after and not each.guard.prune}

    def cause(was: Manifest, now: Manifest) -> str:
        if container := pruned.get(("", now.namespace)) or pruned.get(now.group_kind):
            return f"{container} is removed, and takes it along, guarded or not"
        if was.unit.declarer and not now.unit.declarer and not now.unit.piped:
            return f"{was.unit} no longer syncs it, and nothing else here does"
        return ""

    return cause


def handover(was: Manifest, now: Manifest) -> str:
    """Say why an object that moves between two syncs may be deleted on the way, if it may."""
    units = was.unit, now.unit
    if any(unit.piped for unit in units) or was.guard.prune or not (was.unit.declarer or was.unit.build):
        return ""
    if not (was.unit.declarer or now.unit.declarer or now.unit.build) and was.route == now.route:
        return ""  # The same folder, without its kustomization.
    if (str(was.unit), was.unit.release) == (str(now.unit), now.unit.release):
        return ""
    return f"it moves from {was.unit} to {now.unit} with no prune guard, so the first may delete it"


def _containers(view: ClusterView) -> dict[tuple[str, str], Manifest]:
    """Return the Namespaces by name, and the definitions by the kind that they define."""
    found, around = {}, set(clusters.enclosing(view.cluster, view.catalog.tree.forks))
    for manifest in view.catalog.containers:
        if view.catalog.tree.cluster_of(manifest) not in around:
            continue
        if manifest.group_kind == ("", "Namespace"):
            found["", manifest.name] = manifest
        found |= dict.fromkeys(defined_by(manifest), manifest)
    return found
