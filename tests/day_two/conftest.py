import pytest

from tests.day_two.steps import CheckedWorld
from tests.world import CLOUDS, bucket, cache, database


@pytest.fixture(params=CLOUDS)
def world(request):
    return CheckedWorld(request.param)


@pytest.fixture
def aws():
    return CheckedWorld("aws")


@pytest.fixture
def gcp():
    return CheckedWorld("gcp")


@pytest.fixture(params=[bucket, cache, database])
def storage(request):
    """A maker of storage claims. Its name is also the key of the claim's store."""
    return request.param
