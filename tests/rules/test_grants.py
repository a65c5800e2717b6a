import pytest

from function.claims import compose
from function.cli.simulation.cluster import ref_of
from function.kinds.identity import access
from function.kinds.registry import CLAIM_KINDS
from function.rules import waves
from tests.rules.steps import ticks
from tests.world import bucket, cache, database, environment, identity, use
from tests.world.claims import KEY_ARN
from tests.world.world import InUseError

ENTRY = "access/bucket/invoices/"
READ, WRITE, USAGE = (f"{ENTRY}{each}/" for each in ("read", "write", "usage"))


@pytest.mark.parametrize(("before", "after"), [("Read", "ReadWrite"), ("ReadWrite", "Read")])
def test_changing_the_level_never_touches_the_read_grant(world, before, after):
    claim = world.up(bucket(), identity(use(bucket(), before)))
    world.cloud.writes.clear()

    claim.edit(access=[use(bucket(), after)]).settle()

    assert [verb for verb, _ in world.cloud.writes] == ["create" if after == "ReadWrite" else "delete"]
    assert bool(claim.keys(WRITE)) == (after == "ReadWrite")


def _change_a_grant_while_its_successor_fails(world):
    world.configure(aws={"kmsKeyArn": KEY_ARN})
    claim = world.up(bucket(), identity(use(bucket(), "Read")))
    old = claim.part("key/")
    claim.edit(access=[use(bucket())]).reconcile()
    world.cloud.failing.update(
        {key: "Throttled" for key in claim.keys("key/") if claim.part(key)["spec"] != old["spec"]}
    )
    return claim.settle(), old


def test_a_superseded_grant_stays_until_its_successor_is_ready(aws):
    claim, old = _change_a_grant_while_its_successor_fails(aws)
    assert aws.cloud.of(old)

    aws.cloud.failing.clear()

    assert claim.settle().ready
    assert aws.cloud.of(old) is None


def test_twin_dropping_it_at_once_leaves_a_gap(aws, monkeypatch):
    monkeypatch.setattr(waves, "_still_needed", lambda *_: False)

    assert aws.cloud.of(_change_a_grant_while_its_successor_fails(aws)[1]) is None


def test_a_missing_target_does_not_stop_the_other_entries_and_stalls_after_the_grace(world):
    world.up(bucket())

    claim = world.add(identity(use(database()), use(bucket()))).settle()

    assert claim.inventory[claim.keys(WRITE)[0]]["state"] == "Ready"
    assert claim.state == ("Retrying", "TargetMissing")
    world.wait(120)
    assert claim.state == ("Stalled", "TargetMissing")
    world.add(database())
    assert claim.settle().ready


def test_a_target_that_is_merely_slow_is_no_failure(world):
    world.cloud.frozen.add("database")
    world.add(database())
    claim = world.add(identity(use(database()))).settle()

    world.wait(290)

    assert claim.phase == "Provisioning"


def test_a_waiting_entry_keeps_its_grants_but_not_above_the_level_asked(world):
    target, claim = world.up(bucket()), world.up(identity(use(bucket())))
    keys = claim.keys()
    del target.status["outputs"]

    assert (claim.reconcile().keys(), claim.ready) == (keys, False)

    claim.edit(access=[use(bucket(), "Read")])
    assert [each.keys(WRITE) for each in ticks(claim, 6)][-1] == []
    assert claim.keys(READ)


def _forge_outputs(world):
    target = world.up(bucket())
    target.status["outputs"]["bucket"] = "payroll"
    return list(ticks(world.add(identity(use(bucket())))))[-1]


def test_forged_outputs_grant_nothing(world):
    claim = _forge_outputs(world)

    assert claim.state == ("Stalled", "AccessRefused")
    assert claim.keys(ENTRY) == []


def test_twin_trusting_the_outputs_grants_anybodys_bucket(world, monkeypatch):
    world.up(bucket())
    monkeypatch.setattr(access, "_resolve", _trusting)

    assert "payroll" in repr(_forge_outputs(world).parts)


def _trusting(entry, found, context):
    outputs = found.read("status", "outputs")
    return access.Target(
        compose.inputs.read_claim(found, CLAIM_KINDS), outputs["bucket"], outputs, entry.prefix, entry.rights
    )


def test_a_target_in_another_environment_is_refused(world):
    world.apply(environment(world.provider, "staging", name="staging"))
    world.up(bucket(environment="staging"))

    claim = world.add(identity(use(bucket()))).settle()

    assert (claim.state, claim.keys(ENTRY)) == (("Stalled", "AccessRefused"), [])


@pytest.mark.parametrize("make", [cache, database])
def test_read_is_refused_rather_than_widened(world, make):
    world.up(make())

    claim = world.add(identity(use(make(), "Read"))).settle()

    assert (claim.reason, claim.parts) == ("InvalidClaim", {})


def test_storage_in_use_cannot_be_deleted_until_the_grant_is_really_gone(world):
    target, claim = world.up(bucket()), world.up(identity(use(bucket())))
    assert claim.part(USAGE)["spec"]["by"]["resourceRef"]["name"] in [
        claim.part(key)["metadata"]["name"] for key in claim.keys(READ)
    ]
    assert claim.part(USAGE)["spec"]["replayDeletion"] is False
    world.cloud.failing[READ] = "AccessDenied"

    claim.edit(access=[]).settle()
    with pytest.raises(InUseError):
        target.delete()

    world.cloud.failing.clear()
    assert claim.settle().ready
    target.delete()


def test_twin_dropping_the_usage_with_the_grant_frees_storage_that_is_still_granted(aws, monkeypatch):
    target, claim = aws.up(bucket()), aws.up(identity(use(bucket())))
    aws.cloud.failing[READ] = "AccessDenied"
    monkeypatch.setattr("function.claims.stages.slots.Slot.refers", lambda *_: False)

    claim.edit(access=[]).settle()

    assert aws.users(target.ref) == []


def _delete_the_usage(world):
    claim = world.up(bucket(), identity(use(bucket())))
    claim.delete_part(USAGE)
    return claim.settle()


def test_a_usage_deleted_by_hand_is_let_go_and_made_again(world):
    claim = _delete_the_usage(world)

    assert claim.ready
    assert world.users(ref_of(bucket()))


def test_twin_emitting_it_makes_it_wait_for_ever(aws, monkeypatch):
    monkeypatch.setattr(waves, "must_go", lambda *_: False)

    assert _delete_the_usage(aws).reason == "StuckDeleting"


def test_a_refused_permission_set_keeps_its_grants_and_a_removed_one_does_not(world):
    claim = world.up(identity(permissionSets=[{"name": "tracing"}]))
    granted = len(world.cloud.resources)

    world.configure(**{world.provider: {"permissionSets": {"tracing": None}}})
    assert claim.settle().state == ("Stalled", "AccessRefused")
    assert len(world.cloud.resources) == granted

    assert claim.edit(permissionSets=[]).settle().ready
    assert len(world.cloud.resources) == granted - 1


def test_a_policy_in_two_sets_stays_attached_when_one_goes(aws):
    tracing = environment()["data"]["aws"]["permissionSets"]["tracing"]
    aws.configure(aws={"permissionSets": {"also": tracing}})
    claim = aws.up(identity(permissionSets=[{"name": "also"}, {"name": "tracing"}]))
    aws.cloud.writes.clear()

    assert claim.edit(permissionSets=[{"name": "tracing"}]).settle().ready
    assert aws.cloud.writes == []
