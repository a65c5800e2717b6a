"""A Flux variable that only the cluster can fill in may have any value, so it proves nothing wrong."""

from dataclasses import replace

from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository import engines
from function.cli.repository.units import Manifest
from function.cli.repository.variables import has_unknown


def in_name(manifest: Manifest) -> bool:
    return has_unknown(manifest, "metadata", "name") or has_unknown(manifest, "metadata", "namespace")


def in_spec(manifest: Manifest, *fields: str) -> bool:
    return any(has_unknown(manifest, "spec", field) for field in fields)


def softened(finding: Finding) -> Finding:
    """Make a warning of a missing prune guard that a variable may yet turn on."""
    if finding.rule not in (Rule.CLAIM_GUARD, Rule.DEFINITION_GUARD):
        return finding
    manifest, declarer = finding.manifest, finding.manifest.unit.declarer
    key = engines.guard_key(manifest.engine, manifest.annotations)
    own = any(has_unknown(manifest, "metadata", place, key) for place in ("annotations", "labels"))
    if own or (declarer and in_spec(declarer, "prune")):
        return replace(finding, severity=FindingLevel.WARNING)
    return finding
