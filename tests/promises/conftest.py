import pytest

from tests.world import CLOUDS, World, bucket, cache, database


@pytest.fixture(params=CLOUDS)
def world(request):
    return World(request.param)


@pytest.fixture
def aws():
    return World("aws")


@pytest.fixture
def gcp():
    return World("gcp")


@pytest.fixture(params=[bucket, cache, database])
def storage(request):
    """A maker of storage claims. Its name is also the key of the claim's store."""
    return request.param
