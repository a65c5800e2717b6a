"""Data is destroyed only when all three steps of arming agree."""

import itertools

from function.api import names
from tests.cluster.harness.objects import dig
from tests.cluster.harness.team import STORAGE, Team, cloud_name
from tests.cluster.proofs import SCENARIO
from tests.cluster.proofs.steps import CONTENTS, delete_everything, filled

pytestmark = SCENARIO


def test_arming_and_then_deleting_destroys_a_full_bucket_a_cache_and_a_database(plane, cloud):
    with Team(plane, cloud, "armed") as team:
        claims = [team.claim(kind) for kind in STORAGE]
        team.bring_up(*claims)
        filled(team, claims[0])

        armed = team.bring_up(*map(team.armed, claims))
        assert [claim["status"]["onDelete"] for claim in armed] == ["Delete"] * 3
        assert all(map(team.store, armed)), "arming alone destroys nothing"
        delete_everything(team, *armed)

        assert [team.store(claim) for claim in armed] == [None] * 3


def test_no_partial_arming_destroys_a_bucket(plane, cloud):
    # Names say which steps were taken. The environment allows those with "allowed" in them.
    steps = ("policy", "confirmed", "allowed")
    partial = ["-".join(taken) for count in (1, 2) for taken in itertools.combinations(steps, count)]
    with Team(plane, cloud, "partial", allowDestroy=["*/*allowed*"]) as team:
        claims = [team.armed(team.claim("BucketClaim", name)) for name in [*partial, "policy-allowed-copied"]]
        for claim in claims:
            name = claim["metadata"]["name"]
            if "policy" not in name:
                del claim["spec"]["deletionPolicy"]
            if "copied" in name:
                claim["metadata"]["annotations"][names.CONFIRM_DESTROY] = f"{team.namespace}/another"
            elif "confirmed" not in name:
                del claim["metadata"]["annotations"][names.CONFIRM_DESTROY]
        stored = team.bring_up(*claims)
        buckets = [filled(team, claim) for claim in claims]
        assert {claim["status"]["onDelete"] for claim in stored} == {"Retain"}

        delete_everything(team, *claims)

        assert [team.cloud.objects(bucket) for bucket in buckets] == [CONTENTS] * len(claims)


def test_twin_without_confirmation_one_line_in_the_spec_destroys_a_bucket(plane, twins, cloud):
    with Team(plane, cloud, "unconfirmed") as team:
        claim = twins.without("confirmation", team.claim("BucketClaim", deletionPolicy="Delete"))
        bucket = filled(team, claim)

        delete_everything(team, claim)

        assert team.cloud.store("BucketClaim", bucket) is None


def test_a_hold_disarms_so_a_claim_whose_environment_is_gone_keeps_its_data(plane, cloud):
    with Team(plane, cloud, "held-armed") as team:
        claim = team.armed(team.claim("BucketClaim"))
        bucket = filled(team, claim)

        team.kube.delete(team.environment)
        team.kube.wait(claim, lambda found: dig(found, "status", "onDelete") == "Retain", "disarmed")
        delete_everything(team, claim)

        assert team.cloud.objects(bucket) == CONTENTS


def test_twin_with_a_fatal_result_a_disarm_never_lands_and_the_data_is_destroyed(plane, twins, cloud):
    with Team(plane, cloud, "fatal-armed") as team:
        claim = twins.without("hold", team.claim("BucketClaim"))
        [stored] = team.bring_up(team.armed(claim))

        team.kube.delete(team.environment)
        team.out_of_sync(claim)
        team.kube.apply(claim)
        team.out_of_sync(claim)
        delete_everything(team, claim)

        assert team.cloud.store("BucketClaim", cloud_name(stored)) is None
