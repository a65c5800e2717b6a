"""`holdfast ceiling`: the cloud-side limits for an environment."""

import re
from collections.abc import Sequence

import click

from function.cli.ceiling import aws, gcp
from function.cli.ceiling.sites import read_sites
from function.cli.commands.options import reads_repository
from function.cli.output import note, printable_json
from function.cli.repository import Options, load

_ACTION = re.compile(r"[a-z0-9-]+:[A-Za-z0-9*]+")
_EMAIL = re.compile(r"[a-z0-9-]+@[a-z0-9.-]+\.gserviceaccount\.com")


def _check(values: Sequence[str], pattern: re.Pattern[str], option: str, example: str) -> None:
    for value in values:
        if not pattern.fullmatch(value):
            raise click.BadParameter(f"{value!r} is not like {example}", param_hint=option)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="ENVIRONMENT-FILE [PATH]...")
@click.option("--environment", "chosen", multiple=True, metavar="NAME", help="Only this one; repeatable.")
@click.option(
    "--allow", multiple=True, metavar="ACTION", help="AWS: let the boundary pass this too; repeatable."
)
@click.option(
    "--service-account",
    metavar="EMAIL",
    help="GCP: the provider's account.  [default: crossplane@PROJECT.iam.gserviceaccount.com]",
)
@reads_repository
def command(
    paths: tuple[str, ...],
    chosen: tuple[str, ...],
    allow: tuple[str, ...],
    service_account: str | None,
    fetch: tuple[str, ...],
    no_claims: tuple[str, ...],
) -> None:
    """Print the cloud's limits on the provider and the workloads.

    For AWS these are the permissions boundary and the provider's policy; for GCP, the provider's bindings.
    The output is JSON. Add the paths of your claims if any imports a store, and use - for standard input.
    """
    _check(allow, _ACTION, "--allow", "xray:PutTraceSegments")
    if service_account is not None:
        _check([service_account], _EMAIL, "--service-account", "NAME@PROJECT.iam.gserviceaccount.com")
    sites = read_sites(load(paths, Options(fetch=fetch, no_claims=no_claims)), chosen)
    if sites[0].environment.aws:
        if service_account:
            raise click.UsageError("--service-account is for GCP, and this environment is on AWS")
        ceiling = aws.ceiling(sites, allow)
    else:
        if allow:
            raise click.UsageError("--allow is for AWS, and this environment is on GCP")
        ceiling = gcp.ceiling(sites, service_account)
    click.echo(printable_json(ceiling.document))
    for warning in ceiling.warnings:
        note(f"Warning: {warning}.")
