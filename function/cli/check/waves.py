"""Shared by the rules about sync order: names an object's wave, and suggests the one it should have."""

import json
from collections.abc import Iterator
from dataclasses import replace

from function.cli.check import dependencies
from function.cli.check.findings import ANNOTATIONS, Finding, FindingLevel, Fix, Rule
from function.cli.repository import engines
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.engines import Engine, Position, SyncPhase
from function.cli.repository.tree import Tree
from function.cli.repository.units import Manifest


def check(index: ClaimIndex) -> Iterator[Finding]:
    """Find waves that the engine would not read as they were meant."""
    for manifest in index.tree.manifests:
        key = engines.wave_key(manifest.engine, manifest.annotations)
        if not manifest.engine.has_waves or key not in manifest.annotations:
            continue
        value = manifest.annotations[key]
        wave = engines.integer(value)
        if wave is None:
            message = f"{manifest} has the wave {json.dumps(value)}, which is not a whole number"
        elif not isinstance(value, str):
            message = f"{manifest} has a wave without quotes; Kubernetes takes only text in annotations"
        else:
            continue
        fix = Fix.annotate({key: str(wave or 0)})
        yield Finding(Rule.WAVE_INVALID, FindingLevel.WARNING, manifest, message, (*ANNOTATIONS, key), fix)


def place(manifest: Manifest) -> str:
    """Name an object and when it is applied."""
    if manifest.engine.has_waves:
        return f"{manifest} ({manifest.position})"
    hook = engines.hook_key(manifest.engine, manifest.annotations)
    where = f"{manifest.annotations[hook]} hook" if hook else "", str(manifest.unit.declarer or "")
    return f"{manifest} ({', '.join(filter(None, where))})" if any(where) else str(manifest)


def move(manifest: Manifest, to: Position) -> Fix:
    """Return the annotations that put an object at a position."""
    values = {}
    if manifest.position and manifest.position.phase != to.phase:
        if manifest.engine is Engine.ARGO:
            # Argo CD prefers its own hook annotation to Helm's, so this serves for both.
            values[engines.ARGO_HOOK] = to.phase.name
        else:
            values[engines.HELM_HOOK] = "post-install,post-upgrade"
    values[engines.wave_key(manifest.engine, manifest.annotations)] = str(to.wave)
    return Fix.annotate(values)


def too_early(rule: Rule, severity: FindingLevel, late: Manifest, early: Manifest, message: str) -> Finding:
    """Report that `late` must come after `early`, with what would make it so."""
    if not late.engine.has_waves:
        if late.unit is early.unit and engines.hook_key(late.engine, late.annotations):
            path = (*ANNOTATIONS, engines.HELM_HOOK)
            return Finding(rule, severity, late, message, path, _hook_after(early))
        return Finding(rule, severity, late, message, fix=dependencies.fix(late, early))
    phase, wave = early.position or Position(SyncPhase.Sync, 0)
    path = (*ANNOTATIONS, engines.wave_key(late.engine, late.annotations))
    if late.position and late.position.phase < phase:
        path = (*ANNOTATIONS, engines.hook_key(late.engine, late.annotations) or "")
    return Finding(rule, severity, late, message, path, move(late, Position(phase, wave + 1)))


def deadlock(tree: Tree, waiting: Manifest, needed: Manifest, needs: str) -> Finding:
    """Report that `waiting` comes before something without which it never finishes."""
    message = f"{needs}, which is applied only after it; the first sync would never get there"
    finding = too_early(
        Rule.DEADLOCK, FindingLevel.error_if(tree.sure_of(needed, waiting)), waiting, needed, message
    )
    if waiting.engine.has_waves:
        return finding
    if waiting.unit is not needed.unit:
        return replace(finding, message=f"{message}, so turn their dependsOn round", fix=None)
    if engines.hook_key(waiting.engine, waiting.annotations):
        return finding
    return replace(finding, message=f"{message}, so make {needed} a plain object of the chart", fix=None)


def _hook_after(early: Manifest) -> Fix:
    """Return the annotations that make Helm run a hook after another object of its chart."""
    values = {engines.HELM_HOOK: "post-install,post-upgrade"}
    if early.position and early.position.phase is SyncPhase.PostSync:
        values[engines.HELM_WEIGHT] = str(early.position.wave + 1)
    return Fix.annotate(values)
