"""Storage in use cannot be deleted, and no order of deletion gets stuck."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.harness.objects import dig, terminating
from tests.cluster.harness.team import Team, cloud_name
from tests.cluster.harness.waiting import throughout, until
from tests.cluster.proofs import SCENARIO
from tests.cluster.proofs.steps import bucket_grants, delete_everything, delete_when_free, refusal, shop

pytestmark = SCENARIO


def bucket_in_use(team, twins=None, guard=None):
    bucket = team.claim("BucketClaim")
    identity = team.identity(bucket)
    return team.bring_up(bucket, twins.without(guard, identity) if guard else identity)


def released(team, claim):
    team.kube.wait(claim, lambda found: not dig(found, "metadata", "labels", "crossplane.io/in-use"), "free")


@pytest.mark.parametrize("propagation", ["Background", "Foreground"])
def test_storage_in_use_is_refused_and_pruning_it_with_its_identity_ends(plane, cloud, propagation):
    with Team(plane, cloud, "in-use") as team:
        *storage, identity = claims = team.bring_up(*shop(team))

        for claim in storage:
            error = refusal(lambda claim=claim: team.kube.delete(claim, propagation))
            assert error and error.status == 409, f"{claim['kind']} was deleted while in use"
            assert not terminating(team.kube.get(claim))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda claim: delete_when_free(team, claim, propagation), claims))

        delete_everything(team, *claims, propagation=propagation)
        until(
            lambda: not team.kube.list("protection.crossplane.io/v1beta1", "Usage", team.namespace),
            "no Usages",
        )
        assert team.cloud.leftovers(cloud_name(identity)) == []
        assert all(map(team.store, storage))


def test_twin_without_a_usage_storage_is_deleted_under_its_user(plane, twins, cloud):
    with Team(plane, cloud, "no-usage") as team:
        bucket, _ = bucket_in_use(team, twins, "usage")

        team.kube.delete(bucket)

        team.kube.wait_gone(bucket)


def test_twin_with_the_claim_as_the_user_foreground_deletion_is_stuck(plane, twins, cloud):
    with Team(plane, cloud, "deadlock") as team:
        _, identity = bucket_in_use(team, twins, "used_by_grant")

        team.kube.delete(identity, "Foreground")

        throughout(lambda: team.kube.get(identity), "the identity is stuck", seconds=30, every=3)
        team.kube.patch(identity, {"metadata": {"finalizers": None}})


def test_removing_an_access_entry_revokes_it_and_a_refused_deletion_is_not_replayed(plane, cloud):
    with Team(plane, cloud, "no-replay") as team:
        bucket, identity = bucket_in_use(team)
        assert refusal(lambda: team.kube.delete(bucket))

        team.bring_up(team.identity())

        assert bucket_grants(team, identity, bucket) == []
        released(team, bucket)
        throughout(lambda: team.kube.get(bucket), "the bucket's claim stays", seconds=10, every=1)
        assert not refusal(lambda: team.kube.delete(bucket))


def test_twin_with_replay_a_long_refused_deletion_happens_by_itself(plane, twins, cloud):
    with Team(plane, cloud, "replay") as team:
        bucket, identity = bucket_in_use(team, twins, "no_replay")
        assert refusal(lambda: team.kube.delete(bucket))

        team.kube.delete(identity)

        team.kube.wait_gone(bucket)
