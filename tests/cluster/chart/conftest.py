"""The API server that the admission tests share."""

import pytest

from tests.cluster.chart import bare
from tests.cluster.harness.cluster import Cluster


@pytest.fixture(scope="package")
def bare_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("bare")) as cluster:
        bare.install_definitions(cluster)
        cluster.namespace("shop")
        yield cluster
