"""Settings under which an engine deletes a claim that is still in Git, whatever its prune guard."""

from collections.abc import Iterator

from function.api.claims import StorageClaim
from function.cli.check.findings import ANNOTATIONS, Finding, FindingLevel, Rule
from function.cli.repository import engines, fields
from function.cli.repository.claim_index import ClaimIndex, defined_by
from function.cli.repository.engines import ARGO_OPTIONS, FLUX_FORCE, FLUX_SSA, Engine
from function.cli.repository.units import CRD, Manifest

# Both engines take any 422 for a field that cannot change, so a value outside the schema is enough.
_REFUSED = "on an edit that the API server refuses"


def check(index: ClaimIndex) -> Iterator[Finding]:
    for manifest, claim in index.claims.items():
        if key := engines.hook_key(manifest.engine, manifest.annotations):
            yield from _hook(manifest, key)
            continue
        holds_data = isinstance(claim, StorageClaim) and not index.is_preview(manifest)
        yield from _forced(manifest, str(manifest), FindingLevel.error_if(holds_data))
        if holds_data:
            yield from _cleaned_up(manifest)
    namespaces = {each.namespace for each in index.claims if not index.is_preview(each)}
    for manifest in index.containers:
        is_definition = any(defined_by(manifest))
        if manifest.group_kind == CRD or not (is_definition or manifest.name in namespaces):
            continue
        if key := engines.hook_key(manifest.engine, manifest.annotations):
            yield from _hook(manifest, key)
        yield from _forced(
            manifest,
            f"{manifest}, with every {'instance' if is_definition else 'claim'},",
            FindingLevel.ERROR,
        )


def _forced(manifest: Manifest, victim: str, severity: FindingLevel) -> Iterator[Finding]:
    def finding(where: Manifest, path: tuple[str, ...], setting: str, when: str, advice: str) -> Finding:
        message = (
            f"{setting} makes {manifest.engine.label} delete {victim} {when}, whatever its guard; {advice}"
        )
        return Finding(Rule.CLAIM_FORCE, severity, where, message, path)

    if manifest.engine is Engine.ARGO and (when := _argo_forces(manifest)):
        yield finding(manifest, (*ANNOTATIONS, ARGO_OPTIONS), "Force=true", when, "remove that option")
    if manifest.engine is not Engine.FLUX or _flux_never_updates(manifest):
        return
    for place, values in (("annotations", manifest.annotations), ("labels", manifest.labels)):
        if engines.flux_reads(FLUX_FORCE, "enabled", values):
            path = ("metadata", place, FLUX_FORCE)
            yield finding(manifest, path, "force: enabled", _REFUSED, "remove it")
    if (declarer := manifest.unit.declarer) and manifest.unit.spec.get("force") is True:
        advice = f"remove it, and annotate only what needs it with {FLUX_FORCE}: enabled"
        yield finding(declarer, ("spec", "force"), f"force: true on {declarer}", _REFUSED, advice)


def _argo_forces(manifest: Manifest) -> str:
    """Say when Argo CD deletes an object to make it again. It reads Force from the object alone."""
    own = engines.words(manifest.annotations.get(ARGO_OPTIONS))
    options = {*own, *manifest.unit.sync_options}
    if "Force=true" not in own:
        return ""
    if "Replace=true" in options:
        return "on each sync"
    # Under server-side apply the option deletes nothing: it fails the sync.
    server_side = "ServerSideApply=true" in options and "ServerSideApply=false" not in own
    return "" if server_side else _REFUSED


def _flux_never_updates(manifest: Manifest) -> bool:
    metadata = manifest.annotations, manifest.labels
    return engines.flux_ignores(*metadata) or engines.flux_reads(FLUX_SSA, "IfNotPresent", *metadata)


def _cleaned_up(manifest: Manifest) -> Iterator[Finding]:
    """Only a warning, because the claim is new: its store is empty unless it was adopted."""
    release = manifest.unit.declarer
    if release and fields.at(manifest.unit.spec, "upgrade", "cleanupOnFail") is True:
        message = (
            f"cleanupOnFail on {release} makes Helm delete {manifest} after a failed upgrade that adds it, "
            "whatever its guard; remove that option"
        )
        path = ("spec", "upgrade", "cleanupOnFail")
        yield Finding(Rule.CLAIM_FORCE, FindingLevel.WARNING, release, message, path)


def _hook(manifest: Manifest, key: str) -> Iterator[Finding]:
    if not manifest.position:
        return
    if manifest.engine is not Engine.HELM:
        harm = "each sync deletes it and makes it again; give it a wave instead"
    elif {"pre-upgrade", "post-upgrade"} & set(engines.words(manifest.annotations[key])):
        harm = "each upgrade deletes it and makes it again; make it a plain object of the chart"
    else:
        harm = "upgrades never change it, and a new install deletes it; make it a plain object of the chart"
    message = f"{manifest} is a hook, so {harm}"
    yield Finding(Rule.CLAIM_HOOK, FindingLevel.ERROR, manifest, message, (*ANNOTATIONS, key))
