import pytest

from function.claims import compose
from tests.day_two.checked import CheckedWorld
from tests.world import CLOUDS


@pytest.fixture(params=CLOUDS)
def world(request):
    return CheckedWorld(request.param)


@pytest.fixture
def without_keeping(monkeypatch):
    monkeypatch.setattr(compose, "keeping", lambda part, *_: part)
