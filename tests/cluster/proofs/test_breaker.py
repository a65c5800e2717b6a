"""With core's circuit breaker open even spec edits are dropped, and only the TTL brings the next call."""

import time

from tests.cluster.harness.objects import condition, dig
from tests.cluster.harness.team import Team
from tests.cluster.harness.waiting import throughout, until
from tests.cluster.proofs import SCENARIO
from tests.cluster.proofs.steps import CONTENTS, delete_everything, filled

pytestmark = SCENARIO


def chatter(team, writes):
    """Write to a part, as a busy provider does."""
    [part] = team.parts("Bucket")
    for _ in range(writes):
        team.kube.patch(part, {"metadata": {"annotations": {"chatter": str(time.time_ns())}}})


def open_the_breaker(team, claim):
    def opened():
        chatter(team, 40)
        return condition(team.kube.get(claim), "Responsive").get("status") == "False"

    until(opened, "the breaker to open", every=1)


def says_retain(claim):
    return dig(claim, "status", "onDelete") == "Retain"


def test_a_disarm_lands_although_the_breaker_is_open(plane, cloud):
    with Team(plane, cloud, "breaker") as team:
        claim = team.claim("BucketClaim")
        bucket = filled(team, team.armed(claim))
        open_the_breaker(team, claim)

        team.kube.apply(claim)

        disarmed = team.kube.wait(claim, says_retain, "disarmed")
        assert condition(disarmed, "Responsive")["status"] == "False"
        delete_everything(team, claim)
        assert team.cloud.objects(bucket) == CONTENTS


def test_twin_with_a_long_ttl_the_disarm_is_dropped_and_the_data_destroyed(plane, twins, cloud):
    with Team(plane, cloud, "dropped") as team:
        claim = twins.without("short_ttl", team.claim("BucketClaim"))
        bucket = filled(team, team.armed(claim))
        open_the_breaker(team, claim)

        def quiet():
            calls = twins.calls(team.namespace)
            time.sleep(6)
            return twins.calls(team.namespace) == calls

        until(quiet, "the reconciles that were already queued")
        # An open breaker lets one event through every 30 s. Use that turn up, so the edit cannot have it.
        calls = twins.calls(team.namespace)
        until(lambda: chatter(team, 1) or twins.calls(team.namespace) > calls, "an event to pass", every=2)
        until(quiet, "that event's reconcile")
        team.kube.apply(claim)

        throughout(
            lambda: not says_retain(team.kube.get(claim)), "the claim stays armed", seconds=15, every=2
        )
        delete_everything(team, claim)
        assert team.cloud.store("BucketClaim", bucket) is None
