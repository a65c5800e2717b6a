"""Steps that the day-two tests share."""

import json
import re
from functools import cache

from function.api import names
from function.objects.paths import dig, put
from tests.world import World
from tests.world.cloud import kind_of

GRACE = 120


def key_of(claim):
    """Return the key of a claim's store."""
    return claim.ref.kind.removesuffix("Claim").lower()


def store(claim):
    """Return what the cloud holds for a claim."""
    return claim.in_cloud(key_of(claim))


def cloud_name(claim):
    return claim.inventory[key_of(claim)]["cloudName"]


def tags(claim, key=None):
    key = key or key_of(claim)
    return dig(claim.in_cloud(key), kind_of(claim.part(key)).tags.shown)


def policies(claim):
    """Return the management policies that a claim's managed resources have among them."""
    return {
        each for part in claim.parts.values() for each in part.get("spec", {}).get("managementPolicies", ())
    }


def legacy(world, manifest, name="legacy", **shown):
    """Put a store in the cloud that is like this claim's, but was made by hand and has its own tags."""
    model, made = _model(world.provider, json.dumps(manifest))
    for (api_version, kind, *place), resource in json.loads(made.replace(model, name)):
        if "Bucket" in kind and kind != "Bucket":
            continue
        if tagging := kind_of({"apiVersion": api_version, "kind": kind}).tags:
            resource = put(resource, tagging.shown, {"team": "legacy"}) | shown
        world.cloud.resources[api_version, kind, *place] = resource


@cache
def _model(provider, manifest):
    scratch = World(provider)
    claim = scratch.up(json.loads(manifest))
    return cloud_name(claim), json.dumps(list(scratch.cloud.resources.items()))


def hand_over(claim):
    """Do as a NotOwned message says, with rights in the cloud."""
    tags(claim)[names.TAG_OWNER_ID] = re.search(rf"{names.TAG_OWNER_ID}=(\w+)", claim.message)[1]
    return claim.settle()


def imported(world, maker, shown=None, **spec):
    """Import a hand-made store, and return its claim."""
    legacy(world, maker(), **(shown or {}))
    return hand_over(world.add(maker(importName="legacy", **spec)).settle())


def grants(world, name):
    """Return the grants in the cloud that mention a store."""
    return [
        resource
        for (_, kind, *_), resource in world.cloud.resources.items()
        if (kind == "RolePolicy" or kind.endswith("IAMMember")) and name in json.dumps(resource)
    ]


def can_write(world, name):
    return any(word in json.dumps(grants(world, name)) for word in ("s3:PutObject", "storage.objectUser"))
