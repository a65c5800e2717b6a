"""An identity is granted its store and no other, and leaves nothing behind."""

import json
import pickle
from functools import cache

import pytest

from function.claims.stages import render
from function.kinds.identity import access
from tests.accepted.oracles import iam_actions
from tests.conformance.subjects import STORES, broken, every_store, managed, newest_store, stores
from tests.facts import facts_of, gcp
from tests.world import identity, use
from tests.world.claims import KEY_ARN
from tests.world.cloud import address, kind_of, parent_of
from tests.world.handle import Handle
from tests.world.recall import once

LEVELS = [(subject, level) for subject in STORES for level in subject.model.access_levels]
every_level = pytest.mark.parametrize(("subject", "level"), LEVELS, ids=str)
SHAREABLE = [each for each in STORES if "share_with" in each.spec_model.model_fields]
_SETS = {"aws": {"name": "queue", "resource": "orders"}, "gcp": {"name": "tracing"}}
_actions = cache(iam_actions)


@once
def _granted(subject, level):
    store = subject.settled()
    user = store.world.up(identity(use(store.manifest, level)))
    return pickle.dumps((store.world, store.ref, user.ref))


def granted(subject, level):
    """Return a store's claim, and an identity that has this level of access to it."""
    world, *refs = pickle.loads(_granted(subject, level))
    return [Handle(world, ref) for ref in refs]


def grants(user):
    """Return what the cloud holds for an identity beyond the account and the right to act as it."""
    own = ("Role", "PodIdentityAssociation", "ServiceAccount", "ServiceAccountIAMMember")
    parts = (part for part in managed(user).values() if part["kind"] not in own)
    return {address(part): user.world.cloud.of(part) for part in parts}


def rights(user):
    """Return each action or role that the cloud gives an identity, with what it gives it on."""
    found = set()
    for at, grant in grants(user).items():
        if "policy" in grant:
            for each in json.loads(grant["policy"])["Statement"]:
                found |= {(action, on) for action in each["Action"] for on in each["Resource"]}
        elif parent := parent_of(at, grant):
            found.add((grant.get("role", "login"), parent[2]))
        else:
            found.add((grant["role"], grant.get("condition", {}).get("expression", "the whole project")))
    return found


def names_only(store, given):
    """A right is on the store's name, or on a key or a secret that the store shows."""
    parts = stores(store).values()
    own = {address(part)[2].rpartition("/")[2] for part in parts}
    shown = json.dumps([store.in_cloud(key) for key in managed(store)])
    for right, on in given:
        words = on.replace(":", "/").replace('"', "/").split("/")
        assert own.intersection(words) or f'"{on}"' in shown, f"{right} on {on} names the store"
        assert "*" not in right + on.removesuffix("/*"), f"{right} on {on} names the store"


@every_level
def test_every_level_grants_something_and_only_on_that_store(subject, level):
    store, user = granted(subject, level)

    given = rights(user)

    assert bool(given) != all(kind_of(part).without_iam for part in stores(store).values())
    names_only(store, given)
    if subject.cloud == "aws":
        assert {action.lower() for action, _ in given} <= _actions()


@newest_store
def test_twin_a_permission_set_is_not_limited_to_the_store(subject):
    store, user = granted(subject, subject.model.access_levels[0])
    user.edit(permissionSets=[_SETS[subject.cloud]]).settle()

    with broken("names the store"):
        names_only(store, rights(user))


@pytest.mark.parametrize("subject", [each for each in STORES if len(each.model.access_levels) > 1], ids=str)
def test_each_lesser_level_grants_less_than_read_write(subject):
    given = {level: rights(granted(subject, level)[1]) for level in subject.model.access_levels}
    most = given.pop("ReadWrite")

    assert all(each < most for each in given.values())
    assert len(set(map(frozenset, given.values()))) == len(given)


def leaves_nothing(subject, user):
    cloud = user.settle().world.cloud
    before = subject.settled().world

    user.delete()
    user.settle()

    # A PostgreSQL user owns the tables that it made, so it stays. Its account has gone, so it cannot log in.
    left = {at: each for at, each in cloud.resources.items() if facts_of(*at[:2]) is not gcp.SQL_USER}
    assert left == before.cloud.resources, "nothing is left"
    assert user.world.objects.keys() == before.objects.keys()


@every_level
def test_deleting_an_identity_leaves_the_store_as_it_was_and_nothing_else(subject, level):
    leaves_nothing(subject, granted(subject, level)[1])


@newest_store
def test_twin_without_delete_its_account_and_grants_stay(subject, monkeypatch):
    user = granted(subject, subject.model.access_levels[0])[1]
    given = render.management_policies

    def without_delete(*arguments):
        return tuple(each for each in given(*arguments) if each not in ("Delete", "LateInitialize"))

    monkeypatch.setattr(render, "management_policies", without_delete)

    with broken("nothing is left"):
        leaves_nothing(subject, user)


@every_store
def test_a_store_cannot_be_deleted_while_an_identity_uses_it(subject):
    store, user = granted(subject, subject.model.access_levels[0])
    assert store.world.users(store.ref)

    user.edit(access=[]).settle()

    assert (store.world.users(store.ref), grants(user)) == ([], {})


def data_rights(user):
    """The use of the environment's key comes with asking for any store, and opens none by itself."""
    return {(right, on) for right, on in rights(user) if on != KEY_ARN}


def borrower(store, level):
    entry = use(store.manifest, level, namespace="shop")
    return store.world.add(identity(entry, name="guest", namespace="reports")).settle()


@pytest.mark.parametrize("subject", SHAREABLE, ids=str)
def test_another_namespace_is_granted_only_what_is_shared_and_only_while_it_is(subject):
    store = subject.settled()
    alone = set(store.world.cloud.resources)
    guest = borrower(store, "Read")
    assert (guest.ready, data_rights(guest)) == (False, set())

    store.edit(shareWith=[{"namespace": "reports", "level": "Read"}]).settle()
    assert (guest.ready, data_rights(guest)) == (True, reading := data_rights(granted(subject, "Read")[1]))

    guest.edit(access=[use(store.manifest, "ReadWrite", namespace="shop")]).settle()
    assert not guest.ready
    assert data_rights(guest) <= reading

    store.edit(shareWith=[]).settle()
    # A policy that was changed and changed back is not trusted at once.
    store.world.wait(600)
    assert (store.ready, guest.ready, data_rights(guest)) == (True, False, set())
    assert store.world.cloud.resources.keys() - alone == set(map(address, managed(guest).values()))


@pytest.mark.parametrize("subject", {each.cloud: each for each in SHAREABLE}.values(), ids=str)
def test_twin_without_the_need_for_a_share_any_namespace_is_granted_the_store(subject, monkeypatch):
    store = subject.settled()
    monkeypatch.setattr(access, "shared_rights", lambda *_: access.EVERY_RIGHT)

    assert data_rights(borrower(store, "Read"))
