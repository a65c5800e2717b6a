"""On GCP grants go before their account, or each stays in its policy as `deleted:serviceAccount`."""

import pytest

from tests.cluster.harness.objects import terminating
from tests.cluster.harness.team import Team, cloud_name
from tests.cluster.harness.waiting import throughout, until
from tests.cluster.proofs.steps import GRANT_KINDS

pytestmark = pytest.mark.side_by_side


def deleted_while_revocations_hang(team, identity, delete):
    [_, identity] = team.bring_up(team.claim("BucketClaim"), identity)
    for kind in GRANT_KINDS["gcp"]:
        team.faults.lag(team.namespace, "delete", kind)
    delete(identity)
    until(lambda: any(map(terminating, team.parts("BucketIAMMember"))), "the grants' deletion to begin")
    return cloud_name(identity)


@pytest.mark.parametrize("how", ["Background", "Foreground", "Namespace"])
def test_the_account_waits_for_its_grants_and_no_deleted_member_is_left(plane, how):
    with Team(plane, "gcp", "grants-first") as team:

        def delete(identity):
            team.kube.delete(*([team.home] if how == "Namespace" else [identity, how]))

        account = deleted_while_revocations_hang(team, team.identity(team.claim("BucketClaim")), delete)

        def account_exists():
            return any(line.startswith("account") for line in team.cloud.leftovers(account))

        throughout(account_exists, "the account outlasts its grants", seconds=10)
        team.faults.lift_all(team.namespace)
        until(lambda: not team.parts("ServiceAccount"), "the account to go")
        assert team.cloud.leftovers(account) == []


def test_twin_without_usages_the_account_goes_first_and_its_grants_stay_behind(plane, twins):
    with Team(plane, "gcp", "account-first") as team:
        identity = twins.without("usage", team.identity(team.claim("BucketClaim")))
        account = deleted_while_revocations_hang(team, identity, team.kube.delete)

        until(lambda: not team.parts("ServiceAccount"), "the account to go")
        team.faults.lift_all(team.namespace)
        until(lambda: not team.parts("BucketIAMMember"), "the provider to think the grants gone")

        leftovers = team.cloud.leftovers(account)
        assert leftovers
        assert all("deleted:serviceAccount:" in line for line in leftovers)
