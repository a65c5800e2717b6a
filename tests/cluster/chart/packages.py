"""A loopback registry with the packages that the chart installs.

The Configuration is the shipped one. The Function and the providers have their CRDs but no image, since
nothing here could run one.
"""

from collections import defaultdict

from tests.cluster.harness.objects import load, ref
from tests.cluster.harness.provider import usages
from tests.cluster.packaging.packages import Registry
from tests.providers.definitions import composed, configs, definition
from tests.shared import ROOT

NEXT_VERSION = "v99.0.0"
NEXT_DESCRIPTION = "As the next release describes it."
# A kind that a provider offers and Holdfast does not compose.
UNUSED = ("iam.aws.m.upbound.io/v1beta1", "AccessKey")


def publish_all(cluster, version, provider_version):
    """Start a registry, fill it and return its address."""
    registry = Registry(cluster)
    packages = {
        f"platform/function-holdfast:{version}": load(ROOT / "crossplane.yaml", ROOT / "package/input"),
        f"platform/configuration-holdfast:{version}": load(ROOT / "package/configuration"),
        f"platform/configuration-holdfast:{NEXT_VERSION}": _next_configuration(),
    }
    for name, objects in _providers(registry.address):
        packages[f"crossplane-contrib/{name}:{provider_version}"] = objects
    for name, objects in packages.items():
        registry.publish(name, objects)
    return registry.address


def _next_configuration():
    objects = load(ROOT / "package/configuration")
    for obj in objects:
        if obj["kind"] == "CompositeResourceDefinition":
            obj["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = NEXT_DESCRIPTION
    return objects


def _providers(registry):
    """Yield provider-upjet-aws's packages, with the metadata that they have."""
    crds = defaultdict(list)
    for crd in [
        *(definition(*type_) for type_ in (*composed("aws"), *configs("aws"), UNUSED)),
        usages.definition("aws"),
    ]:
        service = crd["spec"]["group"].partition(".")[0]
        crds["provider-family-aws" if service == "aws" else f"provider-aws-{service}"].append(crd)
    family = {"provider": f"{registry}/crossplane-contrib/provider-family-aws", "version": ">=v0.0.0"}
    for name in crds:
        spec = {"capabilities": ["SafeStart"], "dependsOn": [] if "family" in name else [family]}
        meta = ref("meta.pkg.crossplane.io/v1", "Provider", name, spec=spec)
        meta["metadata"]["labels"] = {"pkg.crossplane.io/provider-family": "provider-family-aws"}
        yield name, [meta, *crds[name]]
