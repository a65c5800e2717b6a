"""`holdfast plan`: show what claims become, without a cluster or a cloud."""

from collections.abc import Sequence
from typing import NoReturn

import click

from function.cli import planning
from function.cli.diff import compare
from function.cli.diff.report import FORMATS
from function.cli.diff.side import Side
from function.cli.plan_table import print_tables
from function.cli.repository.documents import InputError, load
from function.cli.sources import find
from function.cli.yaml_text import dump


@click.command("plan")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--from",
    "old_paths",
    multiple=True,
    metavar="OLD",
    help="Show what changes from these manifests to those in PATH. May be repeated.",
)
@click.option("--output", "-o", type=click.Choice([*FORMATS, "yaml"]), default="table", show_default=True)
@click.option("--namespace", "-n", default="default", help="The namespace of claims that name none.")
def command(paths: tuple[str, ...], old_paths: tuple[str, ...], output: str, namespace: str) -> None:
    """Show each claim's resources, and what deleting the claim does to them.

    Each PATH is a file, a folder, or - for standard input. Exits 1 if a claim is refused.
    With --from, exits 2 if data would be destroyed, left behind or changed for good.
    Without it, markdown and json show the change from nothing.
    """
    if old_paths or output in ("markdown", "json"):
        _compare(old_paths, paths, output, namespace)
    sources = find(load(paths), namespace)
    if not sources.claims:
        raise InputError(f"no claims in {', '.join(paths)}")
    plans = planning.plan(sources)
    if output == "yaml":
        click.echo(dump(each for planned in plans for each in planned.resources.values()), nl=False)
    else:
        print_tables(plans)
    _print_problems(plans)
    if any(planned.refusal for planned in plans):
        raise SystemExit(1)


def _compare(old_paths: Sequence[str], paths: Sequence[str], output: str, namespace: str) -> NoReturn:
    # Not usage errors: click would exit 2, which here means lost data.
    if output not in FORMATS:
        raise InputError(f"--from takes --output {' or '.join(FORMATS)}, not {output}")
    if "-" in old_paths and "-" in paths:
        raise InputError("standard input can be only one of the two trees")
    old, new = Side(load(old_paths), namespace), Side(load(paths), namespace)
    if not old_paths and not new.manifests:
        raise InputError(f"no claims in {', '.join(paths)}")
    comparison = compare(old, new)
    click.echo(FORMATS[output](comparison))
    raise SystemExit(comparison.exit_code)


def _print_problems(plans: Sequence[planning.Planned]) -> None:
    for planned in plans:
        source = planned.source
        subject = f"{source.document.where}: {source.claim.kind} {source.claim.id}"
        for warning in planned.warnings:
            click.echo(f"Warning: {subject}: {warning}", err=True)
        if planned.refusal:
            click.echo(f"Error: {subject}: {planned.refusal}", err=True)
