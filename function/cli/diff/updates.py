"""What can be told of a new or edited claim from the manifests alone, even without its environment."""

import operator
from collections.abc import Iterator
from functools import partial

from function.api import names
from function.api.base import IMMUTABLE
from function.api.claims import CacheClaim, Claim, StorageClaim
from function.cli.diff.changes import Action, Change, edits
from function.cli.diff.side import Side
from function.cli.repository.catalog import fresh_scope
from function.cli.simulation.cluster import Ref
from function.engine import irreversible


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
    _irreversible(change, before, after, observed=_observes(old, before), observing=_observes(new, after))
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


def _observes(side: Side, claim: Claim | None) -> bool:
    return claim is not None and fresh_scope(claim, side.environments.get(claim.spec.environment)).observing


def _irreversible(
    change: Change, before: Claim | None, after: Claim, *, observed: bool, observing: bool
) -> None:
    """Only the cluster sees the store, so every new confirmation counts as a loss, whatever it is for."""
    if observing or not isinstance(after, StorageClaim):
        return
    # An annotation that the old tree has too was used up there, unless that claim only observed.
    old = before.metadata.annotations if before and not observed else {}
    given = after.metadata.annotations
    fresh = {name for name in irreversible.ANNOTATIONS if given.get(name) not in (None, old.get(name))}
    change.loses_data = bool(fresh)

    found = irreversible.changes(irreversible.claimed(after), irreversible.claimed(before or after))
    needed = {each.annotation: each for each in irreversible.confirmations(found, after)}
    for name, each in needed.items():
        if name in fresh and each.accepts(given[name]):
            change.notes.append(each.consequence)
        else:
            line = each.line(partial(operator.eq, old.get(name)))
            change.refuse(f"{each.consequence}, so it needs the annotation {line}")
    change.notes += [
        f"{name} is new: it confirms an irreversible change if one is waiting, and is used up either way"
        for name in sorted(fresh - needed.keys())
    ]
    change.notes += [
        f"it is held for {name} if {when}"
        for name, when in _unknown(before, after, observed=observed)
        if name not in fresh | needed.keys()
    ]


def _unknown(before: Claim | None, after: StorageClaim, *, observed: bool) -> Iterator[tuple[str, str]]:
    """Yield the confirmations that may be needed, where the manifests cannot tell."""
    if after.spec.import_name and (observed or not before):
        yield names.CONFIRM_TAKEOVER, "taking over the import would lower or remove anything"
    if isinstance(before, CacheClaim) and not before.spec.version and getattr(after.spec, "version", None):
        yield names.CONFIRM_UPGRADE, "the cache runs an earlier major version"
