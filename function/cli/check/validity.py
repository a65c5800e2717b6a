"""Claims and environments that Holdfast would refuse."""

from collections.abc import Iterator
from itertools import chain

from function.api.claims import Claim
from function.api.cloud import matches
from function.api.environment import Environment
from function.cli.check.findings import Finding, Rule, Severity
from function.cli.repository.catalog import Catalog, fresh_scope, is_claim
from function.cli.repository.units import Manifest
from function.clouds import CATALOG
from function.engine.blueprint import HoldError, Pending
from function.engine.blueprint import Severity as Trouble


def check(catalog: Catalog) -> Iterator[Finding]:
    for manifest, error in catalog.invalid.items():
        rule = Rule.CLAIM_INVALID if is_claim(manifest) else Rule.ENVIRONMENT_INVALID
        for problem in error.problems:
            yield Finding(rule, Severity.ERROR, manifest, f"{manifest}: {problem}", problem.path)
    for manifest, claim in catalog.claims.items():
        if environment := catalog.environment_of(manifest):
            for severity, reason in _refusals(manifest, claim, environment):
                # A reason about one field starts with its path.
                path = tuple(reason.partition(":")[0].split(".")) if reason.startswith("spec.") else ("spec",)
                yield Finding(Rule.CLAIM_INVALID, severity, manifest, f"{manifest}: {reason}", path)


def _refusals(manifest: Manifest, claim: Claim, environment: Environment) -> Iterator[tuple[Severity, str]]:
    """Ask the cloud's own module, which knows the sizes, permission sets and limits."""
    if manifest.namespace and not matches(manifest.namespace, environment.namespaces):
        yield (
            Severity.ERROR,
            f'environment "{claim.spec.environment}" does not list the namespace {claim.namespace}',
        )
        return
    try:
        blueprint = CATALOG.describe(fresh_scope(claim, environment))
    except HoldError as error:
        yield Severity.ERROR, error.message
        return
    for part in chain.from_iterable(blueprint.waves):
        if isinstance(part, Pending) and part.severity is Trouble.STALLED:
            # What a claim may ask for depends on its namespace, which only the release may know.
            yield Severity.error_if(bool(manifest.namespace)), part.message
