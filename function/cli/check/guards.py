"""Claims, their namespaces and their definitions need a prune guard. A preview's claims must have none."""

from collections.abc import Iterator
from typing import Any

from function.api.claims import Claim, StorageClaim
from function.cli.check.findings import ANNOTATIONS, Finding, FindingLevel, Fix, Rule
from function.cli.repository import engines, fields
from function.cli.repository.claim_index import ClaimIndex, defined_by
from function.cli.repository.engines import ARGO_OPTIONS, SKIP_DRY_RUN, Engine, PruneProtection
from function.cli.repository.units import CRD, Manifest


def check(index: ClaimIndex) -> Iterator[Finding]:
    holding_data: set[str] = set()
    for manifest, claim in index.claims.items():
        if engines.hook_key(manifest.engine, manifest.annotations):
            continue  # No guard would save it, which is the finding of claim-hook.
        if index.is_preview(manifest):
            yield from _preview(manifest)
        else:
            yield from _claim(index, manifest, claim)
            if isinstance(claim, StorageClaim):
                holding_data.add(manifest.namespace)
    for manifest in index.tree.manifests:
        if any(defined_by(manifest)):
            yield from _definition(index, manifest)
        elif manifest.group_kind == ("", "Namespace") and manifest.name in holding_data:
            loss = "delete it and every claim in it, guarded or not"
            yield from _unguarded(index, manifest, Rule.NAMESPACE_GUARD, loss, grave=False)
        if _fails_dry_run(index, manifest):
            yield _dry_run(index, manifest)


def _claim(index: ClaimIndex, manifest: Manifest, claim: Claim) -> Iterator[Finding]:
    if not isinstance(claim, StorageClaim):
        return _unguarded(index, manifest, Rule.CLAIM_GUARD, "revoke all its access", grave=False)
    loss = "delete the claim and its Secret"
    if claim.spec.deletion_policy == "Delete" and not index.config_of(manifest):
        loss += f" (if it is a preview, give the EnvironmentConfig {claim.spec.environment} too)"
        return _unguarded(index, manifest, Rule.CLAIM_GUARD, loss, grave=False)
    return _unguarded(index, manifest, Rule.CLAIM_GUARD, loss, grave=not manifest.guard.prune)


def _definition(index: ClaimIndex, manifest: Manifest) -> Iterator[Finding]:
    loss = "delete it and every instance, guarded or not"
    if manifest.group_kind == CRD and manifest.engine is Engine.ARGO:
        loss += ", once Argo CD tracks it"
    return _unguarded(index, manifest, Rule.DEFINITION_GUARD, loss, grave=manifest.group_kind != CRD)


def _unguarded(
    index: ClaimIndex, manifest: Manifest, rule: Rule, loss: str, grave: bool
) -> Iterator[Finding]:
    guard = manifest.guard
    if all(guard):
        return
    *others, last = _ways_to_go(manifest)
    ways = f"{', '.join(others)} or {last}" if others else last
    message = f"{manifest} has no {manifest.engine.label} prune guard: {ways} would {loss}"
    on_the_application = engines.argo_guard(manifest.unit.sync_options)
    if any(on_the_application):
        message += f"; Argo CD before 3.4 ignores the guard on {manifest.unit}"
        grave = grave and not on_the_application.prune
    if index.tree.guessed and not manifest.unit.name and manifest.engine is not Engine.HELM:
        # Only warn if it has another engine's guard, since Holdfast may have guessed the engine wrong.
        guards = (engines.guard(other, manifest.annotations, manifest.labels) for other in Engine)
        grave = grave and not any(map(all, guards))
    key = engines.guard_key(manifest.engine, manifest.annotations)
    value = {Engine.FLUX: "disabled", Engine.HELM: "keep", Engine.OPERATOR: "orphan"}.get(manifest.engine)
    fix = Fix.annotate({key: value or _sync_options(index, manifest, guard)})
    yield Finding(rule, FindingLevel.error_if(grave), manifest, message, (*ANNOTATIONS, key), fix)


def _ways_to_go(manifest: Manifest) -> Iterator[str]:
    """Name each event that deletes an object which lacks some of its guard."""
    guard, declarer = manifest.guard, manifest.unit.declarer
    remedy = _remedy(fields.mapping(manifest.unit.spec, "upgrade"))
    if not guard.prune:
        yield "removing it from Git"
    if not guard.delete:
        yield f"deleting its {declarer.kind if declarer else 'application'}"
    if remedy == "uninstall" and not guard.delete:
        yield "any failed upgrade"
    if remedy == "rollback" and not guard.prune:
        yield "a failed upgrade that adds it"


def _remedy(upgrade: dict[str, Any]) -> str:
    """Return what a HelmRelease does about a failed upgrade: `rollback`, `uninstall` or nothing."""
    remediation = fields.mapping(upgrade, "remediation")
    remediates = remediation.get("retries") or remediation.get("remediateLastFailure")
    if not remediates or fields.text(upgrade, "strategy", "name") == "RetryOnFailure":
        return ""
    return fields.text(remediation, "strategy") or "rollback"


def _preview(manifest: Manifest) -> Iterator[Finding]:
    if any(manifest.guard):
        message = f"{manifest} is in an ephemeral environment, but its prune guard would outlast the preview"
        path = (*ANNOTATIONS, engines.guard_key(manifest.engine, manifest.annotations))
        yield Finding(Rule.PREVIEW_GUARD, FindingLevel.WARNING, manifest, message, path)


def _fails_dry_run(index: ClaimIndex, manifest: Manifest) -> bool:
    """Argo CD dry-runs all waves first, and fails on an unknown kind unless a plain CRD defines it."""
    if manifest.engine is not Engine.ARGO or manifest.position is None:
        return False
    definition = index.definition_of(manifest)
    if definition is None or definition.group_kind == CRD or definition.unit is not manifest.unit:
        return False
    return SKIP_DRY_RUN not in (
        *engines.words(manifest.annotations.get(ARGO_OPTIONS)),
        *manifest.unit.sync_options,
    )


def _dry_run(index: ClaimIndex, manifest: Manifest) -> Finding:
    definition = index.definition_of(manifest)
    assert definition
    message = (
        f"{manifest} is synced with {definition}, so the first sync fails its dry run on an unknown kind"
    )
    wants_guard = manifest in index.claims and not index.is_preview(manifest)
    guard = manifest.guard if wants_guard else PruneProtection(prune=True, delete=True)
    fix = Fix.annotate({ARGO_OPTIONS: _sync_options(index, manifest, guard)})
    severity = FindingLevel.error_if(index.tree.sure_of(definition, manifest))
    return Finding(Rule.SKIP_DRY_RUN, severity, manifest, message, (*ANNOTATIONS, ARGO_OPTIONS), fix)


def _sync_options(index: ClaimIndex, manifest: Manifest, guard: PruneProtection) -> str:
    """Return the whole annotation as it should be, so that one finding's fix does not undo another's."""
    lacking = {
        "Prune=false": not guard.prune,
        "Delete=false": not guard.delete,
        SKIP_DRY_RUN: _fails_dry_run(index, manifest),
    }
    added = [option for option, lacks in lacking.items() if lacks]
    replaced = {option.partition("=")[0].lower() for option in added}
    written = engines.words(manifest.annotations.get(ARGO_OPTIONS))
    return ",".join(
        [option for option in written if option.partition("=")[0].lower() not in replaced] + added
    )
