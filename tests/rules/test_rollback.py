"""A release that does not know a claim's kind holds it, and still takes away what it must."""

from function import fn
from function.claims.kind import Registry
from function.cli.simulation import direct
from function.clouds.common.kubernetes import KUBERNETES_TYPES
from function.kinds.registry import REGISTRY
from tests.promises.steps import retire
from tests.world import CLOUDS, armed, queue


def _roll_back(monkeypatch):
    kinds = (kind for name, kind in REGISTRY.kinds.items() if name != "QueueClaim")
    older = Registry(kinds, CLOUDS, KUBERNETES_TYPES)
    monkeypatch.setattr(direct, "REGISTRY", older)
    monkeypatch.setattr(fn, "REGISTRY", older)


def test_after_a_rollback_a_replace_that_disarms_the_claim_disarms_its_queue(world, monkeypatch):
    claim = world.up(armed(queue()))
    # The replace is stored while the function is down, which is why it is being rolled back.
    claim.replace(deletionPolicy=None)
    _roll_back(monkeypatch)
    assert (claim.settle().phase, claim.status["onDelete"]) == ("Stalled", "Retain")
    before = world.cloud.kinds()

    retire(claim)

    assert world.cloud.kinds() == before
