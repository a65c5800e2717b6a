"""`version` is the lowest one wanted. What is sent is the first on offer that is new enough."""

import pytest

from function.api import names
from function.claims.blueprint import HoldError
from function.clouds.aws import offers
from function.kinds.cache.aws import versions as elasticache
from function.kinds.database.aws import versions as rds
from tests.accepted import oracles
from tests.accepted.oracles import numbers
from tests.accepted.steps import first_sent
from tests.day_two.checked import CheckedWorld
from tests.keeping.steps import change, imported, resumed, taken_over
from tests.world import cache, database

LOGIN = {"passwordSecretRef": {"name": "login", "key": "password"}}


def up_to(newest, *, first):
    """Return versions of one, two and three numbers, most of which never existed."""
    majors = range(first, newest[0] + 1)
    spelled = [f"{a}" for a in majors] + [f"{a}.{b}" for a in majors for b in range(27)]
    spelled += [f"{a}.{b}.{c}" for a in majors for b in (0, 2, 4, 7) for c in (0, 1, 12, 29, 38, 44)]
    return [each for each in spelled if numbers(each) <= newest]


def padded(version):
    return (*numbers(version), 0, 0)[:3]


@pytest.mark.parametrize(("engine", "length"), [("postgres", 1), ("mysql", 2)])
def test_rds_is_asked_for_a_version_that_it_offers_unless_that_is_newer_than_the_data(engine, length):
    offered, retired = oracles.rds_versions(engine)
    # A major version alone is on offer only while one of its minor versions is.
    builds = {numbers(each.partition("-")[0]) for each in offered if len(numbers(each)) > length}
    newest = {major: max(b for b in builds if b[:length] == major) for major in {b[:length] for b in builds}}

    for lowest in {*up_to(max(builds), first=5), *(each for each in offered | retired if "-" not in each)}:
        sent, major = rds.database_version(engine, lowest, None), padded(lowest)[:length]
        if major in newest and padded(lowest) > (*newest[major], 0)[:3]:
            assert sent == lowest
        else:
            gets = numbers(sent) if len(numbers(sent)) > length else newest[numbers(sent)]
            assert (sent in offered, (*gets, 0) >= padded(lowest)) == (True, True), (lowest, sent)
            assert numbers(sent)[:length] == min(each for each in newest if each >= major), (lowest, sent)


@pytest.mark.parametrize("engine", ["valkey", "redis"])
def test_elasticache_is_asked_for_the_first_version_that_it_offers(engine):
    offered = oracles.cache_versions(engine)

    for lowest in up_to(max(map(numbers, offered)), first=3):
        first = min((each for each in offered if padded(each) >= padded(lowest)), key=numbers)
        assert elasticache.cache_version(engine, lowest, None) == first, lowest


@pytest.mark.parametrize(("engine", "newest"), [("postgres", (18, 26)), ("mysql", (9, 7))])
def test_cloud_sql_is_asked_for_a_version_that_it_offers(engine, newest):
    offered = oracles.cloud_sql_versions()
    wanted = [each for each in up_to(newest, first=5) if (*numbers(each), 0)[1] < 9]
    wanted += [f"8.0.{patch}" for patch in range(47)]

    for lowest in wanted:
        sent = first_sent("gcp", database(engine=engine, version=lowest, **LOGIN))["databaseVersion"]
        assert sent in offered, lowest
        assert numbers(sent) >= padded(lowest)[: len(numbers(sent))], lowest


def test_memorystore_is_asked_for_a_version_that_it_offers_and_a_later_one_is_refused():
    offered = oracles.memorystore_versions()
    newest = max(map(numbers, offered))

    sent = {first_sent("gcp", cache(version=each))["redisVersion"] for each in up_to(newest, first=3)}

    # That one cannot do TLS.
    assert sent == offered - {"REDIS_3_2"}
    with pytest.raises(HoldError, match="offers Redis up to {}.{}".format(*newest)):
        first_sent("gcp", cache(version=f"{newest[0]}.{newest[1] + 1}"))


