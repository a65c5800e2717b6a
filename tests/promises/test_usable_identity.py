"""An identity is Ready only if a pod that runs as it can use its stores."""

import pytest

from function.kinds.identity import access as common_access
from function.kinds.identity.aws import blueprint as aws_identity
from function.kinds.identity.gcp import blueprint as gcp_identity
from function.rules.slot import Slot
from tests.day_two.steps import GRACE
from tests.promises.steps import access, captured, granted, is_grant, moments, vanish
from tests.world import bucket, identity, use

ANNOTATIONS = {
    "aws": ("eks.amazonaws.com/role-arn", "roleArn"),
    "gcp": ("iam.gke.io/gcp-service-account", "email"),
}


def test_it_keeps_its_grants_and_waits_while_its_store_is_missing(world, storage):
    target, claim = world.up(storage()), world.up(identity(access(storage())))
    before, resources = granted(world), dict(world.cloud.resources)

    vanish(target, storage.__name__)
    world.settle()
    world.wait(GRACE)

    assert (target.reason, claim.ready, granted(world)) == ("Missing", False, before)
    assert f"shop/{target.ref.name}: it is not ready" in claim.message
    world.cloud.resources.update(resources)
    assert claim.settle().ready


def on_an_unfinished_store(world, storage):
    world.up(storage())
    world.cloud.slow.add(storage.__name__)
    world.add(storage(tags={"team": "blue"})).settle()
    return world.add(identity(access(storage()))).settle()


def test_no_service_account_is_made_before_the_store_is_finished(world, storage):
    claim = on_an_unfinished_store(world, storage)
    assert (claim.phase, claim.keys("service-account/")) == ("Provisioning", [])

    world.cloud.slow.clear()

    assert (claim.settle().ready, claim.keys("service-account/")) == (True, ["service-account/checkout"])


def test_nor_before_a_new_bucket_is_private(aws):
    aws.cloud.failing["public-access-block"] = "create failed: access denied"
    aws.add(bucket())

    claim = aws.add(identity(use(bucket()))).settle()

    assert (claim.ready, claim.keys("service-account/")) == (False, [])


def test_twin_without_asking_the_store_it_is_green(world, monkeypatch):
    monkeypatch.setattr(common_access, "_is_usable", lambda _: True)

    assert on_an_unfinished_store(world, bucket).ready


def bring_account(world, **annotations):
    metadata = {"name": "web", "namespace": "shop", "annotations": annotations}
    world.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})


def with_own_account(world):
    return world.add(identity(serviceAccount={"name": "web", "create": False})).settle()


@pytest.mark.parametrize("value", [None, "somebody-else"])
def test_an_account_of_ones_own_is_reported_with_the_line_that_it_lacks(world, value):
    name, output = ANNOTATIONS[world.provider]
    bring_account(world, **{name: value} if value else {})

    claim = with_own_account(world)

    wanted = claim.status["outputs"][output]
    assert (claim.ready, claim.reason) == (False, "NotAnnotated")
    assert f"{name}: {wanted}" in claim.message
    bring_account(world, **{name: wanted})
    assert claim.settle().message == "Every part is ready"


def test_one_that_is_still_to_come_is_a_warning_since_its_sync_wave_may_wait_for_the_claim(world):
    claim = with_own_account(world)

    assert (claim.ready, ANNOTATIONS[world.provider][0] in claim.message) == (True, True)


def test_pod_identity_needs_no_annotation(aws):
    aws.configure(aws={"oidcIssuer": None, "podIdentityCluster": "prod-1"})
    bring_account(aws)

    assert with_own_account(aws).message == "Every part is ready"


def test_twin_unchecked_it_is_green_and_silent(world, monkeypatch):
    module = {"aws": aws_identity, "gcp": gcp_identity}[world.provider]
    monkeypatch.setattr(module, "service_account", lambda *_: ([], []))
    bring_account(world)

    assert with_own_account(world).message == "Every part is ready"


def test_the_job_is_told_whom_to_expect_and_cannot_fall_back_on_an_ec2_nodes_role(world):
    world.configure(verify={"image": "example.org/verify:1", "command": ["verify"]})
    world.jobs_succeed = None

    claim = world.add(identity()).settle()

    (container,) = claim.part("verify/")["spec"]["template"]["spec"]["containers"]
    env = {each["name"]: each["value"] for each in container["env"]}
    assert env["HOLDFAST_IDENTITY"] == claim.status["outputs"][ANNOTATIONS[world.provider][1]]
    assert env.get("AWS_EC2_METADATA_DISABLED") == ("true" if world.provider == "aws" else None)


def made_again(world):
    """Delete the role or account in the cloud, and let its provider make it again.

    The grants go with it. Their own objects are not polled, so they go on reading as ready.
    """
    claim = world.up(bucket(), identity(use(bucket()), permissionSets=[{"name": "tracing"}]))
    before, attend = granted(world), world.cloud.attend
    asleep = {part["metadata"]["uid"] for key, part in claim.parts.items() if key != "identity"}
    world.cloud.attend = lambda part: (
        (part["metadata"]["uid"] not in asleep or "deletionTimestamp" in part["metadata"]) and attend(part)
    )
    vanish(claim, "identity")
    for at in list(filter(is_grant, world.cloud.resources)):
        del world.cloud.resources[at]
    world.controllers()
    if world.provider == "aws":
        real = captured("identity-role-recreated", "Role")["status"]["atProvider"]
        claim.in_cloud("identity")["uniqueId"] = real["uniqueId"]
    world.controllers()
    return claim, before


def test_a_role_that_is_made_again_is_unready_until_its_grants_are_back(world):
    claim, before = made_again(world)

    for _ in moments(world):
        assert not claim.ready or granted(world) == before

    assert claim.ready


def test_twin_blind_to_the_new_role_it_is_green_with_no_grants(world, monkeypatch):
    monkeypatch.setattr(Slot, "obsolete", False)

    assert (made_again(world)[0].settle().ready, granted(world)) == (True, "")
