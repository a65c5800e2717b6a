"""Whether a sync deletes an object that has left it, or one that the new tree still has."""

from collections import defaultdict

from function.cli.cluster_view import ClusterView
from function.cli.repository import clusters, engines
from function.cli.repository.claim_index import defined_by
from function.cli.repository.units import Manifest, Unit


class Pruning:
    """What one change does to the objects of one cluster."""

    def __init__(self, old: ClusterView, new: ClusterView) -> None:
        self._declared = {_name(each) for each in new.index.tree.declarers}
        after = _containers(new)
        self._lost = {
            key: why
            for key, found in _containers(old).items()
            if (why := self._loss(found, after.get(key, [])))
        }

    def spares(self, was: Manifest) -> bool:
        """Tell whether an object's guard keeps it once it has left its sync, or that sync has gone."""
        declarer = was.unit.declarer
        return was.guard.delete if declarer and _name(declarer) not in self._declared else was.guard.prune

    def cause(self, was: Manifest, now: Manifest) -> str:
        """Say why an object of both trees is deleted all the same, if it is."""
        if why := self._lost.get(("", now.namespace)) or self._lost.get(now.group_kind):
            return f"{why}, and takes it along, guarded or not"
        if was.unit.declarer and not now.unit.declarer and not now.unit.piped:
            return f"{was.unit} no longer syncs it, and nothing else here does"
        if _is_hook(now) and not _is_hook(was):
            return "it becomes a hook, which is deleted and made again"
        return ""

    def handover(self, was: Manifest, now: Manifest) -> str:
        """Say why an object may be deleted while it, or what applies it, moves between two syncs."""
        old, new = was.unit, now.unit
        if old.piped or new.piped or not (old.declarer or old.build):
            return ""
        if not (old.declarer or new.declarer or new.build) and was.route == now.route:
            return ""  # The same folder, without its kustomization.
        if _identity(old) != _identity(new):
            move = f"{old} is replaced" if str(old) == str(new) else f"{was} moves from {old} to {new}"
            return "" if self.spares(was) else f"{move}, and no guard keeps the old sync from deleting it"
        return (
            self.handover(old.declarer, new.declarer)
            if old.declarer and new.declarer and not was.guard.delete
            else ""
        )

    def _loss(self, before: list[Manifest], after: list[Manifest]) -> str:
        if not after:
            return "" if all(map(self.spares, before)) else f"{before[0]} is removed"
        risks = [self.handover(was, now) if was.unit.declarer else "" for was in before for now in after]
        return risks[0] if all(risks) else ""


def _name(declarer: Manifest) -> tuple[str, ...]:
    return declarer.route[0], declarer.kind, declarer.namespace, declarer.name


def _identity(unit: Unit) -> tuple[str, ...]:
    return (*_name(unit.declarer)[1:], *unit.release) if unit.declarer else (unit.build,)


def _is_hook(manifest: Manifest) -> bool:
    return engines.hook_key(manifest.engine, manifest.annotations) is not None


def _containers(view: ClusterView) -> dict[tuple[str, str], list[Manifest]]:
    """Return the Namespaces by name, and the definitions by the kind that they define."""
    tree, found = view.index.tree, defaultdict(list)
    around = set(clusters.enclosing(view.cluster, tree.forks))
    for manifest in (each for each in view.index.containers if tree.cluster_of(each) in around):
        for key in list(defined_by(manifest)) or [("", manifest.name)]:
            found[key].append(manifest)
    return found
