"""The CRD of a provider's kind, for a validator or for an API server."""

from functools import cache

import pytest
import yaml

from function.kinds.registry import REGISTRY
from tests.providers.generated import cloud_of, plural, schemaless
from tests.shared import CRDS


def composed(cloud):
    """Return the API version and kind of every managed resource that Holdfast composes on a cloud."""
    return [each.gvk for each in REGISTRY.types_on(cloud)]


def configs(cloud):
    return [(f"{cloud}.m.upbound.io/v1beta1", kind) for kind in ("ProviderConfig", "ClusterProviderConfig")]


def definition(api_version, kind):
    """Return the real CRD if the providers' are at hand, and otherwise a schemaless one."""
    return real(api_version, kind) if CRDS else schemaless(api_version, kind)


@cache
def real(api_version, kind):
    """Return the provider's own CRD. A test that calls this is marked `provider_crds`."""
    if not CRDS:
        pytest.fail("this test needs the providers' CRDs: mark it `provider_crds`")
    group = api_version.partition("/")[0]
    path = CRDS / cloud_of(group) / f"{group}_{plural(kind)}.yaml"
    assert path.exists(), f"no CRD for {kind}.{group} in {CRDS}: run `make crds`"
    crd = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    assert crd["spec"]["names"]["kind"] == kind
    return crd
