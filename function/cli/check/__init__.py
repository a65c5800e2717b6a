"""`holdfast check`: the rules, one family a module. Each is a function from a catalog to findings."""

from collections.abc import Collection

from function.api import names
from function.cli.check import (
    access,
    arming,
    conflicts,
    deadlocks,
    definitions,
    force,
    guards,
    validity,
    waves,
    workloads,
)
from function.cli.check.findings import Finding, Rule
from function.cli.repository import engines
from function.cli.repository.catalog import Catalog
from function.cli.repository.tree import Tree

IGNORE = f"{names.GROUP}/check-ignore"
_FAMILIES = (validity, waves, definitions, workloads, deadlocks, guards, force, access, conflicts, arming)


def check(tree: Tree, ignore: Collection[Rule] = ()) -> list[Finding]:
    """Return what is wrong with a tree, in the order of files and lines."""
    catalog = Catalog(tree)
    # A folder that several applications sync would otherwise repeat each finding.
    findings = {
        (finding.file, finding.line, finding.rule, finding.message): finding
        for family in _FAMILIES
        for finding in family.check(catalog)
        if finding.rule not in ignore
        and finding.rule not in engines.words(finding.manifest.annotations.get(IGNORE))
    }
    return [findings[key] for key in sorted(findings)]
