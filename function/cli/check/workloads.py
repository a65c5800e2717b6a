"""A workload must start after the claims whose ServiceAccount and Secrets it uses."""

from collections.abc import Iterator

from function.cli.check import waves
from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository import pods
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.engines import Engine
from function.cli.repository.tree import Order, Tree
from function.cli.repository.units import Manifest


def check(index: ClaimIndex) -> Iterator[Finding]:
    tree = index.tree
    for workload in tree.manifests:
        late = {
            claim: need
            for need in pods.needs(workload.document.body)
            if (claim := index.maker_of(need.kind, need.name, workload))
            and tree.order(claim, workload) in (Order.TOGETHER, Order.AFTER)
        }
        if not late:
            continue
        # Starting after the latest claim also means starting after the others, so report only that one.
        claim = max(late, key=lambda claim: (claim.position or (), tree.order(claim, workload).value))
        need = late[claim]
        uses = f"{waves.place(workload)} uses the {need.kind} {need.name} of {waves.place(claim)}"
        yield _finding(tree, workload, claim, uses)


def _finding(tree: Tree, workload: Manifest, claim: Manifest, uses: str) -> Finding:
    if tree.holds_up(workload, claim):
        return waves.deadlock(tree, workload, claim, uses)
    message = f"{uses}, but does not wait for that claim to be ready"
    severity = FindingLevel.error_if(tree.sure_of(claim, workload))
    if tree.order(claim, workload) is Order.AFTER and workload.unit is not claim.unit:
        # Nothing waits for the workload, so the claim does come. A further dependsOn would close a circle.
        return Finding(Rule.WORKLOAD_ORDER, severity, workload, f"{message}; turn their dependsOn round")
    if workload.engine is Engine.HELM and workload.unit is claim.unit:
        severity = FindingLevel.WARNING
        message += "; a chart cannot order them, so its pods fail to start until then"
    return waves.too_early(Rule.WORKLOAD_ORDER, severity, workload, claim, message)
