"""A policy that is broken must cost its protection, never the cluster's ability to write."""

import pytest

from tests.cluster.chart import bare, helm
from tests.cluster.chart.samples import managed
from tests.cluster.chart.verdicts import creating, settled


@pytest.fixture
def break_policy(bare_cluster):
    """Give a function that changes the enforced boundary policy's spec, which is put back afterwards."""
    kube = bare_cluster.kube
    bare.set_modes(kube, "Enforce")
    policy = helm.of_kind(helm.render(), "ValidatingAdmissionPolicy")["holdfast-permissions-boundary"]
    yield lambda **spec: kube.patch(policy, {"spec": spec})
    kube.delete(policy)


@pytest.mark.parametrize(
    "fault",
    [
        {"validations": [{"expression": "object.spec.noSuchField == 'x'"}]},
        {"paramKind": {"apiVersion": "example.com/v1", "kind": "NeverInstalled"}},
    ],
    ids=["expression that errors", "missing parameter kind"],
)
def test_a_broken_policy_admits_and_would_block_even_good_writes_if_it_failed_closed(
    bare_cluster, break_policy, fault
):
    break_policy(**fault)
    settled(lambda: creating(bare_cluster.kube, managed("iam.aws/AccessKey")), "admitted")

    break_policy(failurePolicy="Fail")
    settled(lambda: creating(bare_cluster.kube, managed("iam.aws/Role")), "refused")


def test_every_policy_fails_open():
    policies = helm.of_kind(helm.render(), "ValidatingAdmissionPolicy").values()

    assert {policy["spec"]["failurePolicy"] for policy in policies} == {"Ignore"}
