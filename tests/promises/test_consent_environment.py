"""What a valid environment withdraws from an identity is revoked after the grace period, held or not."""

import pytest

from function.claims.consent import Consent
from tests.day_two.steps import GRACE
from tests.promises.steps import TRACING, granted, is_grant
from tests.world import World, bucket, identity, use


def off_the_set(world):
    world.configure(**{world.provider: {"permissionSets": {"tracing": {"namespaces": ["other"]}}}})


def set_removed(world):
    world.configure(**{world.provider: {"permissionSets": None}})


def set_replaced(world):
    other = {
        "aws": {"policyArns": ["arn:aws:iam::aws:policy/Other"]},
        "gcp": {"roles": ["roles/logging.viewer"]},
    }
    world.configure(**{world.provider: {"permissionSets": {"tracing": other[world.provider]}}})


def off_the_environment(world):
    world.configure(namespaces=["other"])


def withdrawn(world, withdraw, *, held=False):
    claim = world.up(bucket(), identity(use(bucket()), permissionSets=[{"name": "tracing"}]))
    if held:
        claim.edit(access=[use(bucket())] * 2)
    withdraw(world)
    return claim.settle()


@pytest.mark.parametrize(
    ("withdraw", "held"),
    [
        *((each, held) for each in (off_the_set, set_removed, off_the_environment) for held in (False, True)),
        (set_replaced, True),
    ],
)
def test_it_goes_after_the_grace_period(world, withdraw, held):
    claim = withdrawn(world, withdraw, held=held)
    world.wait(GRACE - 1)
    assert TRACING[world.provider] in granted(world)

    world.wait(1)

    assert TRACING[world.provider] not in granted(world)
    assert bool(granted(world)) == (withdraw is not off_the_environment)
    assert claim.phase == "Stalled"


@pytest.mark.parametrize("withdraw", [off_the_set, off_the_environment])
def test_twin_without_consent_it_stays(world, monkeypatch, withdraw):
    monkeypatch.setattr(Consent, "revoke", lambda *_: None)
    withdrawn(world, withdraw)
    world.wait(GRACE)

    assert TRACING[world.provider] in granted(world)


def test_it_goes_even_if_its_replacement_cannot_be_made(world):
    claim = world.up(identity(permissionSets=[{"name": "tracing"}]))
    old, attend = {part["metadata"]["uid"] for part in claim.parts.values()}, world.cloud.attend
    world.cloud.attend = lambda part: part["metadata"]["uid"] in old and attend(part)

    set_replaced(world)
    world.settle()
    world.wait(GRACE)

    assert (claim.ready, granted(world)) == (False, "")


@pytest.mark.parametrize("withdraw", [off_the_set, off_the_environment])
def test_a_withdrawal_that_is_undone_in_time_interrupts_nothing(world, withdraw):
    claim = withdrawn(world, withdraw)
    world.wait(GRACE - 1)
    world.configure()
    world.wait(GRACE)
    assert claim.ready

    withdraw(world)
    world.settle()

    assert [at for verb, at in world.cloud.writes if verb == "delete" and is_grant(at)] == []


@pytest.mark.parametrize("withdraw", [off_the_set, off_the_environment])
def test_consent_that_returns_brings_the_grants_back(world, withdraw):
    claim = withdrawn(world, withdraw)
    before = granted(world)
    world.wait(GRACE)

    world.configure()

    assert (claim.settle().ready, granted(world)) == (True, before)


def test_a_namespace_off_the_environment_loses_its_pod_identity_association_too():
    section = {"oidcIssuer": None, "podIdentityCluster": "prod-1"}
    world = World("aws", aws=section)
    world.up(bucket(), identity(use(bucket())))

    world.configure(aws=section, namespaces=["other"])
    world.settle()
    world.wait(GRACE)

    assert (granted(world), "PodIdentityAssociation" in world.cloud.kinds()) == ("", False)
