import pytest

from tests.day_two.checked import CheckedWorld


@pytest.fixture
def world():
    """A GCP world that holds every part against the provider's CRDs as it is applied."""
    return CheckedWorld("gcp")
