"""Regions, partitions and projects."""

import json
import re

import pytest

from function.api.environment import parse_environment
from function.api.errors import InvalidError
from function.claims.blueprint import HoldError
from function.clouds.aws import offers
from tests.accepted import oracles
from tests.accepted.steps import first_sent
from tests.ceiling.support import ceiling
from tests.day_two.checked import CheckedWorld
from tests.world import World, bucket, cache, database, environment, identity, use

DATABASES = {"small": "db.t4g.small", "medium": "db.m7g.large", "large": "db.r7g.xlarge"}
CACHES = {"small": "cache.t4g.small", "medium": "cache.m7g.large", "large": "cache.r7g.xlarge"}


def refused(manifest, region):
    try:
        first_sent("aws", manifest, region=region)
    except HoldError as error:
        assert f"{region} does not offer" in error.message
        return True
    return False


@pytest.mark.parametrize(("size", "machine"), DATABASES.items())
@pytest.mark.parametrize(("engine", "version"), [("postgres", "16"), ("mysql", "8.4")])
def test_a_database_size_is_refused_in_exactly_the_regions_that_lack_it(engine, version, size, machine):
    regions, claim = oracles.instance_classes(engine), database(engine=engine, version=version, size=size)

    assert {r for r in regions if refused(claim, r)} == {r for r in regions if machine not in regions[r]}


@pytest.mark.parametrize(("size", "machine"), CACHES.items())
def test_a_cache_size_is_refused_in_exactly_the_regions_that_lack_it(size, machine):
    regions = oracles.node_types()

    assert {r for r in regions if refused(cache(size=size), r)} == {
        r for r in regions if machine not in regions[r]
    }


def test_the_environments_own_size_is_the_way_out():
    sizes = {"sizes": {"small": {"instanceType": "db.t3.small"}}}

    assert first_sent("aws", database(), region="ca-west-1", database=sizes)["instanceClass"] == "db.t3.small"


def test_a_store_that_has_the_class_already_is_not_held_but_a_resize_to_a_missing_one_is(monkeypatch):
    with monkeypatch.context() as unchecked:
        unchecked.setattr(offers, "_NOT_IN", {})
        claim = World("aws", aws={"region": "ca-west-1"}).up(database())

    assert claim.settle().ready
    assert claim.edit(size="medium").settle().reason == "InvalidEnvironment"
    assert claim.in_cloud("database")["instanceClass"] == "db.t4g.small"


def test_every_region_has_botocores_partition():
    expected = oracles.partitions()

    found = {r: parse_environment(environment(aws={"region": r})["data"]).cloud.partition for r in expected}

    assert found == expected


@pytest.mark.parametrize(
    ("region", "partition"), [("eusc-de-east-1", "aws-eusc"), ("us-isob-east-1", "aws-iso-b")]
)
def test_every_arn_of_the_claims_and_their_ceiling_is_in_that_partition(region, partition):
    section = {
        "region": region,
        "permissionsBoundary": f"arn:{partition}:iam::111122223333:policy/boundary",
        "kmsKeyArn": f"arn:{partition}:kms:{region}:111122223333:key/1",
        "permissionSets": None,
    }
    world = CheckedWorld("aws", aws=section)
    stores = bucket(), cache(), database(passwordSecretRef=world.password())
    world.up(*stores, identity(*map(use, stores)))

    specs = [part.get("spec") for part in world.objects.values()]
    text = json.dumps([specs, ceiling(environment(aws=section))])
    assert set(re.findall(r"arn:([a-z-]+):", text)) == {partition}


@pytest.mark.parametrize("field", ["project", "clusterProject"])
def test_a_domain_scoped_project_is_refused_as_such(field):
    with pytest.raises(InvalidError, match=f"{field}: a domain-scoped project"):
        parse_environment(environment("gcp", gcp={field: "example.com:ledger"})["data"])
