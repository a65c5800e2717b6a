"""Flux objects that wait for each other, or for a misspelt one, never start."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository import resemblance, units
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.units import Manifest

_PATH = ("spec", "dependsOn")


def check(index: ClaimIndex) -> Iterator[Finding]:
    tree = index.tree
    waits: TopologicalSorter[Manifest] = TopologicalSorter()
    by_place = {(each.document, each.route): each for each in tree.declarers}
    for declarer in (each for each in tree.declarers if not units.DECLARERS[each.group_kind].has_waves):
        parent = declarer.unit.declarer
        # A Kustomization that applies itself does not wait for itself.
        if parent and str(parent) != str(declarer) and declarer.unit.waits_for(declarer):
            waits.add(by_place.get((parent.document, parent.route), parent), declarer)
        for name in units.dependencies(declarer):
            if needed := tree.dependency(declarer, name):
                waits.add(declarer, needed)
                continue
            others = (
                each.name for each in tree.declarers if each.kind == declarer.kind and each is not declarer
            )
            # Without a near match it is probably no typo, but an object of another repository.
            if meant := resemblance.nearest(name, others):
                message = f'{declarer} depends on {name}, which is not here (did you mean "{meant}"?)'
                yield Finding(Rule.DEADLOCK, FindingLevel.WARNING, declarer, message, _PATH)
    try:
        waits.prepare()
    except CycleError as error:
        circle: list[Manifest] = error.args[1][::-1]
        message = f"{' waits for '.join(map(str, circle))}, so none of them is ever ready"
        yield Finding(
            Rule.DEADLOCK, FindingLevel.ERROR, next(filter(units.dependencies, circle)), message, _PATH
        )
