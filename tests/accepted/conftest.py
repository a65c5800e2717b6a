import pytest

from tests.day_two.checked import CheckedWorld


@pytest.fixture(autouse=True)
def reuse_unless_patched(request):
    CheckedWorld.reuses = "monkeypatch" not in request.fixturenames
