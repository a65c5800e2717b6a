"""`holdfast plan`: show what claims become, without a cluster or a cloud."""

from collections.abc import Sequence

import click

from function.local import planning
from function.local.documents import InputError, load
from function.local.plan_table import print_tables
from function.local.yaml_text import dump


@click.command("plan")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--output", "-o", type=click.Choice(["table", "yaml"]), default="table", show_default=True)
@click.option("--namespace", "-n", default="default", help="The namespace of claims that name none.")
def command(paths: tuple[str, ...], output: str, namespace: str) -> None:
    """Show each claim's resources, and what deleting the claim does to them.

    Each PATH is a file, a folder, or - for standard input. Exits 1 if a claim is refused.
    """
    sources = planning.find(load(paths), namespace)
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


def _print_problems(plans: Sequence[planning.Planned]) -> None:
    for planned in plans:
        source = planned.source
        subject = f"{source.document.where}: {source.claim.kind} {source.claim.id}"
        for warning in planned.warnings:
            click.echo(f"Warning: {subject}: {warning}", err=True)
        if planned.refusal:
            click.echo(f"Error: {subject}: {planned.refusal}", err=True)
