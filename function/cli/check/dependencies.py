"""Advice for Flux, which has no waves: a Kustomization waits for another, and a HelmRelease for another."""

from function.cli.check.findings import Fix
from function.cli.repository import fields
from function.cli.repository.engines import Engine
from function.cli.repository.units import Manifest, Unit


def fix(late: Manifest, early: Manifest) -> Fix:
    """Return the next step towards applying `late` only once `early` is ready."""
    lates, earlies = list(late.unit.lineage()), list(early.unit.lineage())
    # A unit cannot wait for one that it applies, nor for one of the other kind.
    pairs = (
        (one, other)
        for one in lates
        for other in earlies
        if one.engine is other.engine and one not in earlies and other not in lates
    )
    if pair := next((each for each in pairs if each[0].declarer and each[1].declarer), None):
        waiter, awaited = pair
        return _wait(early, awaited) or _depend(waiter, awaited)
    if late.unit is early.unit:
        return _split(late, early.unit)
    awaited = next((each for each in earlies if each.engine is Engine.FLUX), early.unit)
    release = late.unit.declarer if late.engine is Engine.HELM else None
    return _split(release or late, awaited)


def _wait(early: Manifest, awaited: Unit) -> Fix | None:
    """Waiting for a unit orders nothing unless that unit waits for its own objects."""
    while (hasty := early.unit).waits_for(early):
        if hasty is awaited or not hasty.declarer:
            return None
        early = hasty.declarer
    if hasty.engine is Engine.HELM:
        return Fix(f"spec.install and spec.upgrade of {hasty}", ("disableWait: false",))
    return Fix(f"spec of {hasty}", ("wait: true",))


def _depend(waiter: Unit, awaited: Unit) -> Fix:
    assert waiter.declarer
    assert awaited.declarer
    entries = [
        _entry(fields.text(each, "name"), fields.text(each, "namespace"))
        for each in fields.items(waiter.spec, "dependsOn")
    ]
    namespace = awaited.declarer.namespace
    entries.append(_entry(awaited.name, "" if namespace == waiter.declarer.namespace else namespace))
    return Fix(f"spec of {waiter}", (f"dependsOn: [{', '.join(entries)}]",))


def _split(late: Manifest, awaited: Unit) -> Fix:
    kind = "HelmRelease" if awaited.engine is Engine.HELM else "Kustomization"
    return Fix(f"spec of a new {kind} for {late}", (f"dependsOn: [{_entry(awaited.name or 'NAME')}]",))


def _entry(name: str, namespace: str = "") -> str:
    return f"{{name: {name}, namespace: {namespace}}}" if namespace else f"{{name: {name}}}"
