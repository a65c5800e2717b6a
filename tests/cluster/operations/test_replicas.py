"""The function keeps no state, so Crossplane can spread its calls over replicas and lose any one of them."""

from tests.cluster.harness.objects import dig
from tests.cluster.harness.team import Team, green
from tests.cluster.harness.waiting import throughout, until
from tests.cluster.operations.replicas import calls, revive


def test_two_replicas_share_the_calls_and_claims_come_up_when_one_is_killed_halfway(own_plane):
    function = own_plane.function
    with Team(own_plane, "aws", "replicas") as team:
        stores = [team.claim("BucketClaim", f"store-{number}") for number in range(3)]
        claims = [*stores, team.identity(*stores, permissionSets=[])]
        before = [calls(url) for url in function.metrics_urls]
        # So that the kill falls between a claim's waves, however fast the machine is.
        with team.faults.lag(team.namespace, "create", "BucketVersioning"):
            team.kube.apply_all(claims)
            until(lambda: len(team.parts("BucketVersioning")) == len(stores), "the second wave")
            shares = [calls(url) - then for url, then in zip(function.metrics_urls, before, strict=True)]
            first_parts = {part["metadata"]["uid"] for part in team.parts()}
            assert not any(green(team.kube.get(store)) for store in stores)
            function.replicas[0].stop()
        try:
            team.ready(*claims)
            assert min(shares) > sum(shares) / 4
            assert first_parts <= {part["metadata"]["uid"] for part in team.parts()}
            assert [write for write in team.cloud_writes if write.verb == "delete"] == []

            # The twin: with no replica left an edit waits, and the first to return carries it out.
            function.replicas[1].stop()
            edited = team.kube.patch(stores[0], {"spec": {"versioning": False}})

            def unseen():
                return (
                    dig(team.kube.get(edited), "status", "observedGeneration")
                    < edited["metadata"]["generation"]
                )

            throughout(unseen, "nobody has seen the edit", 3)
            function.replicas[0].start()
            team.kube.wait(edited, green, "green after the edit")
        finally:
            revive(function)
