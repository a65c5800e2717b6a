"""A password that is refused, missing or given up, and errors that quote one."""

import base64
import json
from urllib.parse import quote

import pytest

from function.cli.simulation.cluster import Ref
from function.clouds.common import password
from function.rules import faults
from tests.day_two.steps import GRACE
from tests.promises.logins import LOGINS, NEW, OLD, THIRD, Login, each_login
from tests.promises.steps import moments, retire
from tests.world import database
from tests.world.handle import Handle


@pytest.mark.parametrize(
    ("service", "bad"),
    [
        *(("rds", each) for each in ("with/a-slash", 'with"a-quote', "with@an-at", "short", "x" * 129)),
        *(("rds", each) for each in ("ends-in-a-newline\n", "pässword-not-ascii")),
        *(
            ("elasticache", each)
            for each in ("only-15-letters", "sixteen,or-more-letters", "sixteen/or-more-letters")
        ),
        *((service, "pa${abs(12345678)}") for service in LOGINS),
    ],
    ids=lambda each: ascii(each[:20]),
)
def test_one_that_cannot_be_set_leaves_the_old_one_and_the_claim_says_why(service, bad):
    claim = Login(service)
    claim.world.password(bad)

    assert claim.watch().outcome == ("Retrying", OLD, [OLD])
    assert (claim.reason, "Secret login" in claim.message) == ("PasswordRefused", True)
    assert bad not in str(claim.status)
    claim.world.wait(GRACE)
    assert claim.phase == "Stalled"

    claim.world.password(NEW)
    assert claim.watch().outcome == ("Ready", NEW, [NEW])


def test_mysql_on_rds_takes_fewer_characters(aws):
    claim = aws.add(
        database(engine="mysql", version="8.0", passwordSecretRef=aws.password("x" * 42))
    ).settle()

    assert (claim.reason, aws.cloud.resources) == ("PasswordRefused", {})


@each_login
def test_other_dollars_and_braces_stay_text(service):
    claim = Login(service)
    claim.world.password(plain := "pa$$${word}-{of}-(23)-ch")

    assert claim.watch().outcome == ("Ready", plain, [plain])


@each_login
def test_twin_unchecked_the_provider_is_given_an_expression(service, monkeypatch):
    monkeypatch.setattr(password, "_EVALUATED", "")
    claim = Login(service)
    claim.world.password("pa${abs(12345678)}")

    assert claim.settle().working == ["pa${abs(12345678)}"]


@each_login
def test_one_that_only_the_cloud_refuses_leaves_the_old_one_and_blocks_no_other(service):
    claim = Login(service)
    claim.world.cloud.logins.refused.add(NEW)
    claim.world.password(NEW)

    assert claim.watch().outcome == ("Retrying", OLD, [OLD])
    assert (claim.reason, "invalid password '[redacted]'" in claim.message) == ("ProviderError", True)

    claim.world.password(THIRD)
    for _ in moments(claim.world):
        assert NEW not in str(claim.status)
    assert claim.outcome == ("Ready", THIRD, [THIRD])


@each_login
def test_a_deleted_secret_changes_nothing_in_the_cloud(service):
    claim = Login(service)

    claim.world.delete(Ref("v1", "Secret", "shop", "login"))
    claim.world.controllers()

    assert (claim.watch().outcome, claim.reason) == (("Retrying", OLD, [OLD]), "PasswordMissing")
    assert claim.world.provider == "aws" or claim.policies("sql-user") == ("Observe",)
    claim.world.password(OLD)
    assert claim.watch().outcome == ("Ready", OLD, [OLD])


def test_twin_left_in_the_providers_hands_the_cloud_sql_user_keeps_update(monkeypatch):
    guard = password.Login.once_copied
    monkeypatch.setattr(password.Login, "once_copied", lambda login, part, **_: guard(login, part))
    claim = Login("cloud-sql")

    claim.world.delete(Ref("v1", "Secret", "shop", "login"))

    assert "Update" in claim.settle().policies("sql-user")


def logs_in(world, value):
    return any(value in each for each in world.cloud.logins.working.values())


def given_up(service, *, between_claims):
    claim = Login(service)
    manifest = claim.manifest
    del manifest["spec"]["passwordSecretRef"]
    if between_claims:
        retire(claim)
    claim.world.add(manifest)
    return claim


@pytest.mark.parametrize("between_claims", [False, True], ids=["live", "between-claims"])
@pytest.mark.parametrize("service", ["rds", "elasticache", "cloud-sql"])
def test_a_password_that_the_claim_gives_up_no_longer_logs_in(service, between_claims):
    claim = given_up(service, between_claims=between_claims)

    for _ in moments(claim.world):
        assert not (claim.ready and logs_in(claim.world, OLD))

    assert (claim.phase, "password" in claim.secret, claim.keys("password")) == ("Ready", False, [])


def test_twin_without_the_lock_out_it_still_does(monkeypatch):
    monkeypatch.setattr(
        "function.kinds.database.gcp.blueprint.lock_out", lambda *_: password.Login(password="done")
    )

    claim = given_up("cloud-sql", between_claims=False).settle()

    assert (claim.ready, logs_in(claim.world, OLD)) == (True, True)


AWKWARD = "a<b>&c'd\\e f+g=h-of-23"
SPELLINGS = {
    "plain": AWKWARD,
    "json": json.dumps(AWKWARD)[1:-1],
    "json-twice": json.dumps(json.dumps(AWKWARD)[1:-1])[1:-1],
    "go-json": "a\\u003cb\\u003e\\u0026c'd\\\\e f+g=h-of-23",
    "xml": "a&lt;b&gt;&amp;c&#39;d\\e f+g=h-of-23",
    "url": quote(AWKWARD, safe=""),
    "base64": base64.b64encode(AWKWARD.encode()).decode(),
}


def quoted_after(service, change):
    """Return the claim's message while its provider quotes, in every spelling, a password that it had."""
    claim = Login(service)
    claim.world.password(AWKWARD)
    claim.settle().world.cloud.failing[claim.key] = f"update failed: {' | '.join(SPELLINGS.values())}"
    change(claim)
    return claim.settle().message


def rotated(claim):
    claim.world.password(NEW)


def removed(claim):
    claim.edit(passwordSecretRef=None)


@pytest.mark.parametrize("change", [Handle.settle, rotated, removed])
@pytest.mark.parametrize("service", ["rds", "elasticache", "cloud-sql"])
def test_an_error_that_quotes_the_present_or_the_last_password_is_struck(service, change):
    assert quoted_after(service, change).endswith("failed: " + " | ".join(["[redacted]"] * len(SPELLINGS)))


def test_twin_with_only_the_plain_spelling_struck_the_others_show(monkeypatch):
    monkeypatch.setattr(faults, "_spellings", lambda secret: {secret})

    assert SPELLINGS["url"] in quoted_after("rds", rotated)


def refused_and_then_observed():
    claim = Login("rds")
    claim.world.password(f"{NEW}\n")
    claim.settle().world.configure(management="Observe")
    return claim.settle()


def test_a_refused_password_is_not_published_by_turning_to_observe():
    claim = refused_and_then_observed()

    assert (claim.reason, claim.secret["password"]) == ("PasswordRefused", OLD)


def test_twin_unchecked_it_replaces_the_one_that_works(monkeypatch):
    claim = refused_and_then_observed()
    monkeypatch.setattr(password.PasswordRules, "objection", lambda *_: "")

    assert claim.settle().outcome == ("Ready", f"{NEW}\n", [OLD])
