"""Taking over an import is confirmed if it lowers a setting, and not if it only raises one.

Which of two values gives more is from the clouds' documentation of machine types, disks and editions.
"""

import pytest

from function.kinds.registry import REGISTRY
from tests.keeping.steps import imported
from tests.world import World, bucket, cache, database, queue
from tests.world.cloud import address, put, resource_for

WINDOW = {"maintenanceWindow": {"day": "Tuesday", "hour": 3}}
BACKUPS = {
    "sizes": {"small": {"instanceType": "db.t4g.small", "forProvider": {"backupWindow": "01:00-01:30"}}}
}
PLUS = {"sizes": {"small": {"instanceType": "db-perf-optimized-N-2"}}}
# The cloud, its settings for databases, the claim, the part, a path, and a value that gives no more.
RAISED = [
    ("aws", {}, bucket(), "versioning", "versioningConfiguration.status", "Suspended"),
    ("aws", {}, cache(), "cache", "nodeType", "cache.t4g.micro"),
    ("aws", {}, database(), "database", "instanceClass", "db.t4g.micro"),
    ("aws", {}, database(), "database", "storageType", "gp2"),
    ("aws", WINDOW, database(), "database", "maintenanceWindow", "sat:10:00-sat:11:00"),
    ("aws", BACKUPS, database(), "database", "backupWindow", "03:00-03:30"),
    ("gcp", {}, database(), "database", "settings.tier", "db-g1-small"),
    ("gcp", PLUS, database(), "database", "settings.edition", "ENTERPRISE"),
    ("gcp", {}, database(highAvailability=True), "database", "settings.availabilityType", "ZONAL"),
    (
        "gcp",
        {},
        database(),
        "database",
        "settings.ipConfiguration.sslMode",
        "ALLOW_UNENCRYPTED_AND_ENCRYPTED",
    ),
    ("gcp", WINDOW, database(), "database", "settings.maintenanceWindow.day", 7),
    ("gcp", WINDOW, database(), "database", "settings.maintenanceWindow.hour", 23),
    ("gcp", {}, queue(), "queue", "messageRetentionDuration", "86400s"),
    ("gcp", {}, queue(), "queue", "expirationPolicy.ttl", "2678400s"),
]
LOWERED = [
    ("aws", {}, bucket(versioning=False), "versioning", "versioningConfiguration.status", "Enabled"),
    ("aws", {}, database(), "database", "storageType", "io2"),
    ("gcp", {}, database(), "database", "settings.edition", "ENTERPRISE_PLUS"),
]


def taken_over(cloud, databases, manifest, key, path, value):
    world = World(cloud, **{cloud: {"database": databases}})
    claim = imported(world, manifest, {})
    part = claim.part(key)
    found = world.cloud.of(part) or {}
    world.cloud.resources[address(part)] = put(found | resource_for(part, found), path, value)
    assert path in str(claim.settle().status["wouldChange"])
    return claim.edit(management="Full").settle()


@pytest.mark.parametrize("case", RAISED, ids=lambda case: case[4])
def test_a_takeover_that_gives_as_much_or_more_needs_no_confirmation(case):
    claim = taken_over(*case)

    assert claim.ready, claim.message


@pytest.mark.parametrize("case", LOWERED, ids=lambda case: case[4])
def test_twin_one_that_gives_less_is_held(case):
    claim = taken_over(*case)

    assert (claim.reason, claim.world.cloud.writes) == ("TakeoverNotConfirmed", [])


def test_every_ranked_field_has_a_case():
    ranked = {path for type_ in REGISTRY.resource_types.values() for path in type_.ranks}

    assert ranked == {case[4] for case in RAISED}
