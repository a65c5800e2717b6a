"""Workloads that still use a Secret or a ServiceAccount which a change takes away."""

from collections import defaultdict
from collections.abc import Iterable

from function.cli.cluster_view import ClusterView
from function.cli.diff.changes import PlannedChange
from function.cli.repository import pods
from function.cli.repository.claim_index import handle_of


def point_out(old: ClusterView, new: ClusterView, changes: Iterable[PlannedChange]) -> None:
    """Add a note to the change of the claim that made it."""
    made = {(claim.namespace, *handle_of(claim)) for claim in new.claims.values()}
    made |= {(each.namespace, each.kind, each.name) for each in new.objects}
    makers = {(claim.namespace, *handle_of(claim)): (claim.kind, claim.id) for claim in old.claims.values()}
    notes = defaultdict(list)
    for workload in new.objects if makers.keys() - made else ():
        for need in pods.needs(workload.document.body):
            if (key := (workload.namespace, need.kind, need.name)) in makers and key not in made:
                notes[makers[key]].append(
                    f"{workload} still uses its {need.kind} {need.name}, which nothing makes now"
                )
    for change in changes:
        change.notes += notes[change.document.kind, change.id]
