"""What a new claim would send, without a cluster."""

from dataclasses import replace

from function.api.environment import parse_environment
from function.cli.repository.claim_index import fresh_context
from function.cli.simulation.provider import secret
from function.kinds.registry import REGISTRY, parse_claim
from function.objects.observed import Observed
from tests.world import environment


def first_sent(cloud, manifest, **section):
    """Return the fields with which a claim's store is created."""
    claim = parse_claim(manifest)
    context = fresh_context(claim, parse_environment(environment(cloud, **{cloud: section})["data"]))
    if ref := getattr(claim.spec, "password_secret_ref", None):
        login = Observed(secret(claim.namespace, ref.name, {ref.key: "s3cret-pass-of-20-ch"}))
        context = replace(context, referred=dict.fromkeys(context.referred, login))
    parts = {part.key: part for wave in REGISTRY.describe(context).waves for part in wave}
    return parts[claim.noun].fields


def sized(**for_provider):
    """Return an `aws` section with a database size named `own`."""
    return {"database": {"sizes": {"own": {"instanceType": "db.m7g.large", "forProvider": for_provider}}}}
