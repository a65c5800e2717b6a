"""The chart activates exactly the kinds that the function composes, under their CRDs' real names."""

import pytest
import yaml

from function.kinds.registry import CLOUDS
from tests.providers.definitions import composed, real
from tests.shared import ROOT


@pytest.mark.provider_crds
@pytest.mark.parametrize("cloud", CLOUDS)
def test_each_activated_name_is_the_real_crd_of_a_kind_that_holdfast_composes(cloud):
    catalogue = yaml.safe_load((ROOT / "package/chart/files/catalogue.yaml").read_text())
    real_names = [real(*type_)["metadata"]["name"] for type_ in composed(cloud)]

    assert sorted(catalogue["kinds"][cloud]) == sorted(real_names)
