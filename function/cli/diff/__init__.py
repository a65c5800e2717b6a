"""`holdfast plan --from`: what going from one tree of manifests to another does to claims and their data."""

from collections import defaultdict
from dataclasses import dataclass

from function.cli.diff.changes import Action, Change, edits
from function.cli.diff.rehearsal import Effect, rehearse
from function.cli.diff.removals import removals
from function.cli.diff.side import Side
from function.cli.diff.updates import written
from function.cli.simulation.cluster import Ref


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    # Environments that changed claims name but neither tree has. Less is known about those claims.
    unseen: list[str]

    @property
    def exit_code(self) -> int:
        if any(change.loses_data for change in self.changes):
            return 2
        return 1 if any(change.action is Action.REFUSED for change in self.changes) else 0


def compare(old: Side, new: Side) -> Comparison:
    claims = {ref: written(old, new, ref) for ref in new.manifests}
    configs = {name: change for name in old.configs | new.configs if (change := _environment(old, new, name))}
    edited = {ref for ref, change in claims.items() if change.edits or change.action is not Action.UPDATE}
    refused = {ref for ref in edited if claims[ref].action is Action.REFUSED}
    moved = edited | (old.manifests.keys() - new.manifests.keys())
    # Only what a change can reach is rehearsed, so one edit in a large repository is quick.
    reached = [
        ref
        for ref, claim in new.claims.items()
        if ref not in refused
        and (
            ref in edited
            or claim.spec.environment in configs
            or any(
                Ref(version, kind, where, name) in moved for version, kind, name, where in claim.references()
            )
        )
    ]
    effects = rehearse(old, new, reached, refused)
    for ref, effect in effects.items():
        claims[ref].parts = effect.parts
        claims[ref].refuse(*filter(None, [effect.refusal]))
    _count_touched(configs, new, {ref: effects.get(ref, Effect()) for ref in reached})

    listed = [change for ref, change in claims.items() if ref in edited or change.notes]
    changes = [*configs.values(), *removals(old, new), *listed]
    named = {side.claims[ref].spec.environment for side in (old, new) for ref in moved & side.claims.keys()}
    return Comparison(
        sorted(
            changes, key=lambda change: (list(Action).index(change.action), change.id, change.document.kind)
        ),
        sorted(named - old.configs.keys() - new.configs.keys()),
    )


def _environment(old: Side, new: Side, name: str) -> Change | None:
    if name not in new.configs:
        return Change(Action.DELETE, old.configs[name].document)
    manifest = new.configs[name]
    change = Change(Action.UPDATE if name in old.configs else Action.CREATE, manifest.document)
    if name in old.configs:
        change.edits += edits(old.configs[name].document.get("data"), manifest.document.get("data"), "data")
        if not change.edits:
            return None
    change.refuse(*new.problems(manifest))
    return change


def _count_touched(configs: dict[str, Change], new: Side, effects: dict[Ref, Effect]) -> None:
    users: dict[str, list[Effect]] = defaultdict(list)
    for ref, effect in effects.items():
        users[new.claims[ref].spec.environment].append(effect)
    for name, change in configs.items():
        everyone = change.action is Action.REFUSED
        stalled = sum(everyone or bool(effect.refusal) for effect in users[name])
        changed = sum(not everyone and not effect.refusal and bool(effect.parts) for effect in users[name])
        change.claims = len(users[name])
        noun = "claim" if change.claims == 1 else "claims"
        change.notes.append(
            f"touches {change.claims} {noun} in this tree: {changed} would change, {stalled} would stall"
        )
