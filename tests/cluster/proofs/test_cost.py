"""What a settled claim costs. These read core's own counters, so they have a control plane to themselves."""

import itertools
import time

import pytest
import urllib3

from function.api import names
from tests.cluster.harness.objects import load, terminating
from tests.cluster.harness.plane import CLOUDS, control_plane
from tests.cluster.harness.team import STORAGE, Team
from tests.cluster.harness.waiting import until
from tests.cluster.proofs.steps import bucket_grants, delete_everything, shop
from tests.shared import ROOT

ROUNDS = 2
_nudges = itertools.count()


@pytest.fixture(scope="module")
def quiet_plane(tmp_path_factory):
    # A breaker that bring-up opened would drop the nudges below.
    with control_plane(
        tmp_path_factory.mktemp("quiet"), core_flags=["--circuit-breaker-burst=100000"]
    ) as plane:
        yield plane


@pytest.fixture(scope="module", params=CLOUDS)
def team(request, quiet_plane):
    """A team with settled storage in the default environment."""
    with Team(quiet_plane, request.param, "quiet", environment_name=names.DEFAULT_ENVIRONMENT) as team:
        team.bring_up(*map(team.claim, STORAGE))
        yield team
        # Paused claims would still count as reconciles, with no call.
        delete_everything(team, *reversed(shop(team)))


def counters(plane):
    """Return how often core has called the function and reconciled a claim, at a moment when it is idle."""

    def read():
        lines = urllib3.request("GET", plane.core.metrics_url).data.decode().splitlines()
        prefixes = (
            "function_run_function_request_total",
            'controller_runtime_reconcile_total{controller="composite/',
            'controller_runtime_active_workers{controller="composite/',
        )
        return [sum(float(line.split()[-1]) for line in lines if line.startswith(p)) for p in prefixes]

    def idle():
        first = read()
        time.sleep(0.5)
        return first == read() and first[2] == 0 and first[:2]

    return until(idle, "core to be idle")


def cost_of_reconciling(plane, team, claims):
    """Have core reconcile every claim a few times, and return the calls and the reconciles that took."""
    start = counters(plane)
    for _ in range(ROUNDS):
        # Core watches what a function requires, so this reconciles the claims without writing to them.
        _, before = counters(plane)
        team.kube.patch(team.environment, {"metadata": {"annotations": {"nudge": str(next(_nudges))}}})
        until(lambda before=before: counters(plane)[1] >= before + claims, "every claim to be reconciled")
    return [now - then for now, then in zip(counters(plane), start, strict=True)]


def stored_versions(team):
    kinds = [(names.API_VERSION, kind) for kind in (*STORAGE, "IdentityClaim")]
    kinds += [("v1", "Secret"), ("v1", "ServiceAccount"), ("protection.crossplane.io/v1beta1", "Usage")]
    objects = team.parts() + [obj for kind in kinds for obj in team.kube.list(*kind, team.namespace)]
    return {(obj["kind"], obj["metadata"]["name"]): obj["metadata"]["resourceVersion"] for obj in objects}


def cost_after_a_restart(plane):
    """Core remembers what a function last required, so only a first reconcile needs it pre-declared."""
    plane.core.stop()
    plane.core.start()
    until(lambda: counters(plane)[1] >= len(STORAGE), "every claim to be reconciled")
    return counters(plane)


def test_a_default_storage_claim_costs_one_call_per_reconcile(quiet_plane, team):
    for calls, reconciles in (
        cost_after_a_restart(quiet_plane),
        cost_of_reconciling(quiet_plane, team, len(STORAGE)),
    ):
        assert calls == reconciles


def test_twin_without_the_pre_declared_environment_a_first_reconcile_costs_two(quiet_plane, team):
    compositions = load(ROOT / "package/configuration/compositions")
    for composition in compositions:
        step = {
            key: value for key, value in composition["spec"]["pipeline"][0].items() if key != "requirements"
        }
        team.kube.patch(composition, {"spec": {"pipeline": [step]}})
    cost_of_reconciling(quiet_plane, team, len(STORAGE))  # Until every claim has the new revision.

    calls, reconciles = cost_after_a_restart(quiet_plane)

    team.kube.apply_all(compositions)
    assert calls == reconciles + len(STORAGE)


def revoked(team, claims):
    bucket, *_, identity = claims
    usages = team.kube.list("protection.crossplane.io/v1beta1", "Usage", team.namespace)
    return not bucket_grants(team, identity, bucket) and not any(map(terminating, team.parts() + usages))


def test_settled_claims_store_no_writes_and_neither_do_held_ones(quiet_plane, team):
    claims = team.bring_up(*shop(team))
    for held in (False, True):
        if held:
            team.kube.patch(team.environment, {"data": {"namespaces": ["elsewhere"]}})
            for claim in claims:
                team.stalled(claim, "NotAllowed")
            until(lambda: revoked(team, claims), "the grants to go, after the grace period")
        cost_of_reconciling(quiet_plane, team, len(claims))  # What follows from turning green, or stalling.
        before = stored_versions(team), team.cloud_writes

        cost_of_reconciling(quiet_plane, team, len(claims))

        assert (stored_versions(team), team.cloud_writes) == before
