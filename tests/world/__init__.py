"""A cluster and a cloud in memory that can lag, fail and refuse, for tests of the function's rules."""

from tests.world.claims import CLOUDS, armed, bucket, cache, database, environment, identity, queue, use
from tests.world.world import World

__all__ = [
    "CLOUDS",
    "World",
    "armed",
    "bucket",
    "cache",
    "database",
    "environment",
    "identity",
    "queue",
    "use",
]
