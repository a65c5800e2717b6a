"""The files that carry the health rules to Argo CD and Flux, and the definitions of examples/gitops."""

from pathlib import Path
from typing import Any

import yaml

from function.api import manifests, names
from function.api.claims import CLAIM_KINDS
from function.cli.yaml_text import dump

PACKAGE = Path(__file__).resolve().parent
XRD_GROUP, XRD_KIND = "apiextensions.crossplane.io", "CompositeResourceDefinition"


def files() -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    # Argo CD stops reading its settings if an apply strips this label.
    metadata = {"name": "argocd-cm", "labels": {"app.kubernetes.io/part-of": "argocd"}}
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
    kustomization = {
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "any"},
        "spec": {"healthCheckExprs": _flux_rules()},
    }
    release = {
        "apiVersion": "helm.toolkit.fluxcd.io/v2",
        "kind": "HelmRelease",
        "metadata": {"name": "any"},
        # The other strategy, `legacy`, ignores the expressions and waits for no custom resource.
        "spec": {"waitStrategy": {"name": "poller"}, "healthCheckExprs": _flux_rules()},
    }
    definitions = [make(kind) for make in (manifests.xrd, manifests.composition) for kind in CLAIM_KINDS]
    lua = _argo_rules()
    return {
        "package/argocd/argocd-cm.yaml": _text("the Lua beside it", config_map | {"data": lua}),
        "package/argocd/values.yaml": _text("the Lua beside it", {"configs": {"cm": lua}}),
        "package/flux/health-checks.yaml": _text("expressions.yaml", kustomization),
        "package/flux/helm-health-checks.yaml": _text("expressions.yaml", release),
        "examples/gitops/shop/definitions/holdfast.yaml": _text("function/api", *definitions),
    }


def _argo_rules() -> dict[str, str]:
    """One key a kind: a wildcard fits only under the single key that all of a user's wildcards share."""
    scripts = {f"{names.GROUP}_{kind}": "health.lua" for kind in CLAIM_KINDS}
    scripts[f"{XRD_GROUP}_{XRD_KIND}"] = "xrd-health.lua"
    return {
        f"resource.customizations.health.{key}": (PACKAGE / "argocd" / script).read_text()
        for key, script in scripts.items()
    }


def _flux_rules() -> list[dict[str, str]]:
    """One entry a kind, because Flux before kustomize-controller 1.9 cannot match a whole group."""
    expressions = yaml.safe_load((PACKAGE / "flux/expressions.yaml").read_text())
    claims = [{"apiVersion": names.API_VERSION, "kind": kind, **expressions["claim"]} for kind in CLAIM_KINDS]
    return [*claims, {"apiVersion": f"{XRD_GROUP}/v2", "kind": XRD_KIND, **expressions["definition"]}]


def _text(source: str, *objects: dict[str, Any]) -> str:
    notice = f"# Generated from {source} by `make generate`. Do not edit."
    return dump(objects, sort_keys=False).replace("---\n", f"---\n{notice}\n", 1)
