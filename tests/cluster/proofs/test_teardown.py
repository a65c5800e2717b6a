"""Deleting a namespace ends and leaves no identity behind, nor can a claim be deleted without its identity.

test_retention.py deletes the namespace of the ordinary shop.
"""

import os
import re
import subprocess
from contextlib import contextmanager

import pytest

from function.api import names
from tests.cluster.harness import policies
from tests.cluster.harness.objects import condition, ref, terminating
from tests.cluster.harness.plane import CLOUDS
from tests.cluster.harness.provider import usages
from tests.cluster.harness.team import STORAGE, Team, cloud_name
from tests.cluster.harness.waiting import PATIENCE, until
from tests.cluster.proofs.steps import CONTENTS, delete_everything, filled, refusal
from tests.shared import ROOT

pytestmark = pytest.mark.side_by_side

PRINCIPAL = {"aws": "Role", "gcp": "ServiceAccount"}


def usages_in(team):
    return team.kube.list(usages.api_version(team.cloud.name), usages.KIND, team.namespace)


def lone_identity(team):
    [identity] = team.bring_up(team.identity(permissionSets=[]))
    return identity


def assert_stuck(team, identity):
    """Assert that the provider keeps trying and is kept out, with the identity alive in the cloud."""

    def attempts():
        team.provider.poll(team.namespace)
        return team.provider.refused_usages(team.namespace)

    earlier = attempts()
    until(lambda: attempts() >= earlier + 2 * len(team.parts()), "the provider to try again", every=2)
    assert terminating(team.kube.get(team.home))
    assert team.cloud.leftovers(cloud_name(identity))


