"""What holds data, or defines what does, must outlive its removal from Git. Previews must not."""

from collections.abc import Iterator

from function.api.claims import Claim, StorageClaim
from function.cli.check.findings import ANNOTATIONS, Finding, Fix, Rule, Severity
from function.cli.repository import engines
from function.cli.repository.catalog import Catalog, defined_by
from function.cli.repository.engines import ARGO_OPTIONS, SKIP_DRY_RUN, Engine, Guard
from function.cli.repository.units import CRD, Manifest


def check(catalog: Catalog) -> Iterator[Finding]:
    holding_data: set[str] = set()
    for manifest, claim in catalog.claims.items():
        if key := engines.hook_key(manifest.engine, manifest.annotations):
            yield from _hook(manifest, key)
        elif catalog.is_preview(manifest):
            yield from _preview(manifest)
        else:
            yield from _claim(catalog, manifest, claim)
            if isinstance(claim, StorageClaim):
                holding_data.add(manifest.namespace)
    for manifest in catalog.tree.manifests:
        if any(defined_by(manifest)):
            yield from _definition(catalog, manifest)
        elif manifest.group_kind == ("", "Namespace") and manifest.name in holding_data:
            loss = "delete it and every claim in it, guarded or not"
            yield from _unguarded(catalog, manifest, Rule.NAMESPACE_GUARD, loss, grave=False)
        if _fails_dry_run(catalog, manifest):
            yield _dry_run(catalog, manifest)


def _claim(catalog: Catalog, manifest: Manifest, claim: Claim) -> Iterator[Finding]:
    if not isinstance(claim, StorageClaim):
        return _unguarded(catalog, manifest, Rule.CLAIM_GUARD, "revoke all its access", grave=False)
    loss = "delete the claim and its Secret"
    if claim.spec.deletion_policy == "Delete" and not catalog.config_of(manifest):
        loss += f" (if it is a preview, give the EnvironmentConfig {claim.spec.environment} too)"
        return _unguarded(catalog, manifest, Rule.CLAIM_GUARD, loss, grave=False)
    return _unguarded(catalog, manifest, Rule.CLAIM_GUARD, loss, grave=not manifest.guard.prune)


def _definition(catalog: Catalog, manifest: Manifest) -> Iterator[Finding]:
    loss = "delete it and every instance, guarded or not"
    if manifest.group_kind == CRD and manifest.engine is Engine.ARGO:
        loss += ", once Argo CD tracks it"
    return _unguarded(catalog, manifest, Rule.DEFINITION_GUARD, loss, grave=manifest.group_kind != CRD)


def _unguarded(catalog: Catalog, manifest: Manifest, rule: Rule, loss: str, grave: bool) -> Iterator[Finding]:
    guard = manifest.guard
    if all(guard):
        return
    path = "deleting its application" if guard.prune else "removing it from Git"
    message = f"{manifest} has no {manifest.engine.label} prune guard: {path} would {loss}"
    if catalog.tree.guessed and not manifest.unit.name and manifest.engine is not Engine.HELM:
        # Guarded for another engine: perhaps the guess is what is wrong.
        grave = grave and not any(all(engines.guard(other, manifest.annotations)) for other in Engine)
    key = engines.guard_key(manifest.engine, manifest.annotations)
    value = {Engine.FLUX: "disabled", Engine.HELM: "keep", Engine.OPERATOR: "orphan"}.get(manifest.engine)
    fix = Fix.annotate({key: value or _sync_options(catalog, manifest, guard)})
    yield Finding(rule, Severity.error_if(grave), manifest, message, (*ANNOTATIONS, key), fix)


def _preview(manifest: Manifest) -> Iterator[Finding]:
    if any(manifest.guard):
        message = f"{manifest} is in an ephemeral environment, but its prune guard would outlast the preview"
        path = (*ANNOTATIONS, engines.guard_key(manifest.engine, manifest.annotations))
        yield Finding(Rule.PREVIEW_GUARD, Severity.WARNING, manifest, message, path)


def _hook(manifest: Manifest, key: str) -> Iterator[Finding]:
    if manifest.position:
        message = f"{manifest} is a hook, so each sync deletes it and makes it again; give it a wave instead"
        yield Finding(Rule.CLAIM_HOOK, Severity.ERROR, manifest, message, (*ANNOTATIONS, key))


def _fails_dry_run(catalog: Catalog, manifest: Manifest) -> bool:
    """Argo CD tries everything before the first wave, and forgives an unknown kind only for a plain CRD's."""
    if manifest.engine is not Engine.ARGO or manifest.position is None:
        return False
    definition = catalog.definition_of(manifest)
    if definition is None or definition.group_kind == CRD or definition.unit is not manifest.unit:
        return False
    return SKIP_DRY_RUN not in (
        *engines.words(manifest.annotations.get(ARGO_OPTIONS)),
        *manifest.unit.sync_options,
    )


def _dry_run(catalog: Catalog, manifest: Manifest) -> Finding:
    definition = catalog.definition_of(manifest)
    assert definition
    message = (
        f"{manifest} is synced with {definition}, so the first sync fails its dry run on an unknown kind"
    )
    wants_guard = manifest in catalog.claims and not catalog.is_preview(manifest)
    guard = manifest.guard if wants_guard else Guard(prune=True, delete=True)
    fix = Fix.annotate({ARGO_OPTIONS: _sync_options(catalog, manifest, guard)})
    severity = Severity.error_if(catalog.tree.sure_of(definition, manifest))
    return Finding(Rule.SKIP_DRY_RUN, severity, manifest, message, (*ANNOTATIONS, ARGO_OPTIONS), fix)


def _sync_options(catalog: Catalog, manifest: Manifest, guard: Guard) -> str:
    """Return the whole annotation as it should be, so that one finding's fix does not undo another's."""
    lacking = {
        "Prune=false": not guard.prune,
        "Delete=false": not guard.delete,
        SKIP_DRY_RUN: _fails_dry_run(catalog, manifest),
    }
    added = [option for option, lacks in lacking.items() if lacks]
    replaced = {option.partition("=")[0].lower() for option in added}
    written = engines.words(manifest.annotations.get(ARGO_OPTIONS))
    return ",".join(
        [option for option in written if option.partition("=")[0].lower() not in replaced] + added
    )
