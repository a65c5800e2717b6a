"""A kind must be defined before its first instance is applied."""

from collections.abc import Iterator

from function.cli.check import waves
from function.cli.check.findings import ANNOTATIONS, Finding, FindingLevel, Rule
from function.cli.repository import engines
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.engines import Position
from function.cli.repository.tree import Order
from function.cli.repository.units import CRD, Manifest


def check(index: ClaimIndex) -> Iterator[Finding]:
    tree = index.tree
    early: dict[Manifest, list[Manifest]] = {}
    for manifest in tree.manifests:
        definition = index.definition_of(manifest)
        if definition and tree.order(definition, manifest) in (Order.TOGETHER, Order.AFTER):
            early.setdefault(definition, []).append(manifest)
    for definition, instances in early.items():
        sure = [instance for instance in instances if tree.sure_of(definition, instance)]
        first = min(sure or instances, key=lambda instance: instance.position or ())
        # Engines apply a plain CRD first within its wave. They know nothing of what an XRD defines.
        works = definition.group_kind == CRD and tree.order(definition, first) is Order.TOGETHER
        yield _finding(definition, first, len(instances) - 1, FindingLevel.error_if(bool(sure) and not works))


def _finding(definition: Manifest, first: Manifest, others: int, severity: FindingLevel) -> Finding:
    message = f"{waves.place(definition)} does not come before its instance {waves.place(first)}"
    message += f" and {others} more" if others else ""
    here, there = definition.position, first.position
    if not definition.engine.has_waves or not here or not there or here.phase != there.phase:
        return waves.too_early(Rule.DEFINITION_ORDER, severity, first, definition, message)
    path = (*ANNOTATIONS, engines.wave_key(definition.engine, definition.annotations))
    fix = waves.move(definition, Position(there.phase, there.wave - 1))
    return Finding(Rule.DEFINITION_ORDER, severity, definition, message, path, fix)