def follow_the_runbook(team):
    section = (ROOT / "docs/runbook.md").read_text().partition("\n## A namespace stays Terminating")[2]
    [script] = [block for block in re.findall(r"```sh\n(.*?)```", section, re.S) if "/finalize" in block]
    command = ["bash", "-e", "-o", "pipefail", "-c", script.replace("shop", team.namespace)]
    done = subprocess.run(
        command, env=os.environ | team.kube.env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stdout + done.stderr


def assert_gone(team, identity):
    team.kube.wait_gone(team.home)
    assert team.cloud.leftovers(cloud_name(identity)) == []


@pytest.mark.parametrize("cloud", CLOUDS)
def test_deleting_a_previews_namespace_destroys_its_data_and_its_identity(plane, cloud):
    with Team(plane, cloud, "preview-teardown", ephemeral=True, allowDestroy=[]) as team:
        team.kube.apply(
            ref("v1", "Secret", "login", team.namespace, stringData={"password": "a-long-enough-password"})
        )
        login = {"passwordSecretRef": {"name": "login", "key": "password"}}
        claims = [team.claim(kind, deletionPolicy="Delete") for kind in STORAGE]
        claims[STORAGE.index("DatabaseClaim")]["spec"] |= login
        *storage, identity = team.bring_up(*claims, team.claim("IdentityClaim"))
        filled(team, claims[0])
        assert all(map(team.store, storage))

        # The provider is kept from finishing until the namespace controller has come for the usages.
        with team.faults.lag(team.namespace, "delete"):
            team.kube.delete(team.home)
            team.kube.wait(
                team.home,
                lambda found: (
                    "holdfast-teardown-usages"
                    in condition(found, "NamespaceDeletionContentFailure").get("message", "")
                ),
                "refused the usages",
            )

        assert_gone(team, identity)
        assert not any(map(team.store, storage))


@pytest.mark.parametrize("cloud", CLOUDS)
def test_twin_that_loses_its_usages_hangs_with_the_identity_alive_until_the_runbook_frees_it(plane, cloud):
    with policies.without("teardown-usages", Team(plane, cloud, "no-usages")) as team:
        bucket = team.claim("BucketClaim")
        name = filled(team, bucket)
        [identity] = team.bring_up(team.identity(bucket))

        with team.faults.fail(team.namespace, "delete"):
            team.kube.delete(team.home)
            until(lambda: not usages_in(team), "the usages to go")
        assert_stuck(team, identity)

        follow_the_runbook(team)
        assert_gone(team, identity)
        assert team.cloud.objects(name) == CONTENTS


def test_a_part_that_has_no_usage_yet_goes_with_its_namespace_and_is_never_created(plane):
    with Team(plane, "aws", "unseen") as team:
        with team.provider.stopped(team.namespace):
            team.kube.apply(team.identity())
            until(team.parts, "the role's object")
            assert usages_in(team) == []
            team.kube.delete(team.home)

        team.kube.wait_gone(team.home)
        assert team.cloud_writes == []


def usages_lost_to_a_foreground_deletion(team, identity):
    team.kube.delete(identity, "Foreground")
    until(lambda: not usages_in(team), "the garbage collector to take the usages")


def test_a_namespace_cannot_be_deleted_until_a_foreground_deletion_in_it_has_ended(plane):
    with Team(plane, "aws", "foreground-first") as team:
        identity = lone_identity(team)

        with team.provider.stopped(team.namespace):
            usages_lost_to_a_foreground_deletion(team, identity)
            # The API server may not have loaded the claims for the policy yet.
            error = until(lambda: refusal(lambda: team.kube.delete(team.home, dryRun="All")), "a refusal")
            assert "IdentityClaim checkout is being deleted in the foreground" in error.message

        team.kube.wait_gone(identity)
        until(lambda: not refusal(lambda: team.kube.delete(team.home)), "the namespace to be free")
        assert_gone(team, identity)


def test_twin_deleted_during_a_foreground_deletion_hangs(plane):
    with policies.without("teardown-identityclaims", Team(plane, "aws", "no-waiting")) as team:
        identity = lone_identity(team)

        with team.provider.stopped(team.namespace):
            usages_lost_to_a_foreground_deletion(team, identity)
            team.kube.delete(team.home)

        assert_stuck(team, identity)
        follow_the_runbook(team)


@contextmanager
def waiting_for_a_pod(team):
    """Begin to delete the namespace. Its controller deletes nothing else until the Pods have gone."""
    pod = ref("v1", "Pod", "slow", team.namespace, spec={"containers": [{"name": "app", "image": "none"}]})
    pod["metadata"]["finalizers"] = ["holdfast.test/slow"]
    team.kube.apply_all([ref("v1", "ServiceAccount", "default", team.namespace), pod])
    team.kube.delete(team.home)
    team.kube.wait(pod, terminating, "terminating")
    yield
    team.kube.patch(pod, {"metadata": {"finalizers": None}})


def test_a_foreground_deletion_in_a_terminating_namespace_leaves_the_usages_alone(plane):
    with Team(plane, "aws", "foreground-later") as team:
        identity = lone_identity(team)

        with waiting_for_a_pod(team):
            team.kube.delete(identity, "Foreground")
            error = refusal(lambda: team.kube.delete(*team.parts("Role"), "Foreground"))
            assert error and "goes with its namespace" in error.message

        assert_gone(team, identity)


def test_twin_whose_parts_are_deleted_in_the_foreground_hangs(plane):
    with policies.without("teardown-foreground", Team(plane, "aws", "no-background")) as team:
        identity = lone_identity(team)

        with waiting_for_a_pod(team):
            usages_lost_to_a_foreground_deletion(team, identity)

        assert_stuck(team, identity)
        follow_the_runbook(team)


def test_an_identity_cannot_be_orphaned_and_an_ordinary_deletion_then_removes_it(plane):
    with Team(plane, "aws", "orphaning") as team:
        [identity] = team.bring_up(team.identity())

        error = refusal(lambda: team.kube.delete(identity, "Orphan"))

        assert error and "--cascade=background" in error.message
        assert not terminating(team.kube.get(identity))
        delete_everything(team, identity)
        assert team.cloud.leftovers(cloud_name(identity)) == []


def test_twin_that_may_be_orphaned_leaves_its_grants_with_nothing_to_revoke_them(plane):
    with policies.without("orphaning", Team(plane, "aws", "orphaned")) as team:
        [identity] = team.bring_up(team.identity())
        # Paused, or a reconcile that is under way could give the parts their owner back.
        team.pause(identity)
        team.kube.wait(identity, lambda found: condition(found, "Synced")["reason"] == "ReconcilePaused")

        team.kube.delete(identity, "Orphan")
        team.kube.wait(identity, lambda found: "orphan" not in found["metadata"]["finalizers"], "orphaned")
        team.kube.patch(identity, {"metadata": {"annotations": {names.PAUSED: None}}})
        team.kube.wait_gone(identity)

        stored = [team.kube.get(part)["metadata"] for part in team.parts()]
        assert stored and not any({"ownerReferences", "deletionTimestamp"} & set(part) for part in stored)
        assert any(line.startswith("grant") for line in team.cloud.leftovers(cloud_name(identity)))
