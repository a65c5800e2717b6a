"""The chart activates exactly the kinds that the function composes, under their CRDs' real names."""

import pytest
import yaml

from function.kinds.registry import CLOUDS, REGISTRY
from tests.shared import ROOT, shared


@pytest.mark.parametrize("cloud", CLOUDS)
def test_each_activated_name_is_the_real_crd_of_a_kind_that_holdfast_composes(cloud):
    catalogue = yaml.safe_load((ROOT / "package/chart/files/catalogue.yaml").read_text())
    activated = set()

    for name in catalogue["kinds"][cloud]:
        plural, _, group = name.partition(".")
        crd = yaml.load((shared(f"crds/{cloud}") / f"{group}_{plural}.yaml").read_bytes(), yaml.CSafeLoader)
        assert crd["metadata"]["name"] == name
        activated.add((group, crd["spec"]["names"]["kind"]))

    assert activated == {(kind.api_version.partition("/")[0], kind.kind) for kind in REGISTRY.types_on(cloud)}
