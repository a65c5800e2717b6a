"""Holdfast's promises, each shown on real Crossplane and for both clouds, most beside a twin that fails."""

import pytest

from tests.cluster.harness.plane import CLOUDS

SCENARIO = [pytest.mark.side_by_side, pytest.mark.parametrize("cloud", CLOUDS)]
