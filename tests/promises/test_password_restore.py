"""A database that is restored or claimed again gets the login that its claim asks for."""

import pytest

from function.kinds.database.aws import blueprint as rds
from tests.promises.logins import NEW, OLD, REF, Login
from tests.promises.steps import TIME, captured, graft, moments, retire
from tests.world import database
from tests.world.cloud import address

MANAGE = "manageMasterUserPassword"
LOGIN_FIELDS = (MANAGE, "passwordSecretRef", "passwordWoSecretRef", "passwordWoVersion")


def has_its_login(claim):
    """Say whether what the claim's Secret tells a pod would let it in."""
    if "passwordSecretRef" in claim.body["spec"]:
        user = claim.part("database" if claim.world.provider == "aws" else "sql-user")
        return claim.world.cloud.passwords(user) == [claim.secret["password"]] == [NEW]
    return (
        claim.in_cloud("database").get("masterUserSecret", [{}])[0].get("secretArn")
        == claim.secret["secretArn"]
    )


def watched(claim):
    for _ in moments(claim.world):
        assert not claim.ready or has_its_login(claim)
    return claim


def interrupted_restore(world, ticks, **login):
    """Restart the provider during a restore. The copy has its source's login, whatever the call asked for."""
    source = world.up(database(passwordSecretRef=world.password(OLD, name="source")))
    world.password(NEW)
    claim = world.add(database("copy", restoreFrom={"storageName": "orders", "time": TIME}, **login))
    while "database" not in claim.parts or claim.in_cloud("database") is None:
        world.tick()
    claim.in_cloud("database").pop("masterUserSecret", None)
    if world.provider == "aws":
        world.cloud.logins.working[address(claim.part("database"))] = [source.secret["password"]]
    for _ in range(ticks):
        world.tick()
    claim.reconcile().world.cloud.logins.restart()
    return claim


@pytest.mark.parametrize("ticks", range(4))
def test_an_interrupted_restore_gets_its_password(world, ticks):
    assert watched(interrupted_restore(world, ticks, passwordSecretRef=REF)).ready


@pytest.mark.parametrize("ticks", range(4))
def test_an_interrupted_restore_gets_its_managed_secret(aws, ticks):
    assert watched(interrupted_restore(aws, ticks)).ready


def with_the_other_login(aws, *, by_password):
    logins = [{}, {"passwordSecretRef": aws.password(NEW)}]
    retire(aws.up(database(**logins[not by_password])))
    return aws.add(database(**logins[by_password]))


@pytest.mark.parametrize("by_password", [True, False])
def test_a_database_that_is_claimed_again_with_the_other_login_gets_it(aws, by_password):
    claim = watched(with_the_other_login(aws, by_password=by_password))

    assert (claim.ready, "masterUserSecret" in claim.in_cloud("database")) == (True, not by_password)


def test_a_live_database_moves_from_the_managed_secret_to_a_password(aws):
    claim = aws.up(database()).edit(passwordSecretRef=aws.password(NEW))

    assert (watched(claim).ready, "secretArn" in claim.secret) == (True, False)


def test_twin_asking_plainly_for_the_managed_secret_it_never_comes(aws, monkeypatch):
    claim = with_the_other_login(aws, by_password=False)
    monkeypatch.setattr(rds, "_login_fields", lambda *_: {MANAGE: True})

    assert (claim.settle().phase, "masterUserSecret" in claim.in_cloud("database")) == ("Provisioning", False)


@pytest.mark.parametrize(
    "capture",
    [
        "rds-password-lost-in-restart",
        "rds-restore-password-lost",
        "rds-restore-secret-lost",
        "rds-readopt-wants-managed",
        "rds-readopt-wants-password",
    ],
)
def test_an_instance_that_the_real_provider_left_with_the_wrong_login_is_put_right(aws, capture):
    by_password = "passwordSecretRef" in captured(capture, "DatabaseClaim")["spec"]
    aws.password(NEW, name="pw")
    claim = aws.add(
        database(**{"passwordSecretRef": {"name": "pw", "key": "password"}} if by_password else {})
    )
    while "database" not in claim.parts or claim.in_cloud("database") is None:
        aws.tick()
    real, asked, instance = (
        graft(claim, "database", capture),
        claim.asked("database"),
        claim.in_cloud("database"),
    )
    for holder, source, fields in (
        (asked, real["spec"]["forProvider"], LOGIN_FIELDS),
        (instance, real["status"]["atProvider"], ["masterUserSecret"]),
    ):
        for field in fields:
            holder.pop(field, None)
        holder |= {field: source[field] for field in fields if field in source}
    aws.cloud.logins.working[address(claim.part("database"))] = [OLD]
    aws.cloud.logins.restart()
    aws.cloud.logins.remembered(claim.part("database"))

    assert watched(claim).ready


def test_the_real_providers_receipt_releases_the_password():
    claim = Login("rds")
    claim.world.cloud.slow.add("database")
    shown = captured("rds-password-wo-version", "Instance")["status"]["atProvider"]["passwordWoVersion"]
    claim.world.password(NEW)
    assert claim.settle().secret["password"] == OLD
    asked = claim.asked("database")["passwordWoVersion"]

    graft(claim, "database", "rds-password-wo-version")
    assert shown < asked
    assert claim.reconcile().secret["password"] == OLD

    claim.part("database")["status"]["atProvider"]["passwordWoVersion"] = asked
    assert claim.reconcile().secret["password"] == NEW
