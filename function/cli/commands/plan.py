"""`holdfast plan`: show what claims become, without a cluster or a cloud."""

import click

from function.cli import cluster_view, repository
from function.cli.commands.options import reads_repository
from function.cli.diff import compare
from function.cli.diff.report import FORMATS
from function.cli.output import Exit, note
from function.cli.plan_report import print_clusters
from function.cli.repository.claim_index import ClaimIndex, is_claim
from function.cli.repository.documents import InputError


@click.command("plan")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--from",
    "old_paths",
    multiple=True,
    metavar="OLD",
    help="Show what changes since a Git revision, or from the manifests in other paths. May be repeated.",
)
@click.option("--approved", is_flag=True, help="With --from: a loss of data has been reviewed, so it passes.")
@click.option("--output", "-o", type=click.Choice([*FORMATS, "yaml"]), default="table", show_default=True)
@click.option("--namespace", "-n", default="default", help="The namespace of claims that name none.")
@reads_repository
def command(
    paths: tuple[str, ...],
    old_paths: tuple[str, ...],
    approved: bool,
    output: str,
    namespace: str,
    fetch: tuple[str, ...],
    no_claims: tuple[str, ...],
) -> None:
    """Show each claim's resources, and what deleting the claim does to them.

    Each PATH is a file, a folder, or - for standard input. Exits 1 if a claim is refused.
    With --from, exits 2 if data would be destroyed, left behind or changed for good.
    Without it, markdown and json show the change from nothing.
    """
    options = repository.Options(namespace, fetch=fetch, no_claims=no_claims)
    if old_paths and output not in FORMATS:
        raise click.UsageError(f"--from takes --output {' or '.join(FORMATS)}, not {output}")
    if "-" in old_paths and "-" in paths:
        raise click.UsageError("standard input can be only one of the two trees")
    old, new = repository.read_change(old_paths, paths, options, approved=approved)
    if not old_paths and not any(map(is_claim, new.manifests)):
        raise InputError(f"no claims in {', '.join(paths)}")
    if old_paths or output in ("markdown", "json"):
        comparison = compare(old, new, no_claims if old_paths else None)
        click.echo(FORMATS[output](comparison))
        if approved and comparison.loses_data:
            note("The loss is approved.")
        raise SystemExit(comparison.exit_status(approved=approved))
    if not print_clusters(cluster_view.by_cluster(ClaimIndex(new)), as_yaml=output == "yaml"):
        raise SystemExit(Exit.NEEDS_MENDING)
