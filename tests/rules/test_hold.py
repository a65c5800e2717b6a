import copy
from dataclasses import replace

import pytest

from function import fn
from function.api import names
from function.claims import compose, hold
from function.cli.simulation import pipeline
from function.rules import decide
from function.server import wire
from tests.world import armed, bucket, environment, identity, use

CAUSES = {
    "InvalidClaim": lambda claim, _: claim.edit(owner=""),
    "EnvironmentMissing": lambda claim, _: claim.world.delete_environment(),
    "InvalidEnvironment": lambda claim, _: claim.world.configure(allowDestory=[]),
    "NotAllowed": lambda claim, _: claim.world.configure(namespaces=["other"]),
    "ImmutableChange": lambda claim, _: claim.world.configure(name="other"),
    "InternalError": lambda _, patch: patch.setattr(decide, "schedule", lambda *_: 1 / 0),
}


@pytest.mark.parametrize("reason", CAUSES)
def test_a_claim_that_cannot_be_composed_keeps_everything_and_turns_unready(world, monkeypatch, reason):
    claim = world.up(bucket())
    before = copy.deepcopy((claim.parts, claim.status))

    CAUSES[reason](claim, monkeypatch)
    claim.reconcile()

    assert (claim.state, claim.ready) == (("Stalled", reason), False)
    for part in before[0].values():
        del part["metadata"]["annotations"][names.DIGEST]
    if reason == "NotAllowed":
        # A namespace that the environment does not list may no longer write.
        for key, part in before[0].items():
            if "spec" in part:
                part["spec"]["managementPolicies"] = ["Observe"]
                part["metadata"]["generation"] = claim.part(key)["metadata"]["generation"]
    assert claim.parts == before[0]
    for field in ("outputs", "binding", "inventory", "onDelete"):
        assert claim.status[field] == before[1][field]


def _disarm_invalidly_and_delete(world, storage):
    claim = world.up(armed(storage()))
    claim.edit(deletionPolicy="retain").settle()
    was_green = claim.ready
    claim.delete()
    world.settle()
    return was_green, bool(world.cloud.kinds())


def test_a_hold_disarms(world, storage):
    assert _disarm_invalidly_and_delete(world, storage) == (False, True)


def test_twin_a_fatal_result_stays_green_and_armed(world, monkeypatch):
    monkeypatch.setattr(compose, "hold", lambda *args: replace(hold.hold(*args), fatal=True))

    assert _disarm_invalidly_and_delete(world, bucket) == (True, False)


def test_a_hold_sends_back_nothing_that_the_server_or_the_provider_wrote(aws):
    claim = aws.up(bucket())
    store = claim.part("bucket")
    store["metadata"].update(managedFields=[{"manager": "x"}], resourceVersion="7", finalizers=["provider"])
    store["spec"]["initProvider"] = {}
    aws.delete_environment()

    sent = wire.plain(claim.response().desired.resources["bucket"].resource)

    assert sent.keys() == {"apiVersion", "kind", "metadata", "spec"}
    assert sent["metadata"].keys() == {"name", "labels", "annotations"}
    assert "initProvider" not in sent["spec"]
    assert names.CREATE_PENDING not in sent["metadata"]["annotations"]
    assert sent["metadata"]["annotations"][names.EXTERNAL_NAME] == claim.status["outputs"]["bucket"]


def test_a_held_identity_revokes_nothing(world):
    claim = world.up(bucket(), identity(use(bucket())))
    keys = claim.keys()

    claim.edit(access=[], owner="").settle()

    assert (claim.keys(), claim.status["onDelete"]) == (keys, "Delete")


def test_a_claim_recovers_from_a_hold_without_touching_the_cloud(world, storage):
    claim = world.up(storage())
    world.cloud.writes.clear()
    world.delete_environment()
    world.settle()

    world.configure()

    assert claim.settle().ready
    assert world.cloud.writes == []


def test_a_new_claim_that_is_invalid_gets_no_part_and_says_why_in_its_status(world):
    claim = world.add(bucket(versoning=False)).reconcile()

    assert 'did you mean "versioning"' in claim.status["message"]
    assert (claim.state, claim.parts) == (("Stalled", "InvalidClaim"), {})
    assert claim.condition("Reconciling")["status"] == "False"


def test_a_call_that_must_first_fetch_is_neither_a_hold_nor_fatal_and_drops_nothing(world):
    claim = world.up(bucket(), identity(use(bucket())))
    request = world.call(claim.ref)[0]
    request.required_resources.clear()

    response = fn.run(request, world.now)

    assert {each.kind for each in response.requirements.resources.values()} == {
        "EnvironmentConfig",
        "BucketClaim",
    }
    assert not response.results
    assert sorted(response.desired.resources) == claim.keys()


def test_a_claim_in_another_environment_does_not_get_the_predeclared_one(world):
    world.apply(environment(world.provider, "staging", name="staging"))

    claim = world.up(bucket(environment="staging"))

    assert "'holdfast-environment': 'staging'" in repr(claim.asked("bucket"))


@pytest.mark.parametrize(("named", "refused"), [("holdfast", False), ("inline", False), ("staging", True)])
def test_an_inline_environment_refuses_a_claim_that_names_another(aws, named, refused):
    step = {"input": {"environment": environment(name="inline")["data"]}}
    observed = pipeline.state(bucket(environment=named), {})

    response = pipeline.run_step(step, lambda request: fn.run(request, 0), observed, lambda _: [])

    assert (pipeline.fatal(response) is not None) == refused
    assert ("'holdfast-environment'" in str(response).replace('"', "'")) != refused


def test_a_bad_key_in_a_map_is_named_as_the_user_wrote_it(aws):
    aws.configure(aws={"permissionSets": {"Own": {"policyArns": ["arn:aws:iam::aws:policy/X"]}}})

    assert "data.aws.permissionSets.Own: must be" in aws.add(bucket()).reconcile().message
