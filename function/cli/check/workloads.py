"""A workload must start after the claims whose ServiceAccount and Secrets it uses."""

from collections.abc import Iterator

from function.cli.check import waves
from function.cli.check.findings import Finding, Rule, Severity
from function.cli.repository import pods
from function.cli.repository.catalog import Catalog
from function.cli.repository.tree import Order


def check(catalog: Catalog) -> Iterator[Finding]:
    tree = catalog.tree
    for workload in tree.manifests:
        late = {
            claim: need
            for need in pods.needs(workload.document.body)
            if (claim := catalog.maker_of(need.kind, need.name, workload))
            and tree.order(claim, workload) in (Order.TOGETHER, Order.AFTER)
        }
        if not late:
            continue
        # Moving past the last claim settles the others, so one finding is enough.
        claim = max(late, key=lambda claim: (claim.position or (), tree.order(claim, workload).value))
        need = late[claim]
        uses = f"{waves.place(workload)} uses the {need.kind} {need.name} of {waves.place(claim)}"
        if tree.order(claim, workload) is Order.AFTER:
            yield waves.deadlock(tree, workload, claim, uses)
        else:
            severity = Severity.error_if(tree.sure_of(claim, workload))
            message = f"{uses}, but does not wait for that claim to be ready"
            yield waves.too_early(Rule.WORKLOAD_ORDER, severity, workload, claim, message)
