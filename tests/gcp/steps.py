"""Steps that the GCP tests share."""

import json

KEY = "projects/shop-keys/locations/europe-west1/keyRings/prod/cryptoKeys/data"
NETWORK = "projects/shop-prod/global/networks/prod"


def left_behind(world, manifest, key):
    """Bring a claim up and delete it. Return the store that it leaves."""
    claim = world.up(manifest)
    part = claim.part(key)
    claim.delete()
    world.settle()
    world.cloud.writes.clear()
    return world.cloud.of(part)


def members(world):
    """Return every entry of every IAM policy, as (role, member)."""
    found = (each for (_, kind, *_), each in world.cloud.resources.items() if kind.endswith("IAMMember"))
    return sorted((each["role"], each["member"]) for each in found)


def public_text(claim):
    """Return all that someone who cannot read Secrets sees of a claim."""
    parts = [part for part in claim.parts.values() if part["kind"] != "Secret"]
    warnings = [result.message for result in claim.response().results]
    return json.dumps([claim.body, warnings, [(part["metadata"], part["spec"]) for part in parts]])
