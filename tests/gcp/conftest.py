import pytest

from tests.day_two.checked import CheckedWorld


@pytest.fixture
def world(request):
    """A GCP world that holds every part against the provider's CRDs as it is applied."""
    world = CheckedWorld("gcp")
    world.reuses = "monkeypatch" not in request.fixturenames
    return world
