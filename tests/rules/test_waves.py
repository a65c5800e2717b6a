from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function import fn
from function.api import names
from function.rules import waves
from tests.rules.steps import ticks
from tests.world import bucket, database, identity, use


def test_a_part_first_appears_when_every_earlier_wave_is_ready(world, storage):
    seen, waves_seen = set(), set()
    for claim in ticks(world.add(storage()), 20):
        for key in claim.parts.keys() - seen:
            wave = claim.inventory[key]["wave"]
            assert {e["state"] for e in claim.inventory.values() if e["wave"] < wave} <= {"Ready"}
            waves_seen.add(wave)
        seen |= claim.parts.keys()

    assert claim.inventory[claim.keys("binding/")[0]]["wave"] == max(waves_seen) > 1


def _with_a_failing_grant(world):
    world.up(bucket())
    world.cloud.failing["access/bucket/invoices/write/"] = "AccessDenied"
    return world.add(identity(use(bucket()))).settle()


def test_no_pod_can_start_before_its_grants_work(world):
    claim = _with_a_failing_grant(world)

    assert claim.keys("service-account/") == []
    assert claim.inventory["service-account/checkout"]["state"] == "Withheld"


def test_twin_without_waves_it_can(world, monkeypatch):
    wanted = waves._wanted
    monkeypatch.setattr(waves, "_wanted", lambda slot, _, paused: wanted(slot, 99, paused=paused))

    assert _with_a_failing_grant(world).keys("service-account/")


def test_later_waves_stay_when_an_earlier_one_fails(world, storage):
    claim = world.up(storage())
    keys = claim.keys()

    world.cloud.failing[""] = "boom"
    world.wait(0)
    world.wait(500)

    assert (claim.phase, claim.keys()) == ("Stalled", keys)


def test_twin_gating_observed_parts_deletes_them(world, monkeypatch):
    claim = world.up(bucket())

    def gate(slot, open_wave, paused):
        return waves.Action.APPLY if slot.wave <= open_wave else waves.Action.WITHHOLD

    monkeypatch.setattr(waves, "_wanted", gate)

    world.cloud.failing["bucket"] = "boom"

    assert claim.settle().keys() == ["bucket"]


def test_a_store_under_a_key_that_this_release_does_not_know_is_kept_disarmed_and_reported(aws):
    claim = aws.up(bucket())
    stray = aws.up(bucket("other")).part("bucket")
    del aws.objects[next(ref for ref in aws.claims() if ref.name == "other")]
    stray["spec"]["managementPolicies"] = ["*"]
    stray["metadata"]["annotations"][names.RESOURCE_KEY] = "archive"
    for field in ("labels", "ownerReferences"):
        stray["metadata"][field] = claim.part("bucket")["metadata"][field]
    reference = {"apiVersion": stray["apiVersion"], "kind": "Bucket", "name": stray["metadata"]["name"]}
    claim.body["spec"]["crossplane"]["resourceRefs"].append(reference)

    claim.settle()

    assert claim.policies("archive") == ("Observe", "Update")
    assert claim.inventory["archive"]["onDelete"] == "Retain"
    assert "archive" in claim.response().results[0].message


def test_a_missing_password_withholds_a_new_database_and_keeps_a_live_one(world):
    ref = {"name": "login", "key": "password"}
    claim = world.add(database(passwordSecretRef=ref)).settle()
    assert claim.state == ("Retrying", "PasswordMissing")
    assert "passwordSecretRef" not in repr(claim.parts)

    world.password()
    assert claim.settle().ready
    keys, secret = claim.keys(), claim.secret

    world.password("")
    world.settle()
    world.wait(120)
    assert claim.state == ("Stalled", "PasswordMissing")
    assert (claim.keys(), claim.secret) == (keys, secret)


def _with_another_step(claim):
    request = claim.world.call(claim.ref)[0]
    theirs = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "theirs"}}
    request.observed.resources["earlier"].resource.update(theirs)
    request.observed.resources["later"].resource.update(theirs)
    request.desired.resources["earlier"].resource.update(theirs)
    request.desired.composite.resource.update({"status": {"theirs": 1}})
    request.context.update({"theirs": True})
    return request


def test_other_steps_keep_their_resources_their_context_and_their_say(aws):
    claim = aws.up(bucket())
    for _ in ("composed", "held"):
        request = _with_another_step(claim)

        response = fn.run(request, aws.now)

        assert response.desired.resources["earlier"] == request.desired.resources["earlier"]
        assert "later" not in response.desired.resources
        assert response.context == request.context
        assert response.desired.composite.resource["status"]["theirs"] == 1
        assert response.desired.composite.ready != fnv1.READY_TRUE
        aws.delete_environment()


def test_a_key_that_an_earlier_step_uses_too_is_a_hold_rather_than_a_silent_overwrite(aws):
    request = _with_another_step(aws.up(bucket()))
    request.desired.resources["policy"].CopyFrom(request.desired.resources["earlier"])

    response = fn.run(request, aws.now)

    assert '"policy"' in response.results[0].message
    assert names.LABEL_CLAIM in response.desired.resources["policy"].resource["metadata"]["labels"]
