"""Captured clusters as worlds, and stores that were there before their claim."""

import copy
import json

from function.cli.simulation.cluster import ref_of
from function.objects.paths import dig, put
from tests.day_two.checked import CheckedWorld
from tests.day_two.steps import cloud_name, copy_by_hand, hand_over, key_of
from tests.promises.steps import asked_for
from tests.shared import capture
from tests.world import environment
from tests.world.cloud import address
from tests.world.handle import Handle

CAPTURED_IN = {"cluster": "prod-eu-1", "tags": {"cost-center": "4711"}}


def resumed(name, **aws):
    """Return the claim of a capture, in a world whose cloud has what the provider showed."""
    world, (claim, *parts) = CheckedWorld("aws"), capture(name)
    spec, namespace = claim["spec"], claim["metadata"]["namespace"]
    world.apply(environment("aws", spec["environment"], **CAPTURED_IN, aws=aws))
    if ref := spec.get("passwordSecretRef"):
        world.password(name=ref["name"], namespace=namespace)
    for body in (claim, *parts):
        world.apply(body | {"metadata": body["metadata"] | {"ownerReferences": []}})
        world.objects[ref_of(body)] = body
        body["metadata"].setdefault("annotations", {})
    for part in parts:
        world.cloud.resources[address(part)] = copy.deepcopy(part["status"]["atProvider"])
    return Handle(world, ref_of(claim))


def change(claim, values, key=None):
    """Edit a resource in the cloud's console, by dotted paths."""
    resource = claim.in_cloud(key or key_of(claim))
    for path, value in values.items():
        resource.update(put(resource, path, copy.deepcopy(value)))


def adopted(world, manifest, values, key=None):
    """Delete a claim, edit its store by hand, and claim that again."""
    first = world.up(manifest)
    change(first, values, key)
    first.delete()
    world.settle()
    return world.add(manifest).settle()


def imported(world, manifest, values, key=None):
    """Return a claim that observes a store with these values, which was handed over to it."""
    scratch = CheckedWorld(world.provider)
    scratch.password()
    model = scratch.up(manifest)
    change(model, values, key)
    copy_by_hand(world, json.dumps(list(scratch.cloud.resources.items())), cloud_name(model), "legacy", {})
    if (world.provider, manifest["kind"]) == ("aws", "CacheClaim"):
        manifest = put(manifest, "spec.passwordSecretRef", world.password())
    return hand_over(world.add(put(manifest, "spec.importName", "legacy")).settle())


def confirmed(claim):
    """Settle a claim, and add the annotations that it then asks for."""
    return claim.edit(asked_for(claim.settle())).settle()


def taken_over(claim):
    return confirmed(claim.edit(management="Full"))


def unprotected(part, shown):
    """Return the fields of `shown` that a part's spec neither repeats nor tells the provider to leave."""
    spec = part["spec"]
    return {
        path
        for path, value in shown.items()
        if (asked := dig(spec["forProvider"], path)) != value
        and (asked is not None or path not in spec.get("initProvider", {}))
    }
