"""The words that Holdfast sends to Google are those of its discovery documents."""

import pytest

from function.objects.paths import dig
from tests.accepted import oracles
from tests.accepted.steps import first_sent
from tests.world import cache, database

PLUS = {"sizes": {"plus": {"instanceType": "db-perf-optimized-N-2"}}}


@pytest.mark.parametrize(
    ("api", "schema", "path"),
    [
        ("sqladmin.v1", "Settings", "settings.edition"),
        ("sqladmin.v1", "Settings", "settings.availabilityType"),
        ("sqladmin.v1", "IpConfiguration", "settings.ipConfiguration.sslMode"),
        ("redis.v1", "Instance", "tier"),
        ("redis.v1", "Instance", "connectMode"),
        ("redis.v1", "Instance", "transitEncryptionMode"),
    ],
)
def test_every_choice_is_one_that_the_api_has(api, schema, path):
    claims = [cache(), cache(highAvailability=True)]
    if api == "sqladmin.v1":
        claims = [database(), database(highAvailability=True, size="plus")]

    sent = {dig(first_sent("gcp", claim, database=PLUS), path) for claim in claims}

    assert sent <= set(oracles.google(api)[schema]["properties"][path.rpartition(".")[2]]["enum"])
