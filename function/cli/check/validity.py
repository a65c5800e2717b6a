"""Claims and environments that do not fit their schemas."""

from collections.abc import Iterator

from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository.claim_index import ClaimIndex, is_claim


def check(index: ClaimIndex) -> Iterator[Finding]:
    for manifest, error in index.invalid.items():
        rule = Rule.CLAIM_INVALID if is_claim(manifest) else Rule.ENVIRONMENT_INVALID
        for problem in error.problems:
            yield Finding(rule, FindingLevel.ERROR, manifest, f"{manifest}: {problem}", problem.path)
