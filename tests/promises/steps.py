"""Steps and readings that the tests of several mechanisms share."""

import copy
import json
import re

from function.api import names
from tests.day_two.steps import hand_over, legacy, store
from tests.shared import capture
from tests.world import use
from tests.world.cloud import address

TIME = "2026-03-01T09:30:00Z"
# What the permission set `tracing` grants.
TRACING = {"aws": "AWSXRayDaemonWriteAccess", "gcp": "cloudtrace.agent"}
STRANGER = "0" * 32


def access(manifest):
    """Return the fullest `access` entry for a claim of any kind."""
    entry = use(manifest)
    return (
        entry
        if manifest["kind"] in ("BucketClaim", "QueueClaim")
        else {"kind": entry["kind"], "name": entry["name"]}
    )


def asked_for(claim):
    """Return the annotations that a claim's message tells its owner to add."""
    return dict(re.findall(rf'({re.escape(names.GROUP)}/confirm-\w+): "([^"]+)"', claim.message))


def retire(claim):
    """Delete a claim, and forget the writes so far."""
    claim.delete()
    claim.world.settle()
    claim.world.cloud.writes.clear()


def vanish(claim, key):
    """Delete a store in the console, and forget the writes so far."""
    claim.world.cloud.remove(claim.part(key))
    claim.world.cloud.writes.clear()


def was_created(claim, key):
    return ("create", address(claim.part(key))) in claim.world.cloud.writes


def import_of(world, like, maker, **spec):
    """Import a hand-made store that is like the manifest `like`."""
    legacy(world, like)
    return hand_over(world.add(maker(importName="legacy", **spec)).settle())


def moments(world, rounds=40):
    """Settle, yielding each time the claims have been reconciled and the providers have yet to act."""
    for _ in range(rounds):
        before = copy.deepcopy((world.objects, world.cloud.resources))
        for claim in world.claims():
            world.reconcile(claim)
        yield
        world.controllers()
        if (world.objects, world.cloud.resources) == before:
            return
    raise AssertionError("no fixed point")


def is_grant(at):
    return at[1].startswith("RolePolicy") or (
        at[1].endswith("IAMMember") and at[1] != "ServiceAccountIAMMember"
    )


def granted(world):
    """Return all that identities may do in the cloud, as one text to search."""
    grants = [resource for at, resource in sorted(world.cloud.resources.items(), key=str) if is_grant(at)]
    return json.dumps(grants, sort_keys=True) if grants else ""


def captured(name, kind):
    """Return an object as the real provider left it."""
    return next(each for each in capture(name) if each["kind"] == kind)


def graft(claim, key, name):
    """Give a part the status and the notes of creation that the real provider wrote. Only names change."""
    own = claim.part(key)
    real = captured(name, own["kind"])
    text = json.dumps(real)
    theirs = (
        real["spec"]["forProvider"].get("identifier") or real["metadata"]["annotations"][names.EXTERNAL_NAME]
    )
    real = json.loads(text.replace(theirs, claim.inventory[key]["cloudName"]))
    shown = real["status"]["atProvider"]
    if "tagsAll" in shown:
        shown["tagsAll"] |= {tag: own["spec"]["forProvider"]["tags"][tag] for tag in names.OWNERSHIP_TAGS}
    for condition in real["status"]["conditions"]:
        if "observedGeneration" in condition:
            condition["observedGeneration"] = own["metadata"]["generation"]
    own["status"] = real["status"]
    own["metadata"]["annotations"] |= {
        k: v for k, v in real["metadata"]["annotations"].items() if "create" in k
    }
    return real


def expiry(claim):
    """Return the days after which the cloud deletes a bucket's live objects."""
    if claim.world.provider == "aws":
        rules = claim.world.cloud.resources.items()
        (rules,) = (resource["rule"] for at, resource in rules if at[1] == "BucketLifecycleConfiguration")
        return next((rule["expiration"][0]["days"] for rule in rules if rule["id"] == "expire"), None)
    conditions = (rule["condition"] for rule in store(claim)["lifecycleRule"])
    return next((each["age"] for each in conditions if each["withState"] == "LIVE"), None)
