"""Every entry of an identity's `access` must name a claim that is there and will have it."""

import json
from collections import defaultdict
from collections.abc import Iterator

from function.api import names
from function.api.claims import Access, BucketClaim, Claim, IdentityClaim
from function.api.errors import suggest
from function.cli.check.findings import Finding, Fix, Rule, Severity
from function.cli.repository.catalog import Catalog
from function.cli.repository.units import Manifest

# Comparing every missing name with every claim of a huge namespace would take quadratic time.
_MOST_SUGGESTIONS = 50


def check(catalog: Catalog) -> Iterator[Finding]:
    neighbours: dict[tuple[str, str], list[str]] = defaultdict(list)
    for manifest in catalog.claims:
        neighbours[manifest.kind, manifest.namespace].append(manifest.name)
    for manifest, claim in catalog.claims.items():
        for number, entry in enumerate(claim.spec.access if isinstance(claim, IdentityClaim) else ()):
            path = ("spec", "access", number)
            namespace = entry.namespace or manifest.namespace
            target = catalog.find((names.GROUP, entry.kind), entry.name, manifest, namespace)
            named = f"{entry.kind} {namespace}{'/' if namespace else ''}{entry.name}"
            asks = f"{manifest} asks for {named}"
            if target is None:
                hint = suggest(entry.name, neighbours[entry.kind, namespace][:_MOST_SUGGESTIONS])
                # Another team's bucket is usually in another team's repository.
                severity = Severity.error_if(namespace == manifest.namespace)
                message = f"{asks}, which is not among these manifests{hint}"
                yield Finding(Rule.ACCESS_MISSING, severity, manifest, message, path)
            elif target in catalog.claims and (
                refusal := _refusal(manifest, claim, entry, catalog.claims[target])
            ):
                message = f"{asks}, {refusal[0]}"
                yield Finding(Rule.ACCESS_REFUSED, Severity.ERROR, manifest, message, path, refusal[1])


def _refusal(manifest: Manifest, claim: Claim, entry: Access, target: Claim) -> tuple[str, Fix | None] | None:
    if target.spec.environment != claim.spec.environment:
        fix = Fix("spec", (f"environment: {json.dumps(target.spec.environment)}",))
        return f"which is in the environment {target.spec.environment}, not {claim.spec.environment}", fix
    if not manifest.namespace or entry.namespace in (None, manifest.namespace):
        return None
    if not isinstance(target, BucketClaim):
        return "but only a bucket can be shared with another namespace", None
    offered = {share.namespace: share.level for share in target.spec.share_with}
    if offered.get(manifest.namespace) in ("ReadWrite", entry.level):
        return None
    line = f"- {{namespace: {json.dumps(manifest.namespace)}, level: {entry.level}}}"
    reason = f"whose owner does not offer {entry.level} to {manifest.namespace}"
    return reason, Fix(f"spec.shareWith of {target.kind} {target.id}", (line,))
