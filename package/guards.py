"""The deletion guards: ClusterUsages that make Crossplane refuse to delete what claims depend on.

The chart renders them from its catalogue, and package/guards has them for an installation without Helm.
"""

from typing import Any

from function.api import names
from function.kinds import manifests
from function.kinds.registry import CLAIM_KINDS, CLOUDS
from package import providers, yaml_files

PACKAGES = "pkg.crossplane.io/v1"
# Annotations that stop Helm, Argo CD and Flux from deleting an object.
KEEP = {"helm.sh/resource-policy": "keep", **manifests.PRUNE_GUARDS}
_DELETES_CLAIMS = "Deleting it deletes Holdfast claims in every namespace, and the data of armed ones."
_FREEZES_CLAIMS = "Without it Holdfast claims stay Ready while no edit takes effect, not even disarming."
_STRANDS_PARTS = "Deleting it deletes its managed resources with no controller left to clean up after them."


def own() -> list[dict[str, Any]]:
    """Return the guards of Holdfast's two packages, and of each kind's XRD and CRD."""
    found = [
        _guard("configuration", PACKAGES, "Configuration", manifests.CONFIGURATION_NAME, _DELETES_CLAIMS)
    ]
    for claim in CLAIM_KINDS.values():
        for short, *definition in (
            ("xrd", "apiextensions.crossplane.io/v2", "CompositeResourceDefinition"),
            ("crd", "apiextensions.k8s.io/v1", "CustomResourceDefinition"),
        ):
            name = manifests.definition_name(claim.kind)
            found.append(_guard(f"{short}-{claim.plural}", *definition, name, _DELETES_CLAIMS))
    return [*found, _guard("function", PACKAGES, "Function", names.FUNCTION_NAME, _FREEZES_CLAIMS)]


def of_provider(repository: str, name: str) -> dict[str, Any]:
    """Return the guard of the Provider with this name."""
    return _guard(repository, PACKAGES, "Provider", name, _STRANDS_PARTS)


def files() -> dict[str, str]:
    """Return the text of each file in package/guards, by its path in the repository."""
    expects = f"They expect the names {names.FUNCTION_NAME} and {manifests.CONFIGURATION_NAME}."
    found = {"holdfast": _text(expects, own())}
    for cloud in CLOUDS:
        default = providers.DEFAULT_SERVICES[cloud]
        repositories = [f"provider-family-{cloud}", *(f"provider-{cloud}-{each}" for each in default)]
        found[f"providers-{cloud}"] = _provider_text(sorted(repositories))
        # Apart, because the guard of a provider that is not installed never turns Ready.
        for extra in providers.services(providers.managed(cloud)):
            if extra not in default:
                found[f"provider-{cloud}-{extra}"] = _provider_text([f"provider-{cloud}-{extra}"])
    return {f"package/guards/{name}.yaml": text for name, text in found.items()}


def _guard(name: str, api_version: str, kind: str, target: str, reason: str) -> dict[str, Any]:
    of = {"apiVersion": api_version, "kind": kind, "resourceRef": {"name": target}}
    return {
        "apiVersion": "protection.crossplane.io/v1beta1",
        "kind": "ClusterUsage",
        "metadata": {"name": f"holdfast-{name}", "annotations": KEEP},
        "spec": {"of": of, "reason": reason},
    }


def _provider_text(repositories: list[str]) -> str:
    advice = "In your copy, change each resourceRef to the name that `kubectl get providers` shows."
    return _text(advice, [of_provider(each, f"crossplane-contrib-{each}") for each in repositories])


def _text(advice: str, guards: list[dict[str, Any]]) -> str:
    comment = f"The chart's deletion guards, for an installation without Helm.\n{advice}\n"
    return yaml_files.manifests(comment + yaml_files.notice("package/guards.py"), *guards)
