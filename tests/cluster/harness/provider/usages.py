"""ProviderConfigUsages: a provider's note that a managed resource needs a ProviderConfig."""

from tests.cluster.harness.objects import ref
from tests.providers.generated import schemaless

KIND = "ProviderConfigUsage"


def api_version(cloud):
    return f"{cloud}.m.upbound.io/v1beta1"


def definition(cloud):
    """Return a CRD for them that checks no fields."""
    return schemaless(api_version(cloud), KIND)


def usage(cloud, obj):
    """Return the one that crossplane-runtime writes for a stored managed resource."""
    metadata, config = obj["metadata"], obj["spec"]["providerConfigRef"]
    target = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "name": metadata["name"]}
    note = ref(api_version(cloud), KIND, metadata["uid"], metadata["namespace"])
    note["metadata"] |= {
        "labels": {
            "crossplane.io/provider-config": config["name"],
            "crossplane.io/provider-config-kind": config["kind"],
        },
        "ownerReferences": [
            target | {"uid": metadata["uid"], "controller": True, "blockOwnerDeletion": True}
        ],
    }
    return note | {"providerConfigRef": config, "resourceRef": target}
