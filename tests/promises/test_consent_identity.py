"""No grant outlives its reason through an orphaning, a full quota, or a ServiceAccount of somebody else's."""

import pytest

from function.clouds.aws import identity as aws_identity
from function.clouds.gcp import grants as gcp_grants
from function.engine import slots
from function.local.simulation.cluster import ref_of
from tests.promises.steps import access, granted, moments
from tests.world import World, bucket, identity, use

QUOTA = 10240


def orphaned_and_back(world, storage, **spec):
    claim = world.up(storage(), identity(access(storage()), permissionSets=[{"name": "tracing"}]))
    for part in claim.parts.values():
        del part["metadata"]["ownerReferences"]
    claim.delete()
    world.settle()
    assert granted(world)
    return world.add(identity(**spec))


def test_an_orphaned_identitys_grants_are_found_and_revoked_before_it_is_ready(world, storage):
    claim = orphaned_and_back(world, storage)

    for _ in moments(world):
        assert not (claim.ready and granted(world))

    assert (claim.ready, granted(world)) == (True, "")
    assert not world.users(ref_of(storage()))


def test_those_that_it_asks_for_again_are_not_interrupted(world):
    claim = orphaned_and_back(world, bucket, access=[use(bucket())], permissionSets=[{"name": "tracing"}])
    before = granted(world)

    for _ in moments(world):
        assert granted(world) == before

    assert claim.ready


def test_twin_without_the_search_it_is_green_with_its_old_grants(world, monkeypatch):
    monkeypatch.setattr(slots, "_left_behind", lambda *_: iter(()))

    assert orphaned_and_back(world, bucket).settle().ready
    assert "invoices" in granted(world)


def offer(world, queues, *actions):
    resources = [f"arn:aws:sqs:eu-west-1:111122223333:{'q' * 100}-{n}" for n in range(queues)]
    statements = [{"actions": list(actions), "resources": resources}]
    world.configure(aws={"permissionSets": {"wide": {"statements": statements}}})


def narrowed(world, queues):
    """Withdraw one action of a set. Return the claim, and the size of the role's policies at each moment."""
    offer(world, queues, "sqs:SendMessage", "sqs:DeleteQueue")
    claim = world.up(identity(permissionSets=[{"name": "wide"}]))
    offer(world, queues, "sqs:SendMessage")
    resources = world.cloud.resources.items()
    return claim, [
        sum(len(r["policy"]) for at, r in resources if at[1] == "RolePolicy") for _ in moments(world)
    ]


def test_the_old_grant_goes_first_when_both_cannot_fit(aws):
    claim, sizes = narrowed(aws, 45)

    assert QUOTA / 2 < max(sizes) <= QUOTA
    assert claim.ready
    assert ("SendMessage" in granted(aws), "DeleteQueue" in granted(aws)) == (True, False)


def test_the_new_one_comes_first_when_they_can(aws):
    claim, sizes = narrowed(aws, 10)

    assert (claim.ready, 0 in sizes, max(sizes) > sizes[0]) == (True, False, True)


def test_twin_blind_to_the_quota_it_asks_iam_for_too_much(aws, monkeypatch):
    monkeypatch.setattr(aws_identity, "MAX_INLINE_CHARACTERS", 2 * QUOTA)

    assert max(narrowed(aws, 45)[1]) > QUOTA


DEFAULT = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": "shop"}}


@pytest.fixture(params=["aws", "gcp"])
def linking(request):
    """A world in which a cloud resource, not an annotation, gives a ServiceAccount's pods the identity."""
    section = {"aws": {"oidcIssuer": None, "podIdentityCluster": "prod-1"}} if request.param == "aws" else {}
    world = World(request.param, **section)
    world.apply(DEFAULT)
    return world


def is_linked(world, name="default"):
    return any(
        resource.get("serviceAccount") == name or f"[shop/{name}]" in resource.get("member", "")
        for resource in world.cloud.resources.values()
    )


def test_no_pod_gets_the_identity_while_its_service_accounts_name_is_taken(linking):
    claim = linking.add(identity(serviceAccount={"name": "default"}))

    for _ in moments(linking):
        assert not is_linked(linking)

    assert claim.state == ("Stalled", "NameTaken")
    linking.delete(ref_of(DEFAULT))
    assert (claim.settle().ready, is_linked(linking)) == (True, True)


def test_nor_when_a_live_identity_is_edited_to_that_name(linking):
    claim = linking.up(identity()).edit(serviceAccount={"name": "default"})

    for _ in moments(linking):
        assert not is_linked(linking)

    assert claim.reason == "NameTaken"


def test_an_account_that_the_claim_says_it_brings_is_linked(linking):
    linking.add(identity(serviceAccount={"name": "default", "create": False})).settle()

    assert is_linked(linking)


def test_twin_linked_regardless_every_default_pod_has_the_identity(linking, monkeypatch):
    monkeypatch.setattr(
        {"aws": aws_identity, "gcp": gcp_grants}[linking.provider], "account_key", lambda _: ""
    )

    assert linking.add(identity(serviceAccount={"name": "default"})).settle().reason == "NameTaken"
    assert is_linked(linking)
