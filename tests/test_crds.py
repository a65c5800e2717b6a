"""The validator that other tests rely on: it accepts what the real provider stored, and can fail."""

import pytest

from function.cli.repository.fields import merged
from tests import crds
from tests.shared import OBSERVED, observed
from tests.world import World, bucket, identity, use


@pytest.mark.provider_crds
def test_every_object_that_the_real_provider_stored_is_accepted():
    crds.validate(*map(observed, OBSERVED))


@pytest.mark.provider_crds
@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ({"spec": {"forProvider": {"multiAZ": True}}}, "spec.forProvider.multiAZ: unknown field"),
        ({"spec": {"deletionPolicy": "Orphan"}}, "spec.deletionPolicy: unknown field"),
        ({"spec": {"forProvider": {"multiAz": "true"}}}, "'true' is not of type 'boolean'"),
        ({"spec": {"forProvider": {"tags": {"a": 1}}}}, "1 is not of type 'string'"),
        ({"spec": {"managementPolicies": ["Observe", "Update", "Delete"]}}, "does not support"),
        ({"metadata": {"name": "Orders"}}, "metadata.name: 'Orders' does not match"),
        ({"metadata": {"labels": {"a": "x" * 64}}}, "metadata.labels.a"),
    ],
)
def test_a_fault_in_a_managed_resource_is_found(edit, problem):
    (found,) = crds.problems(merged(observed("rds-instance.settled"), edit))
    assert problem in found


@pytest.mark.provider_crds
@pytest.mark.parametrize(("policy", "expected"), [("Update", 1), ("LateInitialize", 0)])
def test_a_cel_rule_requires_a_field_only_of_a_resource_that_may_be_written(policy, expected):
    instance = observed("rds-instance.settled")
    del instance["spec"]["forProvider"]["instanceClass"]
    instance["spec"]["managementPolicies"] = ["Observe", policy]
    assert (
        crds.problems(instance) == ["spec: spec.forProvider.instanceClass is a required parameter"] * expected
    )


@pytest.mark.provider_crds
def test_a_cel_rule_on_a_reserved_word_is_evaluated():
    world = World("aws", aws={"oidcIssuer": None, "podIdentityCluster": "prod"})
    association = world.up(identity()).part("pod-identity/")
    crds.validate(association)
    del association["spec"]["forProvider"]["namespace"]
    assert crds.problems(association) == ["spec: spec.forProvider.namespace is a required parameter"]


def test_a_claim_is_held_against_its_xrd():
    claim = World().up(bucket(), identity(use(bucket()))).body
    crds.validate(claim)
    claim["status"]["inventory"][0]["colour"] = "green"
    del claim["spec"]["access"][0]["level"]
    assert crds.problems(claim) == [
        "spec.access[0]: a bucket needs a level: Read or ReadWrite",
        "status.inventory[0].colour: unknown field",
    ]
