"""Plays a change through on a cluster in memory, so that the real function says what it would do."""

from collections.abc import Collection
from dataclasses import dataclass, field

from function.api import names
from function.api.claims import Claim, IdentityClaim
from function.cli import planning
from function.cli.diff.changes import Action, PartChange
from function.cli.diff.side import Side
from function.cli.simulation import provider
from function.cli.simulation.cluster import Cluster, Ref, ref_of
from function.cli.sources import Source, Sources


@dataclass(frozen=True)
class Effect:
    """What the change does to a claim: why it newly stalls, if it does, and what happens to its parts."""

    refusal: str = ""
    parts: list[PartChange] = field(default_factory=list)


@dataclass(frozen=True)
class _State:
    stalled: str = ""
    # Each part's kind and digest, by key.
    parts: dict[str, tuple[str, str]] = field(default_factory=dict)


def rehearse(old: Side, new: Side, refs: Collection[Ref], frozen: Collection[Ref]) -> dict[Ref, Effect]:
    """Return the effect on some valid claims of the new tree. The `frozen` ones cannot take their edit."""
    refs = [ref for ref in refs if new.claims[ref].spec.environment in old.environments | new.environments]
    cast = {*refs, *(each for ref in refs for side in (old, new) for each in _targets(side, ref))}
    known = old.manifests.keys() | new.manifests.keys()
    cluster = Cluster()

    # An environment that only the new tree has may well have been there before, in another repository.
    _apply(cluster, old, cast, known, [new, old])
    before = {ref: _state(cluster, ref) for ref in refs}

    for ref in cluster.claims():
        if ref not in new.manifests:
            for gone in (*map(ref_of, cluster.parts(ref).values()), ref):
                cluster.delete(gone)
    for name in old.configs.keys() - new.configs.keys():
        cluster.delete(Ref(names.ENVIRONMENT_API_VERSION, names.ENVIRONMENT_KIND, "", name))
    _apply(cluster, new, cast.difference(frozen), known, [new])
    return {ref: _effect(before[ref], _state(cluster, ref)) for ref in refs}


def _targets(side: Side, ref: Ref) -> list[Ref]:
    claim = side.claims.get(ref)
    references = claim.references() if claim else []
    return [Ref(version, kind, namespace, name) for version, kind, name, namespace in references]


def _apply(cluster: Cluster, side: Side, cast: set[Ref], known: set[Ref], environments: list[Side]) -> None:
    sources = [
        Source(side.manifests[ref].document, _at_home(side.claims[ref], known))
        for ref in sorted(cast & side.claims.keys())
    ]
    configs = [each.configs[name].document for each in environments for name in each.environments]
    planning.load_into(cluster, Sources(sources, configs))
    provider.settle(cluster)


def _at_home(claim: Claim, known: set[Ref]) -> Claim:
    """Leave out access to other teams' buckets that neither tree has: it would stall for no good reason."""
    if not isinstance(claim, IdentityClaim):
        return claim
    access = [
        entry
        for entry in claim.spec.access
        if entry.namespace in (None, claim.namespace)
        or Ref(names.API_VERSION, entry.kind, entry.namespace or "", entry.name) in known
    ]
    return claim.model_copy(update={"spec": claim.spec.model_copy(update={"access": access})})


def _state(cluster: Cluster, ref: Ref) -> _State:
    if ref not in cluster.objects:
        return _State()
    stalled = next(each for each in cluster.objects[ref]["status"]["conditions"] if each["type"] == "Stalled")
    parts = {
        key: (part["kind"], part["metadata"]["annotations"].get(names.DIGEST, ""))
        for key, part in cluster.parts(ref).items()
    }
    return _State(f"{stalled['reason']}: {stalled['message']}" if stalled["status"] == "True" else "", parts)


def _effect(before: _State, after: _State) -> Effect:
    parts = [
        PartChange(Action.DELETE, kind, key)
        for key, (kind, _) in before.parts.items()
        if key not in after.parts
    ]
    if after.stalled and after.stalled != before.stalled:
        return Effect(after.stalled, parts)
    parts += [
        PartChange(Action.UPDATE if key in before.parts else Action.CREATE, part[0], key)
        for key, part in after.parts.items()
        if part != before.parts.get(key)
    ]
    return Effect(parts=parts)
