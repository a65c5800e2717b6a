"""What core leaves out of `observed`: a predecessor's parts, parts on their way out, strangers' objects."""

import base64
import time

import pytest

from tests.cluster.harness.objects import condition, ref, terminating
from tests.cluster.harness.team import Team, green
from tests.cluster.harness.waiting import throughout, until
from tests.cluster.proofs import SCENARIO
from tests.cluster.proofs.steps import (
    BUCKET_GRANT,
    CONTENTS,
    bucket_grants,
    delete_everything,
    filled,
    refusal,
    reported,
)

pytestmark = SCENARIO


def recreate_armed_while_the_provider_lags(team, successor):
    """Delete a retained claim and apply its armed successor before the provider has noticed."""
    bucket = filled(team, team.claim("BucketClaim"))
    lag = team.faults.freeze(team.namespace)
    team.kube.delete(team.claim("BucketClaim"))
    until(lambda: all(map(terminating, team.parts())), "the old parts to be on their way out")
    team.kube.apply(team.armed(successor))
    return bucket, lag


def may_be_deleted(team):
    return any("Delete" in part["spec"]["managementPolicies"] for part in team.parts("Bucket"))


def test_an_armed_successor_waits_for_its_predecessor_and_finds_the_data(plane, cloud):
    with Team(plane, cloud, "successor") as team:
        successor = team.claim("BucketClaim")
        bucket, lag = recreate_armed_while_the_provider_lags(team, successor)

        assert not green(reported(team, successor))
        throughout(lambda: not may_be_deleted(team), "the old bucket stays retained", seconds=12)
        lag.lift()

        team.ready(successor)
        assert team.cloud.objects(bucket) == CONTENTS


def test_twin_without_lookups_an_armed_successor_destroys_what_was_retained(plane, twins, cloud):
    with Team(plane, cloud, "usurper") as team:
        successor = twins.without("lookups", team.claim("BucketClaim"))
        bucket, lag = recreate_armed_while_the_provider_lags(team, successor)

        until(lambda: may_be_deleted(team), "the successor to arm the old bucket")
        lag.lift()

        until(lambda: team.cloud.objects(bucket) == {}, "the data to be destroyed")


def replace_without_access(team, identity):
    """Do as `kubectl replace` does: the manifest has no resourceRefs, so core forgets the parts."""

    # Paused until the replace itself, or a reconcile under way could write the references back.
    team.pause(identity)
    team.kube.wait(
        identity, lambda found: condition(found, "Synced")["reason"] == "ReconcilePaused", "paused"
    )

    def replaced():
        version = team.kube.get(identity)["metadata"]["resourceVersion"]
        manifest = identity | {"spec": identity["spec"] | {"access": []}}
        manifest["metadata"] = identity["metadata"] | {"resourceVersion": version}
        return not refusal(lambda: team.kube.replace(manifest))

    def woken():
        team.kube.patch(identity, {"metadata": {"annotations": {"example.com/nudge": str(time.time())}}})
        return condition(team.kube.get(identity), "Synced")["reason"] != "ReconcilePaused"

    until(replaced, "a replace without a conflict")
    # A paused claim has no timer, and an open breaker lets only one event through in 30 s.
    until(woken, "core to see that the claim is no longer paused", every=2)


@pytest.mark.parametrize("guarded", [True, False], ids=["revoked", "twin-without-lookups-kept"])
def test_a_grant_removed_by_kubectl_replace(plane, twins, cloud, guarded):
    with Team(plane, cloud, "replace") as team:
        identity = team.identity(team.claim("BucketClaim"))
        identity = identity if guarded else twins.without("lookups", identity)
        bucket, stored = team.bring_up(team.claim("BucketClaim"), identity)

        replace_without_access(team, identity)

        team.ready(identity)
        assert bool(bucket_grants(team, stored, bucket)) is not guarded


@pytest.mark.parametrize("guarded", [True, False], ids=["stalls", "twin-without-lookups-green"])
def test_a_revocation_that_the_cloud_refuses(plane, twins, cloud, guarded):
    with Team(plane, cloud, "unrevoked") as team:
        identity = team.identity(team.claim("BucketClaim"))
        identity = identity if guarded else twins.without("lookups", identity)
        bucket, stored = team.bring_up(team.claim("BucketClaim"), identity)
        identity["spec"]["access"] = []

        with team.faults.fail(team.namespace, "delete", BUCKET_GRANT[cloud], message="revocation denied"):
            team.kube.apply(identity)
            if guarded:
                assert "revocation denied" in team.stalled(identity, "StuckDeleting")["status"]["message"]
            else:
                team.ready(identity)
            assert bucket_grants(team, stored, bucket)

        until(lambda: not bucket_grants(team, stored, bucket), "the grant to go")
        team.ready(identity)


def strangers_secret(team, name, **fields):
    data = {"tls.crt": "", "tls.key": base64.b64encode(b"mine").decode()}
    return team.kube.apply(ref("v1", "Secret", name, team.namespace, data=data, **fields))


def test_a_strangers_secret_or_service_account_is_neither_adopted_nor_deleted(plane, cloud):
    with Team(plane, cloud, "name-taken") as team:
        strangers = [
            strangers_secret(team, "invoices-bucket"),
            strangers_secret(team, "orders-database", type="kubernetes.io/tls"),
            team.kube.apply(ref("v1", "ServiceAccount", "checkout", team.namespace)),
        ]
        claims = team.kube.apply_all(
            [team.claim("BucketClaim"), team.claim("DatabaseClaim"), team.identity()]
        )

        for claim in claims:
            team.stalled(claim, "NameTaken")
        delete_everything(team, *claims)

        assert [team.kube.get(stranger) for stranger in strangers] == strangers


def test_twin_without_lookups_a_strangers_service_account_goes_with_the_claim(plane, twins, cloud):
    with Team(plane, cloud, "name-stolen") as team:
        stranger = team.kube.apply(ref("v1", "ServiceAccount", "checkout", team.namespace))
        [claim] = team.bring_up(twins.without("lookups", team.identity()))

        team.kube.delete(claim)

        team.kube.wait_gone(stranger)
