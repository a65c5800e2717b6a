"""A loopback registry with the packages that the chart installs.

The Configuration is the shipped one. The Function and the providers have their real CRDs but no image, since
nothing here could run one.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.cluster.harness.objects import load, ref
from tests.cluster.harness.programs import tool
from tests.cluster.harness.provider import usages
from tests.cluster.packaging.packages import Registry, run
from tests.shared import ROOT, shared

NEXT_VERSION = "v99.0.0"
NEXT_DESCRIPTION = "As the next release describes it."


def publish_all(cluster, version, provider_version):
    """Start a registry, fill it and return its address."""
    registry = Registry(cluster).address
    packages = {
        f"platform/function-holdfast:{version}": load(ROOT / "crossplane.yaml", ROOT / "package/input"),
        f"platform/configuration-holdfast:{version}": load(ROOT / "package/configuration"),
        f"platform/configuration-holdfast:{NEXT_VERSION}": _next_configuration(),
    }
    for name, objects in _providers(registry):
        packages[f"crossplane-contrib/{name}:{provider_version}"] = objects
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: _publish(cluster.folder, registry, name, packages[name]), packages))
    return registry


def _next_configuration():
    objects = load(ROOT / "package/configuration")
    for obj in objects:
        if obj["kind"] == "CompositeResourceDefinition":
            obj["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = NEXT_DESCRIPTION
    return objects


def _providers(registry):
    """Yield provider-upjet-aws's packages, with the metadata that they have."""
    crds = defaultdict(list)
    for crd in [*load(*sorted(shared("crds/aws").glob("*.m.upbound.io_*.yaml"))), usages.definition("aws")]:
        service = crd["spec"]["group"].partition(".")[0]
        crds["provider-family-aws" if service == "aws" else f"provider-aws-{service}"].append(crd)
    family = {"provider": f"{registry}/crossplane-contrib/provider-family-aws", "version": ">=v0.0.0"}
    for name in crds:
        spec = {"capabilities": ["SafeStart"], "dependsOn": [] if "family" in name else [family]}
        meta = ref("meta.pkg.crossplane.io/v1", "Provider", name, spec=spec)
        meta["metadata"]["labels"] = {"pkg.crossplane.io/provider-family": "provider-family-aws"}
        yield name, [meta, *crds[name]]


def _publish(folder, registry, name, objects):
    root = folder / "packages" / name.replace(":", "-")
    root.mkdir(parents=True)
    (root / "crossplane.yaml").write_text(yaml.dump_all(objects, Dumper=yaml.CSafeDumper))
    file = root.parent / f"{root.name}.xpkg"
    run(tool("crossplane"), "xpkg", "build", "--package-root", root, "--package-file", file, cwd=root)
    run(tool("crossplane"), "xpkg", "push", "--package-files", file, f"{registry}/{name}")
