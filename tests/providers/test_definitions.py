"""A schemaless CRD differs from the provider's own only in the fields that it checks."""

import pytest

from tests.providers.definitions import composed, configs, real
from tests.providers.generated import schemaless
from tests.world import CLOUDS

TYPES = [type_ for cloud in CLOUDS for type_ in (*composed(cloud), *configs(cloud))]


def behaviour(crd, version):
    spec = crd["spec"]
    (served,) = (each for each in spec["versions"] if each["name"] == version and each["served"])
    fields = served["schema"]["openAPIV3Schema"].get("properties", {}).get("spec", {}).get("properties", {})
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    return (
        crd["metadata"]["name"],
        spec["scope"],
        spec["names"]["categories"],
        served["subresources"],
        defaults,
    )


@pytest.mark.provider_crds
@pytest.mark.parametrize(("api_version", "kind"), [*TYPES, ("s3.aws.upbound.io/v1beta2", "Bucket")])
def test_it_has_the_real_name_scope_categories_and_defaults(api_version, kind):
    version = api_version.partition("/")[2]

    assert behaviour(schemaless(api_version, kind), version) == behaviour(real(api_version, kind), version)
