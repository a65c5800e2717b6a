import hashlib
import re

import pytest

from function.api import names
from function.kinds.registry import CLAIM_KINDS
from tests.shared import ROOT
from tests.world import World, bucket, cache, database, identity, queue

VECTORS = re.findall(
    r"^\| (\w+Claim) \| (\w+) \| `(\w+)` \| `(.+)` \|$", (ROOT / "docs/authors/data.md").read_text(), re.M
)
MAKERS = {make()["kind"]: make for make in (bucket, cache, database, queue, identity)}


def test_there_is_a_published_vector_for_every_kind():
    assert {kind for kind, *_ in VECTORS} == CLAIM_KINDS.keys()


@pytest.mark.parametrize(("kind", "name", "owner_id", "cloud_name"), VECTORS)
def test_the_published_vectors_hold_and_follow_from_the_published_method(kind, name, owner_id, cloud_name):
    claim = World(cluster="prod-eu-1").up(MAKERS[kind](name=name))
    key = MAKERS[kind].__name__

    cluster = ',"prod-eu-1"' if kind == "IdentityClaim" else ""
    hashed = f'["111122223333","eu-west-1","prod","shop","{kind}","{name}"{cluster}]'
    assert hashlib.sha256(hashed.encode()).hexdigest()[:32] == owner_id
    assert claim.asked(key)["tags"][names.TAG_OWNER_ID] == owner_id
    assert claim.inventory[key]["cloudName"] == cloud_name


def test_claims_whose_names_read_alike_get_stores_of_their_own():
    world = World()

    claims = [world.up(bucket("b-c", namespace="a")), world.up(bucket("c", namespace="a-b"))]

    assert len({claim.status["outputs"]["bucket"] for claim in claims}) == 2
