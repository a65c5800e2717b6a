"""Which environments a ceiling is for, and the stores that their claims import."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from function.api import names
from function.api.claims import StorageClaim
from function.api.environment import Environment, parse_environment
from function.api.errors import InvalidError, suggest
from function.cli.repository.documents import Document, InputError
from function.clouds.common.site import Site
from function.kinds.registry import CLAIM_KINDS, parse_claim


@dataclass(frozen=True)
class Ceiling:
    """What to put in the cloud, and what its reader must still see to."""

    document: dict[str, Any]
    warnings: list[str]


def read_sites(documents: Sequence[Document], chosen: Sequence[str]) -> list[Site]:
    """Return the chosen environments, or all. They share the provider's role, so also an account."""
    configs = _configs(documents)
    for name in chosen:
        if name not in configs:
            raise InputError(f"there is no environment named {name!r}{suggest(name, configs)}")
    sites = {name: Site(_environment(configs[name])) for name in chosen or configs}
    accounts = {name: site.environment.cloud.account for name, site in sites.items()}
    if len(set(accounts.values())) > 1:
        listing = ", ".join(f"{name} ({account})" for name, account in accounts.items())
        raise InputError(f"a ceiling is for one account or project; choose with --environment: {listing}")
    for claim in _imports(documents):
        if claim.spec.import_name and (site := sites.get(claim.spec.environment)):
            site.imports.setdefault(claim.kind, []).append(claim.spec.import_name)
    return list(sites.values())


def _configs(documents: Sequence[Document]) -> dict[str, Document]:
    configs: dict[str, Document] = {}
    for document in documents:
        if document.kind == names.ENVIRONMENT_KIND:
            if first := configs.get(document.name):
                raise document.error(f"environment {document.name!r} is also defined at {first.where}")
            configs[document.name] = document
    if not configs:
        raise InputError(
            f"found no {names.ENVIRONMENT_KIND}. If it is in the chart's values, "
            "use: helm template ... | holdfast ceiling -"
        )
    return configs


def _environment(document: Document) -> Environment:
    try:
        return parse_environment(document.get("data"))
    except InvalidError as error:
        raise document.error(str(error), error.problems[0].path) from error


def _imports(documents: Sequence[Document]) -> list[StorageClaim]:
    claims = []
    for document in documents:
        if document.kind in CLAIM_KINDS and document.get("spec", "importName") is not None:
            try:
                claims.append(parse_claim(document.body))
            except InvalidError as error:
                raise document.error(str(error), error.problems[0].path) from error
    return [claim for claim in claims if isinstance(claim, StorageClaim)]
