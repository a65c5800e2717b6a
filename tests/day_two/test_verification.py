"""An identity is Ready only once a Job has proven its access, and is proven again when that changes."""

import json

import pytest

from function.resources.types import Form
from function.rules import readiness, waves
from function.rules.slot import Slot
from tests.day_two.steps import cloud_name
from tests.world import bucket, identity, use

VERIFY = {"image": "registry.example.com/verify:1", "command": ["verify"]}


@pytest.fixture
def world(world):
    world.configure(verify=VERIFY)
    world.up(bucket())
    return world


def running(world, claim=None):
    world.jobs_succeed = None
    return world.add(claim or identity(use(bucket()))).settle()


def pod(claim):
    return claim.part("verify/")["spec"]["template"]["spec"]


def told(claim):
    return {each["name"]: each["value"] for each in pod(claim)["containers"][0]["env"]}


def proofs(claim):
    return {key: entry["state"] for key, entry in claim.inventory.items() if key.startswith("verify/")}


def test_the_job_runs_last_under_the_service_account_and_is_told_what_to_try(world):
    claim = running(world, identity(use(bucket()), serviceAccount={"name": "web"}))

    *others, job = claim.inventory.values()
    assert (job["kind"], {entry["state"] for entry in others}) == ("Job", {"Ready"})
    assert (claim.phase, claim.ready, pod(claim)["serviceAccountName"]) == ("Provisioning", False, "web")
    [access] = json.loads(told(claim)["HOLDFAST_ACCESS"])
    assert (access["name"], access["level"]) == ("invoices", "ReadWrite")
    assert access["outputs"]["bucket"].startswith("hf-shop-invoices-")


def test_no_job_runs_before_the_grants_are_in_the_cloud(world):
    world.cloud.frozen.add("access/")

    assert running(world).keys("verify/") == []


def _prove(world):
    claim = world.add(identity(use(bucket())))
    for _ in range(12):
        world.tick()
    return claim


def test_a_job_that_succeeds_is_purged_and_never_runs_again(world):
    claim = _prove(world)

    assert (claim.ready, claim.keys("verify/"), world.jobs_run) == (True, [], 1)
    assert list(proofs(claim).values()) == ["Completed"]


def test_twin_without_the_inventory_it_runs_for_ever(world, monkeypatch):
    forgetful = property(lambda slot: bool(slot.observed and slot.observed.has("Complete")))
    monkeypatch.setattr(Slot, "completed", forgetful)

    _prove(world)

    assert world.jobs_run > 2


def test_the_proof_outlasts_a_hold_and_a_replace(world):
    claim = world.up(identity(use(bucket())))
    world.delete_environment()
    world.settle()

    world.configure(verify=VERIFY)

    assert (claim.replace().settle().ready, world.jobs_run) == (True, 1)


@pytest.mark.parametrize(
    "edit",
    [
        {"access": [use(bucket(), "Read")]},
        {"access": []},
        {"permissionSets": [{"name": "tracing"}]},
        {"serviceAccount": {"name": "web"}},
    ],
    ids=["level", "revocation", "permission-set", "service-account"],
)
def test_a_change_to_the_identity_is_proven_anew(world, edit):
    claim = world.up(identity(use(bucket())))
    before = proofs(claim)
    world.jobs_succeed = None

    assert (claim.edit(**edit).settle().phase, claim.ready) == ("Updating", False)
    world.jobs_succeed = True

    assert (claim.settle().ready, world.jobs_run) == (True, 2)
    assert len(proofs(claim)) == 1
    assert proofs(claim) != before


def test_a_new_command_is_run_and_a_change_elsewhere_is_not_a_reason_to(world):
    claim = world.up(identity(use(bucket())))

    world.up(bucket(versioning=False), bucket("other"))
    assert world.jobs_run == 1

    world.configure(verify=VERIFY | {"command": ["verify", "--all"]})
    assert (claim.settle().ready, world.jobs_run) == (True, 2)


def _jobs_while_a_revocation_hangs(world):
    claim = world.up(identity(use(bucket())))
    world.cloud.frozen.add("access/bucket/invoices/write/")
    claim.edit(access=[use(bucket(), "Read")]).settle()
    return world.jobs_run - 1


def test_the_job_waits_until_an_old_grant_can_no_longer_make_it_pass(world):
    assert _jobs_while_a_revocation_hangs(world) == 0

    world.cloud.frozen.clear()
    world.settle()
    assert world.jobs_run == 2


def test_twin_without_that_wait_it_proves_the_old_grants(world, monkeypatch):
    monkeypatch.setattr(waves, "_too_early", lambda slot, slots: False)

    assert _jobs_while_a_revocation_hangs(world) == 1


def _failed(world):
    world.jobs_succeed = False
    return world.add(identity(use(bucket()))).settle()


def test_a_failed_job_stalls_the_claim_stays_for_its_log_and_is_retried_once_deleted(world):
    claim = _failed(world)
    assert (claim.state, len(claim.keys("verify/")), world.jobs_run) == (
        ("Stalled", "VerificationFailed"),
        1,
        1,
    )

    world.jobs_succeed = True
    claim.delete_part("verify/")

    assert (claim.settle().ready, world.jobs_run) == (True, 2)


def test_twin_judged_like_any_object_a_failed_job_is_green(world, monkeypatch):
    monkeypatch.setitem(readiness.RULES, Form.RUN_ONCE, readiness.RULES[Form.PLAIN])

    assert _failed(world).ready


def test_a_failed_job_goes_when_the_environment_stops_asking_for_proof(world):
    claim = _failed(world)

    world.configure()

    assert (claim.settle().ready, claim.keys("verify/"), proofs(claim)) == (True, [], {})


def test_another_team_gets_no_job_and_no_word_of_a_store_it_was_refused(world):
    name = cloud_name(world.up(bucket()))

    claim = running(world, identity(use(bucket(), namespace="shop"), namespace="blog"))

    assert claim.keys("verify/") == []
    assert name not in repr([body for ref, body in world.objects.items() if ref.namespace == "blog"])


def test_the_job_is_unprivileged_and_holds_nothing_but_its_service_account(world):
    spec = pod(running(world))

    [container] = spec["containers"]
    assert spec["securityContext"]["runAsNonRoot"]
    assert container["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
    }
    assert not {"volumes", "envFrom"} & (spec.keys() | container.keys())
