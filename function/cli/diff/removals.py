"""Claims that a change removes: what becomes of their data, and which new claim may be a rename."""

from collections.abc import Hashable, Iterator, Mapping

from function.api import names
from function.api.claims import StorageClaim
from function.claims.stages.arming import arming
from function.cli.cluster_view import ClusterView
from function.cli.diff.changes import PlanAction, PlannedChange
from function.cli.diff.pruning import Pruning
from function.cli.repository.claim_index import fresh_context
from function.cli.simulation.cluster import Ref
from function.kinds.identity.claim import IdentityClaim


def leaving(old: ClusterView, new: ClusterView, pruning: Pruning) -> dict[Ref, str]:
    """Return the claims that the cluster loses. For one that the new tree still has, say why."""
    causes = {
        ref: pruning.cause(was, new.manifests[ref]) if ref in new.manifests else ""
        for ref, was in old.manifests.items()
    }
    return {ref: why for ref, why in causes.items() if why or ref not in new.manifests}


def predecessors(old: ClusterView, new: ClusterView, gone: Mapping[Ref, str]) -> dict[Ref, Ref]:
    """Return, for each new claim that names the store of an old one, that old one."""
    storage = {ref: claim for ref, claim in old.claims.items() if isinstance(claim, StorageClaim)}
    # If several old claims name one store, prefer the removed one, and then the one that manages it.
    ordered = sorted(storage, key=lambda ref: (ref in gone, not old.observes(ref)))
    holders = {_store(storage[ref]): ref for ref in ordered}
    return {
        ref: holders[_store(claim)]
        for ref, claim in new.claims.items()
        if ref not in old.manifests and isinstance(claim, StorageClaim) and _store(claim) in holders
    }


def changes(
    old: ClusterView, new: ClusterView, gone: Mapping[Ref, str], pruning: Pruning
) -> Iterator[PlannedChange]:
    storage = {
        ref: claim for ref, claim in new.claims.items() if isinstance(claim, StorageClaim) and ref not in gone
    }
    heirs = {_store(claim): claim for claim in storage.values()}
    old_stores = {_store(claim) for claim in old.claims.values() if isinstance(claim, StorageClaim)}
    empty: dict[Hashable, StorageClaim] = {}
    for ref, claim in storage.items():
        if ref not in old.manifests and _store(claim) not in old_stores and _starts_empty(claim):
            for likeness in _likenesses(claim):
                empty.setdefault(likeness, claim)

    for ref, cause in gone.items():
        manifest, lost = old.manifests[ref], old.claims.get(ref)
        change = PlannedChange(
            PlanAction.DELETE, manifest.document, ref.namespace, notes=[cause] if cause else []
        )
        if isinstance(lost, StorageClaim):
            _fate(change, old, new, ref, heirs.get(_store(lost)))
            successor = next((empty[each] for each in _likenesses(lost) if each in empty), None)
            if change.loses_data and successor and not old.index.is_preview(manifest):
                change.notes.append(_rename(lost, successor))
        elif ref.kind == IdentityClaim.kind:
            change.notes.append("its cloud identity and all its grants are deleted")
        else:
            change.action, change.loses_data = PlanAction.RETAIN, True
            change.notes.append("it was invalid; any data it had stays in the cloud with no claim")
        if pruning.spares(manifest) and not cause:
            change.notes.append("it has a prune guard, so this happens only once someone deletes the claim")
            if isinstance(lost, StorageClaim) and (heir := heirs.get(_store(lost))):
                change.notes.append(
                    f"{heir.id} stalls until you run: kubectl delete {ref.kind} {ref.name} -n {ref.namespace}"
                )
        yield change


def _fate(
    change: PlannedChange, old: ClusterView, new: ClusterView, ref: Ref, heir: StorageClaim | None
) -> None:
    claim, environment, config = old.claims[ref], old.environment_of(ref), old.config_of(ref)
    # The new environment is applied before the claim is pruned, so either one can arm it.
    key = (config.kind, config.name) if config else (names.ENVIRONMENT_KIND, claim.spec.environment)
    configs = [new.configs[key]] if key in new.configs else new.index.configs.get(key, [])
    later = (new.index.environments[each] for each in configs if each in new.index.environments)
    if old.index.is_armed(old.manifests[ref]) or any(
        arming(fresh_context(claim, each)).armed for each in later
    ):
        change.action, change.loses_data = PlanAction.DESTROY, True
        change.notes.append(
            "it is armed: its data is destroyed" + ("" if environment else ", if its environment allows that")
        )
        if heir:
            change.notes.append(
                f"{heir.id} names the same store and would come up empty; disarm this claim first"
            )
        return
    change.action = PlanAction.RETAIN
    if heir:
        change.notes.append(f"its data passes to {heir.id}")
    elif old.observes(ref):
        change.notes.append("it only observed its store, which stays as it is")
    else:
        change.loses_data = True
        change.notes.append("its data stays in the cloud, and keeps costing, with no claim")


def _store(claim: StorageClaim) -> Hashable:
    spec = claim.spec
    return claim.kind, spec.environment, spec.import_name or (claim.namespace, claim.storage_name)


def _starts_empty(claim: StorageClaim) -> bool:
    return not (claim.spec.import_name or claim.restored_from)


def _likenesses(claim: StorageClaim) -> tuple[Hashable, ...]:
    """Keys under which to look for the claim that replaces this one, the likeliest first."""
    return (claim.kind, "in", claim.namespace), (claim.kind, "named", claim.name), claim.kind


def _rename(gone: StorageClaim, added: StorageClaim) -> str:
    warning = f"{added.kind} {added.id} is added, and will come up EMPTY. If this is a rename"
    if gone.spec.import_name:
        return f"{warning}, give it importName: {gone.spec.import_name}"
    if (gone.namespace, gone.spec.environment) == (added.namespace, added.spec.environment):
        return f"{warning}, give it storageName: {gone.storage_name}"
    return f"{warning}, import the store: data does not follow a claim to another namespace or environment"
