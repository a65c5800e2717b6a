"""One control plane with two replicas, for tests that stop its parts. Each starts again what it stopped."""

import pytest

from tests.cluster.harness.plane import control_plane


@pytest.fixture(scope="package")
def own_plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("operations"), clouds=("aws",), replicas=2) as plane:
        yield plane
