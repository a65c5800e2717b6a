"""Schemaless CRDs for the providers' kinds, for machines that lack the real ones."""

_OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_COLUMNS = [
    {"name": name.upper(), "type": "string", "jsonPath": f".status.conditions[?(@.type=='{name}')].status"}
    for name in ("Synced", "Ready")
]


def cloud_of(group):
    return group.removesuffix(".upbound.io").removesuffix(".m").rpartition(".")[2]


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
    names = {"kind": kind, "plural": plural(kind), "categories": ["crossplane", category, cloud_of(group)]}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural(kind)}.{group}"},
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


def plural(kind):
    name = kind.lower()
    return f"{name[:-1]}ies" if name.endswith("cy") else f"{name.removesuffix('s')}s"
