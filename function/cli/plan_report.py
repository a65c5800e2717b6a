"""Plans each cluster of a tree, and prints the result with its warnings and refusals."""

from collections.abc import Mapping

import click

from function.cli import cluster_view, planning
from function.cli.cluster_view import ClusterView
from function.cli.output import note, printable
from function.cli.plan_table import print_tables
from function.cli.planning import Planned
from function.cli.repository import clusters
from function.cli.repository.clusters import ClusterId
from function.cli.repository.variables import has_unknown
from function.cli.yaml_text import dump


def print_clusters(views: Mapping[ClusterId, ClusterView], *, as_yaml: bool) -> bool:
    """Return False if a claim is refused."""
    with_claims = {cluster: view for cluster, view in views.items() if view.manifests}
    passed = True
    for number, (cluster, view) in enumerate(with_claims.items()):
        plans = _plans(view)
        if len(with_claims) > 1:
            heading = printable(f"Cluster {clusters.label(cluster) or '(unnamed)'}")
            click.echo(f"# {heading}" if as_yaml else "\n" * bool(number) + f"{heading}\n")
        if as_yaml:
            for planned in plans:
                click.echo(dump(planned.resources.values()), nl=False)
        else:
            print_tables(plans)
        for planned in plans:
            _print_problems(planned)
        passed &= not any(planned.refusal for planned in plans)
    return passed


def _plans(view: ClusterView) -> list[Planned]:
    """Leave out the claims whose environment only the cluster can fill in."""
    sources, shown = cluster_view.whole(view), set(view.claims)
    for ref, manifest in view.manifests.items():
        config = view.config_of(ref)
        if has_unknown(manifest) or (config and config not in view.index.environments):
            note(f"Warning: {manifest.document.where}: {manifest} has unknown Flux variables")
            if not view.environment_of(ref):
                shown.remove(ref)
    return [planned for planned in planning.plan(sources) if planned.source.ref in shown]


def _print_problems(planned: Planned) -> None:
    source = planned.source
    problems = [("Warning", each) for each in planned.warnings] + [("Error", planned.refusal)]
    for level, text in problems:
        if text:
            note(f"{level}: {source.document.where}: {source.claim.kind} {source.claim.id}: {text}")
