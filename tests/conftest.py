import pytest

from tests.builders import builders  # noqa: F401 - a fixture
from tests.day_two.checked import CheckedWorld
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


@pytest.fixture(autouse=True)
def reuse_unless_patched(request):
    CheckedWorld.reuses = "monkeypatch" not in request.fixturenames
