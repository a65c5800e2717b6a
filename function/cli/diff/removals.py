"""Claims that the new tree no longer has: what becomes of their data, and who was meant to inherit it."""

from collections.abc import Hashable, Iterator

from function.api.claims import IdentityClaim, StorageClaim
from function.cli.diff.changes import Action, Change
from function.cli.diff.side import Side
from function.cli.repository.catalog import fresh_scope
from function.cli.simulation.cluster import Ref
from function.engine.arming import arming


def removals(old: Side, new: Side) -> Iterator[Change]:
    storage = {ref: claim for ref, claim in new.claims.items() if isinstance(claim, StorageClaim)}
    heirs = {_store(claim): claim for claim in storage.values()}
    old_stores = {_store(claim) for claim in old.claims.values() if isinstance(claim, StorageClaim)}
    empty: dict[Hashable, StorageClaim] = {}
    for ref, claim in storage.items():
        if ref not in old.manifests and _store(claim) not in old_stores and _starts_empty(claim):
            for likeness in _likenesses(claim):
                empty.setdefault(likeness, claim)

    for ref, manifest in old.manifests.items():
        if ref in new.manifests:
            continue
        change, gone = Change(Action.DELETE, manifest.document, ref.namespace), old.claims.get(ref)
        if isinstance(gone, StorageClaim):
            _fate(change, old, new, ref, heirs.get(_store(gone)))
            successor = next((empty[each] for each in _likenesses(gone) if each in empty), None)
            if change.loses_data and successor and not old.catalog.is_preview(manifest):
                change.notes.append(_rename(gone, successor))
        elif ref.kind == IdentityClaim.kind:
            change.notes.append("its cloud identity and all its grants are deleted")
        else:
            change.action, change.loses_data = Action.RETAIN, True
            change.notes.append("it was invalid; any data it had stays in the cloud with no claim")
        if manifest.guard.prune:
            change.notes.append("it has a prune guard, so this happens only once someone deletes the claim")
        yield change


def _fate(change: Change, old: Side, new: Side, ref: Ref, heir: StorageClaim | None) -> None:
    claim = old.claims[ref]
    environment = old.environments.get(claim.spec.environment)
    # The new environment is applied before the claim is pruned, so either one can arm it.
    later = new.environments.get(claim.spec.environment)
    if old.catalog.is_armed(old.manifests[ref]) or (later and arming(fresh_scope(claim, later)).armed):
        change.action, change.loses_data = Action.DESTROY, True
        change.notes.append(
            "it is armed: its data is destroyed" + ("" if environment else ", if its environment allows that")
        )
        if heir:
            change.notes.append(
                f"{heir.id} names the same store and would come up empty; disarm this claim first"
            )
        return
    change.action = Action.RETAIN
    if heir:
        change.notes.append(f"its data passes to {heir.id}")
    elif fresh_scope(claim, environment).observing:
        change.notes.append("it only observed its store, which stays as it is")
    else:
        change.loses_data = True
        change.notes.append("its data stays in the cloud, and keeps costing, with no claim")


def _store(claim: StorageClaim) -> Hashable:
    spec = claim.spec
    return claim.kind, spec.environment, spec.import_name or (claim.namespace, claim.storage_name)


def _starts_empty(claim: StorageClaim) -> bool:
    return not (claim.spec.import_name or getattr(claim.spec, "restore_from", None))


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
