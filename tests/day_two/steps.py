"""Steps that the day-two tests share."""

import json
import re

from function.api import names
from function.objects.paths import dig, put
from tests.world import World
from tests.world.cloud import kind_of
from tests.world.recall import once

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
    for resource in copy_by_hand(world, made, model, name, {"team": "legacy"}):
        resource |= shown


def copy_by_hand(world, made, model, name, own_tags):
    """Put resources in the cloud under another name and with other tags. Return those that have tags."""
    tagged = []
    for (api_version, kind, *place), resource in json.loads(made.replace(model, name)):
        facts = kind_of({"apiVersion": api_version, "kind": kind})
        if facts.tags:
            resource = put(resource, facts.tags.shown, dict(own_tags))
            tagged.append(resource)
        # A store that is made by hand starts with none of the settings that AWS keeps apart from it.
        if not (facts.parent and facts.parent.kind in ("Bucket", "Queue")):
            world.cloud.resources[api_version, kind, *place] = resource
    return tagged


@once
def _model(provider, manifest):
    scratch = World(provider)
    claim = scratch.up(json.loads(manifest))
    return cloud_name(claim), json.dumps(list(scratch.cloud.resources.items()))


def hand_over(claim):
    """Do as a NotOwned message says, with rights in the cloud."""
    while asked := re.search(rf"\(([\w-]+)\) .*{names.TAG_OWNER_ID}=(\w+)", claim.message):
        assert tags(claim, asked[1]).get(names.TAG_OWNER_ID) != asked[2], "the advice did not help"
        tags(claim, asked[1])[names.TAG_OWNER_ID] = asked[2]
        claim.settle()
    return claim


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
