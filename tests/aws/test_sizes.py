"""Built-in sizes, and the platform team's own with their way to other provider fields."""

import pytest

from tests.world import World, cache, database


def sized(make, for_provider):
    sizes = {"own": {"instanceType": "any.large", "forProvider": for_provider}}
    return World("aws", aws={make.__name__: {"sizes": sizes}}).add(make(size="own")).settle()


@pytest.mark.parametrize(
    ("size", "instance_class", "node_type"),
    [
        ("small", "db.t4g.small", "cache.t4g.small"),
        ("medium", "db.m7g.large", "cache.m7g.large"),
        ("large", "db.r7g.xlarge", "cache.r7g.xlarge"),
    ],
)
def test_the_built_in_sizes_never_change_since_that_would_resize_live_stores(size, instance_class, node_type):
    assert World("aws").up(database(size=size)).asked("database")["instanceClass"] == instance_class
    assert World("aws").up(cache(size=size)).asked("cache")["nodeType"] == node_type


def test_the_environment_can_override_a_built_in_size():
    world = World("aws", aws={"database": {"sizes": {"small": {"instanceType": "db.t4g.micro"}}}})
    assert world.up(database()).asked("database")["instanceClass"] == "db.t4g.micro"


def test_a_size_adds_its_own_fields():
    claim = sized(database, {"performanceInsightsEnabled": True, "blueGreenUpdate": {"enabled": True}})
    assert claim.ready
    assert claim.asked("database")["performanceInsightsEnabled"] is True
    assert claim.asked("database")["blueGreenUpdate"] == {"enabled": True}


def test_an_unknown_size_lists_those_that_there_are():
    claim = World("aws").add(database(size="smal")).reconcile()
    assert claim.message == 'spec.size: must be large or medium or small (did you mean "small"?)'


@pytest.mark.parametrize(
    ("make", "field", "value"),
    [
        (database, "publiclyAccessible", True),
        (database, "deletionProtection", False),
        (database, "skipFinalSnapshot", True),
        (database, "tags", {"holdfast-owner-id": "theirs"}),
        (database, "tags", {"new": "tag"}),
        (database, "identifier", "theirs"),
        (database, "snapshotIdentifier", "theirs"),
        (database, "restoreToPointInTime", {"sourceDbInstanceIdentifier": "theirs"}),
        (database, "replicateSourceDbRef", {"name": "theirs"}),
        (database, "vpcSecurityGroupIdSelector", {"matchLabels": {"open": "true"}}),
        (database, "kmsKeyIdRef", {"name": "theirs"}),
        (database, "passwordSecretRef", {"name": "theirs", "key": "password"}),
        (database, "autoGeneratePassword", True),
        (cache, "transitEncryptionEnabled", False),
        (cache, "transitEncryptionMode", "preferred"),
        (cache, "securityGroupIdRefs", [{"name": "theirs"}]),
        (cache, "authTokenSecretRef", {"name": "theirs", "key": "password"}),
        (cache, "snapshotName", "theirs"),
    ],
)
def test_a_size_cannot_set_what_holdfast_sets_even_by_reference(make, field, value):
    claim = sized(make, {field: value})
    assert claim.reason == "InvalidEnvironment"
    assert f'size "own": forProvider.{field}' in claim.message
    assert not claim.parts
