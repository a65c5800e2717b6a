"""Seeded stories. For a longer search: HOLDFAST_STORIES=2000 HOLDFAST_SEED=7 pytest tests/machine."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.machine.machine import Machine
from tests.world import CLOUDS

pytestmark = pytest.mark.slow

SETTINGS = settings(
    max_examples=int(os.environ.get("HOLDFAST_STORIES", "25")),
    stateful_step_count=15,
    database=None,
    deadline=None,
    # Shrinking a story takes minutes, so only a longer search does it.
    phases=[Phase.generate, Phase.shrink] if "HOLDFAST_STORIES" in os.environ else [Phase.generate],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.parametrize("cloud", CLOUDS)
def test_every_promise_holds_whatever_happens(cloud):
    machine = type("Machine", (Machine,), {"cloud": cloud})
    run_state_machine_as_test(seed(int(os.environ.get("HOLDFAST_SEED", "0")))(machine), settings=SETTINGS)
