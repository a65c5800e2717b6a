"""What can be told of a new or edited claim from the manifests alone, even without its environment."""

from collections.abc import Iterator

from function.api import names
from function.api.base import IMMUTABLE
from function.api.claims import Claim, StorageClaim
from function.engine import irreversible
from function.local.diff.changes import Action, Change, edits
from function.local.diff.side import Side
from function.local.simulation.cluster import Ref


def written(old: Side, new: Side, ref: Ref) -> Change:
    """Compare one claim of the new tree with its old self. An unchanged one gives an empty update."""
    manifest = new.manifests[ref]
    change = Change(
        Action.UPDATE if ref in old.manifests else Action.CREATE, manifest.document, ref.namespace
    )
    before, after = old.claims.get(ref), new.claims.get(ref)
    if ref in old.manifests:
        effective = bool(before and after)
        change.edits += edits(old.spec(ref, effective=effective), new.spec(ref, effective=effective), "spec")
        change.edits += edits(old.manifests[ref].annotations, manifest.annotations, "metadata.annotations")
    if after is None:
        # One that was invalid already, in just this way, is no part of this change.
        stale = ref in old.manifests and not change.edits and before is None
        change.refuse(*(() if stale else new.problems(manifest)))
        return change
    if before:
        change.refuse(*_immutables(before, after))
    if change.action is Action.REFUSED:
        return change
    if before:
        _irreversible(change, before, after)
    _takeover(change, before, after)
    was_armed = before is not None and old.catalog.is_armed(old.manifests[ref])
    if new.catalog.is_armed(manifest) and not was_armed and not new.catalog.is_preview(manifest):
        change.notes.append("it becomes armed: from now on, deleting the claim destroys its data")
    if before and old.manifests[ref].guard.prune and not manifest.guard.prune:
        change.notes.append("it loses its prune guard")
    return change


def _immutables(before: Claim, after: Claim) -> Iterator[str]:
    """The API server refuses these before the function sees them."""
    for name, field in type(after.spec).model_fields.items():
        if field.json_schema_extra == IMMUTABLE and getattr(before.spec, name) != getattr(after.spec, name):
            yield f"spec.{field.alias} cannot change once the claim exists"


def _irreversible(change: Change, before: Claim, after: Claim) -> None:
    """An annotation that the old tree has too was used up there, as it would be in the cluster."""
    found = irreversible.changes(irreversible.claimed(after), irreversible.claimed(before))
    for each in irreversible.confirmations(found, after):
        old, new = (claim.metadata.annotations.get(each.annotation) for claim in (before, after))
        if each.accepts(new) and new != old:
            change.loses_data = True
            change.notes.append(each.consequence)
        else:
            change.refuse(f"{each.consequence}, so it needs the annotation {each.line(old)}")


def _takeover(change: Change, before: Claim | None, after: Claim) -> None:
    """Only the cluster can see what an import would lose, so the value cannot be checked here."""
    if not _writes_to_an_import(after):
        return
    old, new = (claim and claim.metadata.annotations.get(names.CONFIRM_TAKEOVER) for claim in (before, after))
    if new and new != old:
        change.loses_data = True
        change.notes.append(irreversible.TAKEOVER.consequence.format("what the claim's message has listed"))
    elif not _writes_to_an_import(before):
        change.notes.append(
            f"it takes over an import, and is held for {names.CONFIRM_TAKEOVER} if that would lose anything"
        )


def _writes_to_an_import(claim: Claim | None) -> bool:
    return (
        isinstance(claim, StorageClaim) and bool(claim.spec.import_name) and claim.spec.management == "Full"
    )
