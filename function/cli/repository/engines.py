"""The annotations of Argo CD, Flux, Helm and component-operator, read as each engine reads them."""

import re
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

Annotations = Mapping[str, Any]

ARGO_WAVE = "argocd.argoproj.io/sync-wave"
ARGO_HOOK = "argocd.argoproj.io/hook"
ARGO_OPTIONS = "argocd.argoproj.io/sync-options"
SKIP_DRY_RUN = "SkipDryRunOnMissingResource=true"
HELM_HOOK = "helm.sh/hook"
HELM_WEIGHT = "helm.sh/hook-weight"
HELM_POLICY = "helm.sh/resource-policy"
FLUX_PRUNE = "kustomize.toolkit.fluxcd.io/prune"
FLUX_FORCE = "kustomize.toolkit.fluxcd.io/force"
FLUX_SSA = "kustomize.toolkit.fluxcd.io/ssa"
FLUX_RECONCILE = "kustomize.toolkit.fluxcd.io/reconcile"
# Operators built on component-operator-runtime each put their own name before these.
OPERATOR = "component-operator.cs.sap.com"
APPLY_ORDER = "/apply-order"
DELETE_POLICY = "/delete-policy"

_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Engine(StrEnum):
    ARGO = "argocd"
    FLUX = "flux"
    # Helm by itself, or run by Flux for a HelmRelease.
    HELM = "helm"
    OPERATOR = "component-operator"

    @property
    def has_waves(self) -> bool:
        return self in (Engine.ARGO, Engine.OPERATOR)

    @property
    def label(self) -> str:
        return {"argocd": "Argo CD", "flux": "Flux", "helm": "Helm"}.get(self.value, self.value)


class SyncPhase(IntEnum):
    """Named as in Argo CD's hook annotation."""

    PreSync = -1
    Sync = 0
    PostSync = 1


class Position(NamedTuple):
    """When an object is applied within one sync. Earlier sorts first."""

    phase: SyncPhase
    wave: int

    def __str__(self) -> str:
        return f"wave {self.wave}" if self.phase is SyncPhase.Sync else f"{self.phase.name} wave {self.wave}"


_HELM_PHASES = {
    "pre-install": SyncPhase.PreSync,
    "pre-upgrade": SyncPhase.PreSync,
    "post-install": SyncPhase.PostSync,
    "post-upgrade": SyncPhase.PostSync,
}


def words(value: Any) -> list[str]:
    """Split a comma-separated annotation."""
    return [word.strip() for word in value.split(",") if word.strip()] if isinstance(value, str) else []


def integer(value: Any) -> int | None:
    """Read a wave. Go's parser takes no spaces, fractions or underscores, and neither does this."""
    return int(value) if _INTEGER.fullmatch(str(value)) else None


def operator_key(annotations: Annotations, suffix: str) -> str:
    """Return the key these annotations use for a component-operator setting, or the usual one."""
    return next((key for key in annotations if key.endswith(suffix)), OPERATOR + suffix)


def wave_key(engine: Engine, annotations: Annotations) -> str:
    if engine is Engine.HELM:
        return HELM_WEIGHT
    return operator_key(annotations, APPLY_ORDER) if engine is Engine.OPERATOR else ARGO_WAVE


def guard_key(engine: Engine, annotations: Annotations) -> str:
    if engine is Engine.OPERATOR:
        return operator_key(annotations, DELETE_POLICY)
    return {Engine.ARGO: ARGO_OPTIONS, Engine.FLUX: FLUX_PRUNE, Engine.HELM: HELM_POLICY}[engine]


def hook_key(engine: Engine, annotations: Annotations) -> str | None:
    """Return the annotation that makes an object a hook, if one does."""
    if engine is Engine.ARGO and ARGO_HOOK in annotations:
        return ARGO_HOOK
    if engine is not Engine.FLUX and annotations.get(HELM_HOOK, "crd-install") != "crd-install":
        return HELM_HOOK
    return None


def position(engine: Engine, annotations: Annotations) -> Position | None:
    """Return when an object is first applied; None for a hook that no good sync runs, such as a test."""
    if engine is Engine.FLUX:
        return Position(SyncPhase.Sync, 0)
    waves = (integer(annotations.get(key)) for key in (wave_key(engine, annotations), HELM_WEIGHT))
    wave = next((wave for wave in waves if wave is not None), 0)
    key = hook_key(engine, annotations)
    if key is None:
        return Position(SyncPhase.Sync, wave if engine.has_waves else 0)
    known = SyncPhase.__members__ if key == ARGO_HOOK else _HELM_PHASES
    phases = [known[word] for word in words(annotations[key]) if word in known]
    return Position(min(phases), wave) if phases else None


class PruneProtection(NamedTuple):
    """Whether an object outlives its removal from Git, and the deletion of its whole application."""

    prune: bool
    delete: bool


def flux_reads(key: str, value: str, *metadata: Annotations) -> bool:
    """Tell whether a setting has a value. Flux takes it from labels or annotations, in any case."""
    return any(str(each.get(key)).lower() == value.lower() for each in metadata)


def flux_ignores(*metadata: Annotations) -> bool:
    """Tell whether Flux neither changes an object nor deletes it."""
    return flux_reads(FLUX_RECONCILE, "disabled", *metadata) or flux_reads(FLUX_SSA, "Ignore", *metadata)


def argo_guard(options: Collection[str]) -> PruneProtection:
    return PruneProtection(
        prune="Prune=false" in options or "Prune=confirm" in options,
        delete="Delete=false" in options or "Delete=confirm" in options,
    )


def guard(engine: Engine, annotations: Annotations, labels: Annotations) -> PruneProtection:
    """Return the guard that an object carries itself."""
    match engine:
        case Engine.ARGO:
            found = argo_guard(words(annotations.get(ARGO_OPTIONS)))
            return PruneProtection(found.prune, found.delete or "keep" in words(annotations.get(HELM_POLICY)))
        case Engine.FLUX:
            spared = flux_reads(FLUX_PRUNE, "disabled", annotations, labels)
            spared = spared or flux_ignores(annotations, labels)
            return PruneProtection(spared, spared)
        case Engine.HELM:
            # An upgrade wants the exact word, where an uninstall forgives capitals and spaces.
            policy = str(annotations.get(HELM_POLICY))
            return PruneProtection(prune=policy == "keep", delete=policy.lower().strip() == "keep")
        case Engine.OPERATOR:
            policy = str(annotations.get(guard_key(engine, annotations))).lower().replace("-", "")
            return PruneProtection(
                policy in ("orphan", "orphanonapply"), policy in ("orphan", "orphanondelete")
            )


def shown_by(keys: Iterable[str]) -> Engine | None:
    """Guess the engine from annotation keys. Waves count for more than guards, which cost nothing to add."""
    found = set(keys)
    signs = (
        (Engine.ARGO, ARGO_WAVE),
        (Engine.OPERATOR, APPLY_ORDER),
        (Engine.ARGO, "argocd.argoproj.io/"),
        (Engine.FLUX, "kustomize.toolkit.fluxcd.io/"),
        (Engine.OPERATOR, OPERATOR + "/"),
    )
    return next((engine for engine, sign in signs if any(sign in key for key in found)), None)
