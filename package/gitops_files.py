"""The files that carry the health rules to Argo CD and Flux."""

from pathlib import Path
from typing import Any

import yaml

from function.api import names
from function.kinds.registry import CLAIM_KINDS
from package.yaml_files import Shared, document, notice

PACKAGE = Path(__file__).resolve().parent
XRD_GROUP, XRD_KIND = "apiextensions.crossplane.io", "CompositeResourceDefinition"


def files() -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    # Argo CD stops reading its settings if an apply strips this label.
    metadata = {"name": "argocd-cm", "labels": {"app.kubernetes.io/part-of": "argocd"}}
    lua, from_lua = _argo_rules(), notice("the Lua beside it")
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": lua}
    kustomization = {
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "any"},
        "spec": {"healthCheckExprs": _flux_rules()},
    }
    return {
        "package/argocd/argocd-cm.yaml": document(from_lua, config_map),
        "package/argocd/values.yaml": document(from_lua, {"configs": {"cm": lua}}),
        "package/flux/health-checks.yaml": document(notice("expressions.yaml"), kustomization),
    }


def _argo_rules() -> dict[str, Any]:
    """Give each kind a key. Wildcards all go under one key, so ours would overwrite a user's own."""
    claim = Shared("holdfast-claim", (PACKAGE / "argocd/health.lua").read_text())
    scripts: dict[str, Any] = {f"{names.GROUP}_{kind}": claim for kind in CLAIM_KINDS}
    scripts[f"{XRD_GROUP}_{XRD_KIND}"] = (PACKAGE / "argocd/xrd-health.lua").read_text()
    return {f"resource.customizations.health.{key}": script for key, script in scripts.items()}


def _flux_rules() -> list[dict[str, Any]]:
    """Give each kind an entry, because kustomize-controller before 1.9 cannot match a whole group."""
    expressions = yaml.safe_load((PACKAGE / "flux/expressions.yaml").read_text())
    claim = {key: Shared(f"holdfast-{key}", text) for key, text in expressions["claim"].items()}
    claims = [{"apiVersion": names.API_VERSION, "kind": kind, **claim} for kind in CLAIM_KINDS]
    return [*claims, {"apiVersion": f"{XRD_GROUP}/v2", "kind": XRD_KIND, **expressions["definition"]}]
