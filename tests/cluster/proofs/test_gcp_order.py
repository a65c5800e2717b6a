"""On GCP grants go before their account, or each stays in its policy as `deleted:serviceAccount`."""

import pytest

from tests.cluster.harness.objects import condition, is_true, ref, terminating
from tests.cluster.harness.team import Team, cloud_name
from tests.cluster.harness.waiting import throughout, until
from tests.cluster.proofs.steps import GRANT_KINDS

pytestmark = pytest.mark.side_by_side

USAGE = ("protection.crossplane.io/v1beta1", "Usage")


def deleted_while_revocations_hang(team, identity, delete):
    [_, identity] = team.bring_up(team.claim("BucketClaim"), identity)
    for kind in GRANT_KINDS["gcp"]:
        team.faults.lag(team.namespace, "delete", kind)
    delete(team, identity)

    def begun():
        # Once their account has gone, the provider lets go of them at once.
        grants = team.parts("BucketIAMMember")
        return not grants or any(map(terminating, grants))

    until(begun, "the grants' deletion to begin")
    return cloud_name(identity)


def reconciled(team, claim):
    def tried(found):
        return condition(found, "Synced").get("observedGeneration") == found["metadata"]["generation"]

    team.kube.wait(claim, tried, "reconciled")


def delete_the_namespace_with_the_claim_last(team, identity):
    """The namespace controller takes kinds in no fixed order. A Usage from outside forces the worst one."""
    ends = {
        "of": (identity["apiVersion"], identity["kind"], {"name": "checkout", "namespace": team.namespace}),
        "by": ("v1", "ConfigMap", {"name": team.namespace}),
    }
    spec = {
        end: dict(zip(("apiVersion", "kind", "resourceRef"), to, strict=True)) for end, to in ends.items()
    }
    usage = ref(*USAGE, team.namespace, "default", spec=spec)
    team.kube.apply_all([ref("v1", "ConfigMap", team.namespace, "default"), usage])
    team.kube.wait(usage, lambda found: is_true(found, "Ready"), "ready")

    team.kube.delete(team.home)
    until(
        lambda: all(map(terminating, team.kube.list(*USAGE, team.namespace))), "the Usages' deletion", every=1
    )
    # Two reconciles, so that one has surely seen them terminating.
    for owner in ("billing", "payments"):
        team.kube.patch(identity, {"spec": {"owner": owner}})
        reconciled(team, identity)
    team.kube.delete(usage)


DELETIONS = {
    "background": lambda team, identity: team.kube.delete(identity, "Background"),
    "foreground": lambda team, identity: team.kube.delete(identity, "Foreground"),
    "namespace_claim_last": delete_the_namespace_with_the_claim_last,
}


@pytest.mark.parametrize("how", DELETIONS)
def test_the_account_waits_for_its_grants_and_no_deleted_member_is_left(plane, how):
    with Team(plane, "gcp", "grants-first") as team:
        account = deleted_while_revocations_hang(
            team, team.identity(team.claim("BucketClaim")), DELETIONS[how]
        )

        def account_exists():
            return any(line.startswith("account") for line in team.cloud.leftovers(account))

        throughout(account_exists, "the account outlasts its grants", seconds=15)
        team.faults.lift_all(team.namespace)
        until(lambda: not team.parts("ServiceAccount"), "the account to go")
        assert team.cloud.leftovers(account) == []


def test_twin_without_usages_the_account_goes_first_and_its_grants_stay_behind(plane, twins):
    with Team(plane, "gcp", "account-first") as team:
        identity = twins.without("usage", team.identity(team.claim("BucketClaim")))
        account = deleted_while_revocations_hang(team, identity, DELETIONS["background"])

        until(lambda: not team.parts("ServiceAccount"), "the account to go")
        team.faults.lift_all(team.namespace)
        until(lambda: not team.parts("BucketIAMMember"), "the provider to think the grants gone")

        leftovers = team.cloud.leftovers(account)
        assert leftovers
        assert all("deleted:serviceAccount:" in line for line in leftovers)
