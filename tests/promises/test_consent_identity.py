"""No grant outlives its reason through an orphaning, a full quota, or a ServiceAccount of somebody else's."""

import copy
from dataclasses import replace

import pytest

from function.claims.stages import slots
from function.cli.simulation.cluster import ref_of
from function.kinds.identity.aws import blueprint as aws_identity
from function.kinds.identity.gcp import grants as gcp_grants
from tests.promises.steps import access, granted, moments
from tests.world import World, bucket, database, identity, use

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


def restored_into_the_live_cluster(world):
    """A backup tool creates the objects that are absent, with no owner, and skips the others."""
    claim = world.up(bucket(), identity(use(bucket())))
    backup = copy.deepcopy(world.objects)
    assert claim.edit(access=[]).settle().ready
    for ref in backup.keys() - world.objects.keys():
        del backup[ref]["metadata"]["ownerReferences"]
        world.objects[ref] = backup[ref]
    return claim.settle()


def test_a_revoked_grant_that_a_backup_brings_back_is_revoked_again(world):
    assert (restored_into_the_live_cluster(world).ready, granted(world)) == (True, "")


def test_twin_without_the_search_it_stays_behind_a_green_claim(world, monkeypatch):
    monkeypatch.setattr(slots, "_left_behind", lambda *_: ())

    assert restored_into_the_live_cluster(world).ready
    assert granted(world)


def trusts_the_default_account(aws):
    aws.apply(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": "shop"}}
    )
    claim = aws.add(identity(serviceAccount={"name": "default"})).settle()
    assert claim.reason == "NameTaken"
    return "shop:default" in claim.in_cloud("identity")["assumeRolePolicy"]


def test_a_role_does_not_trust_a_service_account_that_is_somebody_elses(aws):
    assert not trusts_the_default_account(aws)


def test_twin_with_the_trust_as_written_it_does(aws, monkeypatch):
    monkeypatch.setattr(aws_identity, "account_key", lambda _: "")

    assert trusts_the_default_account(aws)


def moving_to_a_password(gcp):
    store = gcp.up(database())
    gcp.up(identity(access(database())))
    return store.edit(passwordSecretRef={"name": "login", "key": "password"}).settle()


def test_iam_login_lasts_until_the_database_has_published_its_password(gcp):
    store = moving_to_a_password(gcp)
    assert (store.reason, "instanceUser" in granted(gcp)) == ("PasswordMissing", True)

    gcp.password()

    assert (store.settle().ready, "instanceUser" in granted(gcp)) == (True, False)


def test_twin_going_by_its_spec_a_missing_secret_locks_every_pod_out(gcp, monkeypatch):
    grants = gcp_grants.target_grants
    monkeypatch.setattr(
        gcp_grants, "target_grants", lambda target, *rest: grants(replace(target, settled=True), *rest)
    )

    moving_to_a_password(gcp)

    assert "instanceUser" not in granted(gcp)
