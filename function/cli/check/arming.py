"""An armed claim is one deletion away from losing its data, so it should not stay that way in Git."""

from collections.abc import Iterator

from function.cli.check.findings import Finding, Fix, Rule, Severity
from function.cli.repository.catalog import Catalog


def check(catalog: Catalog) -> Iterator[Finding]:
    for manifest in catalog.claims:
        if catalog.is_armed(manifest) and not catalog.is_preview(manifest):
            unless = "" if catalog.environment_of(manifest) else ", if its environment allows that"
            message = f"{manifest} is armed: deleting the claim destroys its data{unless}"
            fix = Fix("spec", ("deletionPolicy: Retain",))
            yield Finding(Rule.ARMED, Severity.WARNING, manifest, message, ("spec", "deletionPolicy"), fix)
