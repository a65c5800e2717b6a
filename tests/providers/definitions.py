"""The CRD of a provider's kind, for a validator or for an API server."""

from functools import cache

import pytest
import yaml

from function.kinds.registry import REGISTRY
from tests.shared import CRDS

_OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_COLUMNS = [
    {"name": name.upper(), "type": "string", "jsonPath": f".status.conditions[?(@.type=='{name}')].status"}
    for name in ("Synced", "Ready")
]


def composed(cloud):
    """Return the API version and kind of every managed resource that Holdfast composes on a cloud."""
    return [each.gvk for each in REGISTRY.types_on(cloud)]


def configs(cloud):
    return [(f"{cloud}.m.upbound.io/v1beta1", kind) for kind in ("ProviderConfig", "ClusterProviderConfig")]


def cloud_of(group):
    return group.removesuffix(".upbound.io").removesuffix(".m").rpartition(".")[2]


def definition(api_version, kind):
    """Return the real CRD if the providers' are at hand, and otherwise a schemaless one."""
    return real(api_version, kind) if CRDS else schemaless(api_version, kind)


@cache
def real(api_version, kind):
    """Return the provider's own CRD. A test that calls this is marked `provider_crds`."""
    if not CRDS:
        pytest.fail("this test needs the providers' CRDs: mark it `provider_crds`")
    group = api_version.partition("/")[0]
    path = CRDS / cloud_of(group) / f"{group}_{_plural(kind)}.yaml"
    assert path.exists(), f"no CRD for {kind}.{group} in {CRDS}: run `make crds`"
    crd = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    assert crd["spec"]["names"]["kind"] == kind
    return crd


def schemaless(api_version, kind):
    """Return a CRD that takes any field, with only what crossplane-runtime gives to every such kind."""
    group, _, version = api_version.partition("/")
    namespaced = group.endswith(".m.upbound.io") and kind != "ClusterProviderConfig"
    served = {"name": version, "served": True, "storage": True, "subresources": {"status": {}}}
    if "ProviderConfig" in kind:
        category, schema = "providerconfig", _OPEN
    else:
        category, schema = "managed", _managed(namespaced)
        served["additionalPrinterColumns"] = _COLUMNS
    names = {"kind": kind, "plural": _plural(kind), "categories": ["crossplane", category, cloud_of(group)]}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{_plural(kind)}.{group}"},
        "spec": {
            "group": group,
            "names": names,
            "scope": "Namespaced" if namespaced else "Cluster",
            "versions": [served | {"schema": {"openAPIV3Schema": schema}}],
        },
    }


def _managed(namespaced):
    """The defaults matter: by them, a resource that names no policy is deleted with its object."""
    config = {"name": "default"} | ({"kind": "ClusterProviderConfig"} if namespaced else {})
    spec = {
        "managementPolicies": {"type": "array", "items": {"type": "string"}, "default": ["*"]},
        "providerConfigRef": _OPEN | {"default": config},
    }
    if not namespaced:
        spec["deletionPolicy"] = {"type": "string", "default": "Delete"}
    return {"type": "object", "properties": {"spec": _OPEN | {"properties": spec}, "status": _OPEN}}


def _plural(kind):
    name = kind.lower()
    return f"{name[:-1]}ies" if name.endswith("cy") else f"{name.removesuffix('s')}s"
