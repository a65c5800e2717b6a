"""Claims and environments that do not fit their schemas."""

from collections.abc import Iterator

from function.cli.check.findings import Finding, Rule, Severity
from function.cli.repository.catalog import Catalog, is_claim


def check(catalog: Catalog) -> Iterator[Finding]:
    for manifest, error in catalog.invalid.items():
        rule = Rule.CLAIM_INVALID if is_claim(manifest) else Rule.ENVIRONMENT_INVALID
        for problem in error.problems:
            yield Finding(rule, Severity.ERROR, manifest, f"{manifest}: {problem}", problem.path)
