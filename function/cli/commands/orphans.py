"""`holdfast orphans`: find retained stores that no claim holds."""

import click

from function.cli.commands.options import reads_repository
from function.cli.orphans import holders, listing
from function.cli.orphans.adoption import adoptions
from function.cli.orphans.report import FORMATS
from function.cli.orphans.search import search
from function.cli.output import note
from function.cli.repository import Options, load


@click.command("orphans")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--cloud",
    "listings",
    multiple=True,
    required=True,
    metavar="FILE",
    help=f"The JSON of {listing.COMMANDS}. May be repeated.",
)
@click.option("--output", "-o", type=click.Choice(list(FORMATS)), default="table", show_default=True)
@click.option("--namespace", "-n", default="default", help="The namespace of claims that name none.")
@reads_repository
def command(
    paths: tuple[str, ...],
    listings: tuple[str, ...],
    output: str,
    namespace: str,
    fetch: tuple[str, ...],
    no_claims: tuple[str, ...],
) -> None:
    """List the stores that no claim holds, or with -o yaml the claims that would adopt them.

    Each PATH is a file, a folder, or - for the output of
    `kubectl get holdfast,environmentconfigs -A -o yaml`. It needs no credentials.
    """
    if "-" in paths and "-" in listings:
        raise click.UsageError("only one of --cloud and PATH can be standard input")
    resources = listing.read(listings, note)
    live = holders.find(load(paths, Options(namespace, fetch=fetch, no_claims=no_claims)), namespace)
    findings = search(resources, live)
    if findings.orphans:
        click.echo(FORMATS[output](list(adoptions(findings.orphans, live))), nl=False)
    for line in findings.notes:
        note(line)
    if findings.mismatch:
        raise click.ClickException(findings.mismatch)
    note(f"Orphans: {len(findings.orphans)} of {findings.stores} stores")
