"""A claim must name an environment that its cluster has."""

from collections.abc import Iterator

from function.api import names
from function.api.errors import suggest
from function.cli.check import unknowns
from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.clusters import ClusterId
from function.cli.repository.configs import composition_of
from function.cli.repository.units import Manifest
from function.cli.repository.variables import has_unknown


def check(index: ClaimIndex) -> Iterator[Finding]:
    offered: dict[ClusterId, list[Manifest]] = {}
    for manifest, claim in index.claims.items():
        if index.configs_of(manifest) or _only_the_cluster_knows(manifest):
            continue
        if (cluster := index.tree.cluster_of(manifest)) not in offered:
            offered[cluster] = _offered(index, manifest)
        # With none at all, they are in the platform team's repository.
        if not offered[cluster] or any(map(unknowns.in_name, offered[cluster])):
            continue
        wanted, there = claim.spec.environment, sorted(each.name for each in offered[cluster])
        hint = suggest(wanted, there)
        message = (
            f"{manifest} is in the environment {wanted}, but these manifests give its cluster only "
            f"{', '.join(there[:5])}{' and others' if there[5:] else ''}{hint}"
        )
        # An unseen chart, or a Composition of the user's own, may bring the environment.
        elsewhere = index.tree.gaps or composition_of(manifest)
        severity = FindingLevel.error_if(bool(hint) or not elsewhere)
        yield Finding(Rule.ENVIRONMENT_MISSING, severity, manifest, message, ("spec", "environment"))


def _only_the_cluster_knows(claim: Manifest) -> bool:
    return unknowns.in_spec(claim, "environment", "crossplane") or has_unknown(claim, "metadata", "namespace")


def _offered(index: ClaimIndex, claim: Manifest) -> list[Manifest]:
    """Return one EnvironmentConfig for each name that a claim could use."""
    named = (same for (kind, _), same in index.configs.items() if kind == names.ENVIRONMENT_KIND)
    return [found[0] for same in named if (found := index.within_reach(same, claim))]
