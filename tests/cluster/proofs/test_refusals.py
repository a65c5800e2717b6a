"""When the API server refuses a part, core writes no status, or says only that something is unsynced."""

from contextlib import contextmanager

import pytest

from tests.cluster.harness.objects import is_true, ref
from tests.cluster.harness.team import Team
from tests.cluster.harness.waiting import until
from tests.cluster.proofs import SCENARIO
from tests.cluster.proofs.steps import refusal

pytestmark = SCENARIO

ADMISSION = "admissionregistration.k8s.io/v1"


@contextmanager
def gold_tags_refused(team, reason):
    """Have admission refuse a bucket with the tag or label `tier: gold`, in the team's namespace."""
    [bucket] = team.parts("Bucket")
    field = {"aws": "tags", "gcp": "labels"}[team.cloud.name]
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["buckets"]}
    policy = ref(ADMISSION, "ValidatingAdmissionPolicy", team.namespace)
    policy["spec"] = {
        "matchConstraints": {
            "resourceRules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": team.namespace}},
        },
        "validations": [
            {
                "expression": f"!('tier' in object.spec.forProvider.{field})",
                "message": "no gold",
                "reason": reason,
            }
        ],
    }
    binding = ref(ADMISSION, "ValidatingAdmissionPolicyBinding", team.namespace)
    binding["spec"] = {"policyName": team.namespace, "validationActions": ["Deny"]}
    team.kube.apply_all([policy, binding])
    gold = {"spec": {"forProvider": {field: {"tier": "gold"}}}}
    until(lambda: refusal(lambda: team.kube.patch(bucket, gold, dryRun="All")), "the policy to be in force")
    yield
    team.kube.delete(binding)
    team.kube.delete(policy)


@pytest.mark.parametrize(("reason", "explanation"), [("Forbidden", "no gold"), ("Invalid", "events")])
def test_a_refused_part_stalls_the_claim_until_it_is_admitted(plane, cloud, reason, explanation):
    with Team(plane, cloud, "refused") as team:
        team.bring_up(team.claim("BucketClaim"))
        edited = team.claim("BucketClaim", tags={"tier": "gold"})

        with gold_tags_refused(team, reason):
            team.kube.apply(edited)
            assert explanation in team.stalled(edited, "Refused")["status"]["message"]

        [stored] = team.ready(edited)
        assert "gold" in str(team.store(stored))


def test_twin_that_ignores_refusals_leaves_ready_standing(plane, twins, cloud):
    with Team(plane, cloud, "unheard") as team:
        claim = twins.without("refusals", team.claim("BucketClaim"))
        team.bring_up(claim)
        claim["spec"]["tags"] = {"tier": "gold"}

        with gold_tags_refused(team, "Forbidden"):
            team.kube.apply(claim)
            team.out_of_sync(claim)
            calls = twins.calls(team.namespace)
            until(lambda: twins.calls(team.namespace) > calls + 1, "core to try again")

            stale = team.kube.get(claim)
            assert is_true(stale, "Ready")
            assert stale["status"]["phase"] == "Ready"
