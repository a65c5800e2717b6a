"""One table of states, each reached by the real function, and what Argo CD and Flux make of it."""

import copy
import itertools

import pytest

from function.api import names
from function.kinds.registry import REGISTRY
from tests.gitops.engines import argo, flux
from tests.world import World, bucket, database, identity, use

FLUX = {"Healthy": "Current", "Progressing": "InProgress", "Suspended": "InProgress", "Degraded": "Failed"}
GRACE = 120


def ready(world):
    return world.up(bucket())


def unseen(world):
    return world.add(bucket())


def provisioning(world):
    world.cloud.frozen.add("bucket")
    return unseen(world).settle()


def edited_and_unseen(world):
    return ready(world).edit(versioning=False)


def edited_during_the_call(world):
    """Crossplane stamps the old answer with the new generation."""
    claim = edited_and_unseen(world)
    for name in ("Ready", "Synced"):
        claim.condition(name)["observedGeneration"] = claim.body["metadata"]["generation"]
    return claim


def between_writes(claim):
    """Crossplane writes the status first, and the conditions a moment later."""
    conditions = copy.deepcopy(claim.status["conditions"])
    claim.reconcile().status["conditions"] = conditions
    assert claim.status["observedGeneration"] == claim.body["metadata"]["generation"]
    return claim


def failing_beside_the_old_conditions(world):
    claim = ready(world)
    world.cloud.failing["bucket"] = "AccessDenied"
    world.controllers()
    return between_writes(claim)


def edited_beside_the_old_conditions(world):
    return between_writes(ready(world).edit(versioning=True))


def updating(world):
    claim = ready(world)
    world.cloud.slow.add("versioning")
    return claim.edit(versioning=False).settle()


def retrying(world):
    world.cloud.failing["bucket"] = "AccessDenied"
    return unseen(world).settle()


def stalled(world):
    claim = retrying(world)
    world.wait(GRACE + 1)
    return claim


def held(world):
    return ready(world).edit(expireAfterDays=30).settle()


def held_then_fixed_and_unseen(world):
    return held(world).edit(expireAfterDays=None)


def held_then_fixed(world):
    return held_then_fixed_and_unseen(world).settle()


def environment_deleted(world):
    claim = ready(world)
    world.delete_environment()
    return claim.settle()


def refused_outright(world):
    return world.add(database(size="huge")).settle()


def refused_outright_then_fixed_and_unseen(world):
    return refused_outright(world).edit(size="small")


def waiting_for_a_target(world):
    return world.add(identity(use(bucket()))).settle()


def target_never_came(world):
    claim = waiting_for_a_target(world)
    world.wait(GRACE + 1)
    return claim


def apply_forbidden_just_now(world):
    claim = ready(world)
    world.forbidden["versioning"] = "denied by policy"
    return claim.edit(versioning=False).reconcile()


def apply_forbidden(world):
    return apply_forbidden_just_now(world).settle()


def function_down(world):
    claim = ready(world)
    world.mark(claim.body, "Synced", False, "ReconcileError", "cannot run pipeline step: connection refused")
    return claim


def another_step_unready(world):
    claim = ready(world)
    world.mark(claim.body, "Ready", False, "Creating", "Unready resources: dashboard")
    return claim


def paused(world):
    return ready(world).edit({names.PAUSED: "true"})


def unpaused_and_unseen(world):
    claim = ready(world)
    world.mark(claim.body, "Synced", False, "ReconcilePaused")
    return claim


def refused_then_fixed_while_paused(world):
    claim = refused_outright(world).edit({names.PAUSED: "false"}, size="small")
    world.mark(claim.body, "Synced", False, "ReconcilePaused")
    return claim


STATES = [
    (ready, "Healthy", ""),
    (unseen, "Progressing", "current spec"),
    (provisioning, "Progressing", "bucket"),
    (edited_and_unseen, "Progressing", "current spec"),
    (edited_during_the_call, "Progressing", "current spec"),
    (failing_beside_the_old_conditions, "Progressing", "AccessDenied"),
    (edited_beside_the_old_conditions, "Progressing", "Ready and Synced"),
    (updating, "Progressing", "versioning"),
    (retrying, "Progressing", "AccessDenied"),
    (stalled, "Degraded", "AccessDenied"),
    (held, "Degraded", names.CONFIRM_EXPIRY),
    (held_then_fixed_and_unseen, "Progressing", "current spec"),
    (held_then_fixed, "Healthy", ""),
    (environment_deleted, "Degraded", "does not exist"),
    (refused_outright, "Degraded", "spec.size"),
    (refused_outright_then_fixed_and_unseen, "Progressing", "current spec"),
    (waiting_for_a_target, "Progressing", "shop/invoices"),
    (target_never_came, "Degraded", "shop/invoices"),
    (apply_forbidden_just_now, "Progressing", "denied by policy"),
    (apply_forbidden, "Degraded", "denied by policy"),
    (function_down, "Progressing", "connection refused"),
    (another_step_unready, "Progressing", "dashboard"),
    (paused, "Suspended", names.PAUSED),
    (unpaused_and_unseen, "Progressing", "Ready and Synced"),
    (refused_then_fixed_while_paused, "Progressing", "current spec"),
]


def in_every_order(body):
    if "status" not in body:
        yield body
        return
    for conditions in itertools.permutations(body["status"]["conditions"]):
        yield {**body, "status": {**body["status"], "conditions": list(conditions)}}


@pytest.mark.parametrize(("reach", "health", "says"), STATES, ids=[row[0].__name__ for row in STATES])
def test_both_engines_give_the_right_verdict_whatever_the_order_of_conditions(reach, health, says):
    for body in in_every_order(reach(World()).body):
        status, message = argo(body)
        assert (status, flux(body)) == (health, FLUX[health])
        assert says in message


@pytest.mark.parametrize("kind", REGISTRY.kinds)
def test_a_new_claim_turns_healthy_once_and_is_never_degraded_on_the_way(kind):
    claim = bucket(**REGISTRY.kinds[kind].example) | {"kind": kind}
    world = World()
    handle, verdicts = world.add(claim), []
    for _ in range(14):
        world.tick()
        verdicts.append((argo(handle.body)[0], flux(handle.body)))
    seen = [verdict for verdict, _ in itertools.groupby(verdicts)]
    assert seen == [("Progressing", "InProgress"), ("Healthy", "Current")]


def test_flux_waits_on_a_claim_that_is_being_deleted():
    """Argo CD does that before it runs any rule."""
    body = ready(World()).body
    body["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    assert flux(body) == "InProgress"
