import pytest

from function.engine import compose
from tests.day_two.checked import CheckedWorld
from tests.world import CLOUDS, bucket, cache, database


@pytest.fixture(autouse=True)
def reuse_unless_patched(request):
    CheckedWorld.reuses = "monkeypatch" not in request.fixturenames


@pytest.fixture(params=CLOUDS)
def world(request):
    return CheckedWorld(request.param)


@pytest.fixture(params=[bucket, cache, database])
def storage(request):
    return request.param


@pytest.fixture
def without_keeping(monkeypatch):
    monkeypatch.setattr(compose, "keeping", lambda part, *_: part)
