"""Deleting an identity leaves nothing in the cloud. Deleting storage leaves everything."""

import pytest

from function.api import names
from tests.cluster.harness.team import Team, cloud_name
from tests.cluster.harness.waiting import until
from tests.cluster.proofs import SCENARIO
from tests.cluster.proofs.steps import CONTENTS, GRANT_KINDS, bucket_grants, delete_everything, filled, shop

pytestmark = SCENARIO


def but_for_the_writer(value):
    """Return what the cloud holds, without the tag by which each new claim takes its turn to write."""
    if isinstance(value, list):
        return list(map(but_for_the_writer, value))
    if isinstance(value, dict):
        return {
            key: but_for_the_writer(v) for key, v in value.items() if not key.startswith(names.TAG_WRITER)
        }
    return value


@pytest.mark.parametrize("how", ["Background", "Foreground", "Namespace"])
def test_deleting_the_shop_removes_its_identity_and_keeps_its_data_for_the_next_claims(plane, cloud, how):
    with Team(plane, cloud, f"retain-{how}") as team:
        *storage, identity = team.bring_up(*shop(team))
        bucket = filled(team, team.claim("BucketClaim"))
        before = [team.store(claim) for claim in storage]
        assert all(before)
        assert {claim["status"]["origin"] for claim in storage} == {"Created"}
        assert bucket_grants(team, identity, storage[0])
        # Slow revocations, so that nothing comes out right only because it was quick.
        for kind in GRANT_KINDS[cloud]:
            team.faults.lag(team.namespace, "delete", kind, seconds=3)

        if how == "Namespace":
            team.kube.delete(team.home)
            team.kube.wait_gone(team.home)
        else:
            delete_everything(team, identity, *storage, propagation=how)

        assert team.cloud.leftovers(cloud_name(identity)) == []
        assert [team.store(claim) for claim in storage] == before
        assert team.cloud.objects(bucket) == CONTENTS

        earlier = len(team.cloud_writes)
        team.kube.apply(team.home)
        successors = team.bring_up(*shop(team)[:3])

        assert but_for_the_writer([team.store(claim) for claim in successors]) == but_for_the_writer(before)
        assert {claim["status"]["origin"] for claim in successors} == {"Adopted"}
        assert team.cloud.objects(cloud_name(successors[0])) == CONTENTS
        assert [claim["status"]["outputs"] for claim in successors] == [
            c["status"]["outputs"] for c in storage
        ]
        assert [write for write in team.cloud_writes[earlier:] if write.verb != "update"] == []


def test_twin_without_retention_deleting_the_claim_destroys_the_bucket(plane, twins, cloud):
    with Team(plane, cloud, "no-retention") as team:
        claim = twins.without("retention", team.claim("BucketClaim"))
        team.kube.apply(claim)
        until(lambda: any(write.kind == "Bucket" for write in team.cloud_writes), "the bucket")
        bucket = team.cloud_writes[0].name
        team.cloud.put_object(bucket, "invoice", "paid")

        delete_everything(team, claim)

        assert team.cloud.store("BucketClaim", bucket) is None


def test_twin_without_revocation_the_identity_outlives_its_claim(plane, twins, cloud):
    with Team(plane, cloud, "no-revocation") as team:
        [identity] = team.bring_up(twins.without("revocation", team.identity()))

        delete_everything(team, identity)

        assert any(line.startswith("grant") for line in team.cloud.leftovers(cloud_name(identity)))


def test_a_bucket_deleted_in_the_console_is_reported_missing_and_not_made_again(plane, cloud):
    with Team(plane, cloud, "vanished") as team:
        claim = team.claim("BucketClaim")
        bucket = filled(team, claim)

        team.cloud.delete_bucket(bucket)
        team.provider.poll(team.namespace)

        team.stalled(claim, "Missing")
        assert team.cloud.store("BucketClaim", bucket) is None


def test_twin_with_create_a_bucket_deleted_in_the_console_comes_back_empty_and_green(plane, twins, cloud):
    with Team(plane, cloud, "recreated") as team:
        claim = twins.without("never_recreate", team.claim("BucketClaim"))
        bucket = filled(team, claim)

        team.cloud.delete_bucket(bucket)
        team.provider.poll(team.namespace)

        until(lambda: team.cloud.store("BucketClaim", bucket), "a new bucket")
        team.ready(claim)
        assert team.cloud.objects(bucket) == {}