@pytest.mark.parametrize(
    ("cloud", "claim", "sent"),
    [
        ("aws", cache(version="8"), "8.0"),
        ("aws", cache(version="8.0.1"), "8.1"),
        ("aws", cache(version="7"), "7.2"),
        ("aws", cache(version="42"), "42.0"),
        ("aws", database(engine="mysql", version="8"), "8.0"),
        ("aws", database(version="16.2"), "16.11"),
        ("aws", database(version="42.1"), "42.1"),
        ("gcp", database(engine="mysql", version="8.1", **LOGIN), "MYSQL_8_4"),
        ("gcp", database(engine="mysql", version="8.0.38", **LOGIN), "MYSQL_8_0_39"),
        ("gcp", database(version="42"), "POSTGRES_42"),
    ],
)
def test_a_claim_for_a_version_that_is_not_on_offer_turns_ready(cloud, claim, sent):
    world = CheckedWorld(cloud)
    world.password()

    store = world.up(claim).in_cloud(claim["kind"].removesuffix("Claim").lower())

    assert (store.get("engineVersionActual") or store["databaseVersion"]) == sent


def test_twin_sent_as_written_it_is_no_version_of_valkey(monkeypatch):
    monkeypatch.setattr(elasticache, "cache_version", lambda _engine, lowest, _shown: lowest)

    assert first_sent("aws", cache(version="8"))["engineVersion"] not in oracles.cache_versions("valkey")


def _passed():
    claim = CheckedWorld("aws").up(cache(version="7.2"))
    change(claim, {"engineVersionActual": "8.0.1"})
    claim.part("cache")["status"]["atProvider"]["engineVersionActual"] = "8.0.1"
    return claim.reconcile()


def test_a_version_that_the_cache_has_passed_is_left_out_as_it_would_replace_the_cache():
    claim = _passed()

    assert "engineVersion" not in claim.asked("cache")
    assert (claim.settle().ready, claim.in_cloud("cache")["engineVersionActual"]) == (True, "8.0.1")


def test_twin_always_sent_it_asks_for_a_downgrade(monkeypatch):
    monkeypatch.setattr(offers, "unless_reached", lambda offered, *_: offered)

    assert _passed().asked("cache")["engineVersion"] == "7.2"


@pytest.mark.parametrize(
    ("cloud", "claim", "running"),
    [
        ("aws", database(version="16.2"), {"engineVersionActual": "16.4"}),
        ("aws", database(version="10"), {"engineVersionActual": "10.23"}),
        ("aws", cache(version="8.0.1"), {"engineVersionActual": "8.0.1"}),
        ("gcp", database(engine="mysql", version="5.6", **LOGIN), {"databaseVersion": "MYSQL_5_6"}),
        ("gcp", database(engine="mysql", version="8.0.29", **LOGIN), {"databaseVersion": "MYSQL_8_0_29"}),
        ("gcp", cache(version="3.2"), {"redisVersion": "REDIS_3_2"}),
    ],
)
def test_a_store_that_is_new_enough_is_not_upgraded_to_the_rounded_version(cloud, claim, running):
    world = CheckedWorld(cloud)
    world.password()

    handle = taken_over(imported(world, claim, running))

    assert handle.ready, handle.message
    assert handle.in_cloud(claim["kind"].removesuffix("Claim").lower()).items() >= running.items()


def _redis(version):
    claim = resumed("cache-import-resets.observe")
    change(claim, {"engine": "redis", "engineVersion": "7.1", "engineVersionActual": "7.1.0"})
    claim.settle().edit({names.CONFIRM_UPGRADE: version}, version=version, management="Full")
    return claim.settle()


def test_an_imported_redis_is_refused_a_version_that_only_valkey_has():
    claim = _redis("8.2")

    assert (claim.reason, claim.policies("cache")) == ("InvalidClaim", ("Observe",))
    assert "move the cache to Valkey first" in claim.message
    assert claim.edit(version="7").settle().ready


def test_twin_unchecked_it_is_sent_for_redis(monkeypatch):
    monkeypatch.setattr(elasticache, "check_engine_has", lambda *_: None)

    assert _redis("8.2").asked("cache")["engineVersion"] not in oracles.cache_versions("redis")
