"""Shares and proven access."""

import pytest

from tests.cluster.harness.objects import dig, is_true, ref
from tests.cluster.harness.team import Team
from tests.cluster.harness.waiting import until
from tests.cluster.proofs.steps import bucket_grants, delete_when_free, refusal

pytestmark = pytest.mark.side_by_side

VERIFY = {"image": "registry.example.com/verify:1", "command": ["verify"]}
WHEN = "2026-03-01T09:30:00Z"
# On GCP one role reads the objects and another the bucket itself.
READ_GRANTS = {"aws": 1, "gcp": 2}


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_withdrawing_a_share_revokes_it_and_frees_the_bucket(plane, cloud):
    with Team(plane, cloud, "owner") as owner, Team(plane, cloud, "borrower") as borrower:
        borrower.environment = owner.environment
        consent = [{"namespace": borrower.namespace, "level": "Read"}]
        entry = {"kind": "BucketClaim", "name": "invoices", "namespace": owner.namespace, "level": "Read"}
        bucket, identity = owner.bring_up(
            owner.claim("BucketClaim", shareWith=consent),
            borrower.claim("IdentityClaim", access=[entry], permissionSets=[]),
        )
        assert len(bucket_grants(owner, identity, bucket)) == READ_GRANTS[cloud]
        assert refusal(lambda: owner.kube.delete(bucket)).status == 409

        # Nothing touches the identity: Crossplane has to come back to it by itself.
        owner.kube.apply(owner.claim("BucketClaim"))

        borrower.stalled(identity, "AccessRefused")
        until(lambda: not bucket_grants(owner, identity, bucket), "the grant to go")
        delete_when_free(owner, bucket)


def jobs(team):
    return team.kube.list("batch/v1", "Job", team.namespace)


def next_job(team, *earlier):
    seen = {job["metadata"]["uid"] for job in earlier}
    [job] = until(lambda: [job for job in jobs(team) if job["metadata"]["uid"] not in seen], "a new Job")
    return job


def run(team, job, succeed):
    """Do as the Job controller would: create the pod, and say how it ended."""
    pod = ref("v1", "Pod", job["metadata"]["uid"], team.namespace, spec=job["spec"]["template"]["spec"])
    owner = {key: job["metadata"][key] for key in ("name", "uid")}
    pod["metadata"]["ownerReferences"] = [{"apiVersion": "batch/v1", "kind": "Job", **owner}]
    team.kube.create(pod)
    types = ("SuccessCriteriaMet", "Complete") if succeed else ("FailureTarget", "Failed")
    conditions = [{"type": each, "status": "True", "message": "as the test says"} for each in types]
    ending = {"succeeded": 1, "completionTime": WHEN} if succeed else {"failed": 6}
    team.kube.patch(job, {"status": {"startTime": WHEN, "conditions": conditions, **ending}}, "status")
    return pod


def test_the_job_blocks_on_failure_is_purged_with_its_pod_on_success_and_returns_on_change(plane):
    with Team(plane, "aws", "verify", verify=VERIFY) as team:
        team.kube.patch(
            team.home, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
        )
        identity = team.kube.apply(team.identity(permissionSets=[]))
        failed = next_job(team)
        run(team, failed, succeed=False)
        team.stalled(identity, "VerificationFailed")

        # A hold sends the Job back as it is, which the API server must accept.
        team.kube.delete(team.environment)
        assert is_true(team.stalled(identity, "EnvironmentMissing"), "Synced")
        team.kube.apply(team.environment)

        team.kube.delete(failed)
        passed = next_job(team, failed)
        pod = run(team, passed, succeed=True)
        [stored] = team.ready(identity)
        team.kube.wait_gone(pod)
        until(lambda: not jobs(team), "the Job to be purged")
        assert stored["status"]["inventory"][-1]["state"] == "Completed"

        team.kube.apply(team.identity(permissionSets=[{"name": "tracing"}]))

        assert next_job(team)["metadata"]["name"] != passed["metadata"]["name"]
        team.kube.wait(identity, lambda found: dig(found, "status", "phase") == "Updating", "unproven")
