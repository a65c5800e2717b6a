"""Whenever a claim reads green, the password in its Secret logs in."""

import base64

import pytest

from function.kinds.cache.aws.login import RESEND_SECONDS
from tests.cluster.harness.objects import dig, ref
from tests.cluster.harness.plane import CLOUDS
from tests.cluster.harness.team import Team, green
from tests.cluster.harness.waiting import PATIENCE, until
from tests.cluster.proofs.steps import comes_to_rest, delete_everything

pytestmark = pytest.mark.side_by_side

STORES = [("aws", "CacheClaim"), ("aws", "DatabaseClaim"), ("gcp", "DatabaseClaim")]
FIRST, SECOND, THIRD = (f"the-{word}-password" for word in ("first", "second", "third"))
NAMED = {"passwordSecretRef": {"name": "login", "key": "password"}}


def choose(team, password):
    team.kube.apply(ref("v1", "Secret", "login", team.namespace, stringData={"password": password}))


def published(team, claim):
    """Return the password in a claim's Secret, or None."""
    name = f"{claim['metadata']['name']}-{claim['kind'].removesuffix('Claim').lower()}"
    encoded = dig(team.kube.get(ref("v1", "Secret", name, team.namespace)), "data", "password")
    return encoded and base64.b64decode(encoded).decode()


def arrives(team, claim, password, timeout=PATIENCE):
    """Wait for a green claim with this password and no other. On the way, every green must log in."""

    def arrived():
        stored = team.kube.get(claim)
        if not green(stored):
            return False
        given, accepted = published(team, claim), team.passwords(stored)
        if team.kube.get(claim) != stored:
            return False
        assert given in accepted if given else not accepted & {FIRST, SECOND, THIRD}
        return given == password and (not password or accepted == {password})

    until(arrived, lambda: f"{password}: {team.kube.get(claim).get('status')}", timeout, every=0.5)


def start(team, claim):
    choose(team, FIRST)
    team.kube.apply(claim)
    arrives(team, claim, FIRST)


def change_while_the_provider_is_down(team, password):
    def asked():
        return [part["spec"]["forProvider"] for part in team.parts()]

    with team.provider.stopped(team.namespace):
        before = asked()
        choose(team, password)
        until(lambda: asked() != before, "the provider's object to refer to the new password")


@pytest.mark.parametrize(("cloud", "kind"), STORES)
def test_a_password_that_changes_across_a_provider_restart_is_sent(plane, cloud, kind):
    with Team(plane, cloud, "restart") as team:
        claim = team.claim(kind, **NAMED)
        start(team, claim)

        change_while_the_provider_is_down(team, SECOND)

        arrives(team, claim, SECOND, PATIENCE + RESEND_SECONDS)


@pytest.mark.parametrize("cloud", CLOUDS)
def test_twin_without_a_receipt_is_green_with_a_password_that_the_restart_lost(plane, twins, cloud):
    with Team(plane, cloud, "no-receipt") as team:
        claim = twins.without("receipt", team.claim("DatabaseClaim", **NAMED))
        start(team, claim)

        change_while_the_provider_is_down(team, SECOND)

        until(lambda: published(team, claim) == SECOND, "the new password to be published")
        comes_to_rest(team)
        assert team.passwords(*team.ready(claim)) == {FIRST}


@pytest.mark.parametrize(("cloud", "kind"), STORES)
def test_a_password_is_published_once_the_cloud_takes_it_even_if_it_changed_with_no_claim(plane, cloud, kind):
    with Team(plane, cloud, "rotation") as team:
        claim = team.claim(kind, **NAMED)
        start(team, claim)

        with team.faults.fail(team.namespace, "update"):
            choose(team, SECOND)
            refused = team.stalled(claim, "ProviderError")
            assert (published(team, claim), team.passwords(refused)) == (FIRST, {FIRST})
        arrives(team, claim, SECOND)

        delete_everything(team, claim)
        choose(team, THIRD)
        team.kube.apply(claim)
        arrives(team, claim, THIRD)
        comes_to_rest(team)


@pytest.mark.parametrize("between", ["edited", "claimed again"])
@pytest.mark.parametrize(("cloud", "kind"), STORES)
def test_a_store_moves_from_the_clouds_login_to_a_password_and_back(plane, cloud, kind, between):
    with Team(plane, cloud, "switch") as team:
        choose(team, FIRST)
        team.bring_up(team.claim(kind))

        for login, password in ((NAMED, FIRST), ({}, None)):
            claim = team.claim(kind, **login)
            if between == "claimed again":
                delete_everything(team, claim)
            team.kube.apply(claim)
            arrives(team, claim, password)
        comes_to_rest(team)
