"""What a new claim would send, without a cluster."""

from function.api.claims import parse_claim
from function.api.environment import parse_environment
from function.cli.repository.claim_index import fresh_scope
from function.cli.simulation.provider import secret
from function.clouds import CATALOG
from function.engine.observed import Observed
from tests.world import environment


def first_sent(cloud, manifest, **section):
    """Return the fields with which a claim's store is created."""
    claim = parse_claim(manifest)
    scope = fresh_scope(claim, parse_environment(environment(cloud, **{cloud: section})["data"]))
    if ref := getattr(claim.spec, "password_secret_ref", None):
        login = Observed(secret(claim.namespace, ref.name, {ref.key: "s3cret-pass-of-20-ch"}))
        scope.referred = dict.fromkeys(scope.referred, login)
    parts = {part.key: part for wave in CATALOG.describe(scope).waves for part in wave}
    return parts[claim.noun].fields


def sized(**for_provider):
    """Return an `aws` section with a database size named `own`."""
    return {"database": {"sizes": {"own": {"instanceType": "db.m7g.large", "forProvider": for_provider}}}}
