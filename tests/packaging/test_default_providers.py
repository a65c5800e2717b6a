"""Claims that need no opt-in provider never ask Crossplane for one of its types.

Crossplane fails the whole reconcile when a function requires a type that the cluster does not serve.
"""

import pytest

from tests.world import World, bucket, cache, database, identity, recall, use

# What the chart of release 0.1.0 installs.
RELEASED = {
    "aws": {"eks", "elasticache", "iam", "rds", "s3"},
    "gcp": {"cloudplatform", "redis", "sql", "storage"},
}


class Watched(World):
    """Notes the provider of every type that the function asks for."""

    def __init__(self, cloud):
        # Reusing a response would repeat the lookups of other tests.
        recall.enabled = False
        self.asked = set()
        super().__init__(cloud)

    def lookup(self, selector):
        if ".upbound.io/" in selector.api_version:
            self.asked.add(selector.api_version.partition(".")[0])
        return super().lookup(selector)


@pytest.mark.parametrize("cloud", RELEASED)
def test_a_shop_without_queues_asks_only_for_the_types_of_the_released_providers(cloud):
    world, stores = Watched(cloud), (bucket(), cache(), database())

    world.up(*stores, identity(*map(use, stores)), identity(name="idle"))

    assert world.asked
    assert world.asked <= RELEASED[cloud]


def test_an_identity_that_waits_for_a_queue_does_not_ask_for_its_grants_until_there_is_one():
    world = Watched("gcp")
    queue = bucket("shipments") | {"kind": "QueueClaim"}

    waiting = world.add(identity(use(queue))).settle()

    assert waiting.phase != "Ready"
    assert world.asked <= RELEASED["gcp"]

    world.up(queue)
    assert waiting.phase == "Ready"
    assert "pubsub" in world.asked
