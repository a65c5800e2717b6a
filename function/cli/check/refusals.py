"""Whatever the function would refuse, in its own words. `plan` refuses the same, for the same reason."""

from collections.abc import Iterator

from function.api.reasons import Reason
from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.check.trial_input import Result
from function.cli.check.trials import Trials
from function.cli.progress import track
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.configs import environment_path
from function.cli.repository.units import Manifest

# The refusals that are about an object beside the claim: their rule, and the field that names that object.
_ABOUT_OTHERS: dict[str, tuple[Rule, str]] = {
    Reason.PASSWORD_REFUSED: (Rule.PASSWORD_REFUSED, "passwordSecretRef"),
    Reason.NOT_ANNOTATED: (Rule.ACCOUNT_ANNOTATION, "serviceAccount"),
}


def check(index: ClaimIndex, trials: Trials) -> Iterator[Finding]:
    for config, refusal in trials.refused.items():
        yield Finding(Rule.ENVIRONMENT_INVALID, FindingLevel.ERROR, config, refusal, environment_path(config))
    for manifest in track(index.claims, "Trying claims"):
        results = trials.in_own_environments(manifest)
        for config, result in results.items():
            if result.reason:
                where = f" (with {config.document.file})" if len(results) > 1 else ""
                yield _finding(manifest, result, f"{manifest}{where}: {result.message}")


def _finding(claim: Manifest, result: Result, message: str) -> Finding:
    if result.reason in _ABOUT_OTHERS:
        rule, field = _ABOUT_OTHERS[result.reason]
        return Finding(rule, FindingLevel.ERROR, claim, message, ("spec", field))
    # What a claim may ask for depends on its namespace, which only the release may know.
    severity = FindingLevel.error_if(bool(claim.namespace) or result.reason != Reason.ACCESS_REFUSED)
    return Finding(Rule.CLAIM_INVALID, severity, claim, message, tuple((result.field or "spec").split(".")))
