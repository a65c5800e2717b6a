import asyncio
import base64
import zlib
from dataclasses import replace

import pytest
from crossplane.function.proto.v1 import run_function_pb2 as fnv1
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from function import fn
from function.server import wire
from function.server.cache import ResponseCache
from tests.limits.traffic import PASSWORD, damaged, life
from tests.world import World, bucket


class Server:
    def __init__(self):
        self.now = 0
        self.runner = fn.FunctionRunner(clock=lambda: self.now)

    def ask(self, request, now):
        self.now = now
        return asyncio.run(self.runner.RunFunction(request))

    def stored(self):
        entries = self.runner.cache._entries.values()
        return b"".join(repr(outcome).encode() + zlib.decompress(packed) for outcome, packed in entries)


def afresh(request, now):
    wire._parsed.cache_clear()
    return fn.run(request, now)


def _changed_responses(server):
    replays = ((request, now + later) for request, now in life() for later in (0, 100_000))
    return (request for request, now in replays if server.ask(request, now) != fn.run(request, now))


def _cache_everything(monkeypatch):
    compose = fn.compose
    monkeypatch.setattr(fn, "compose", lambda *args: replace(compose(*args), repeatable=True))


@pytest.mark.slow
def test_no_call_of_a_claims_life_is_answered_differently_later_and_no_secret_is_kept():
    server = Server()

    assert not any(_changed_responses(server))

    assert b"Every part is ready" in server.stored()
    for secret in (PASSWORD.encode(), base64.b64encode(PASSWORD.encode()), b"password\x12"):
        assert secret not in server.stored()


@pytest.mark.slow
def test_twin_caching_everything_freezes_the_grace_period_and_keeps_passwords(monkeypatch):
    _cache_everything(monkeypatch)
    server = Server()

    assert list(_changed_responses(server))
    assert base64.b64encode(PASSWORD.encode()) in server.stored()


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(damaged(), st.lists(st.tuples(st.booleans(), st.integers(0, 4 * 10**9)), min_size=3, max_size=4))
def test_no_cache_ever_changes_a_response(pair, sequence):
    server = Server()
    for which, now in sequence:
        answer = server.ask(pair[which], now)

        # As bytes, because a NaN among the junk is not equal to itself.
        expected = afresh(pair[which], now)
        assert answer.SerializeToString(deterministic=True) == expected.SerializeToString(deterministic=True)


@pytest.fixture
def settled():
    world = World()
    return world.call(world.up(bucket()).ref)[0]


def test_a_settled_claim_is_composed_once(settled, monkeypatch):
    server = Server()
    first = server.ask(settled, 0)
    monkeypatch.setattr(fn, "compose", None)

    assert server.ask(fnv1.RunFunctionRequest.FromString(settled.SerializeToString()), 60) == first


def test_what_other_steps_composed_is_never_kept(settled):
    server = Server()
    settled.desired.resources["theirs"].resource.update({"data": "their-secret"})

    server.ask(settled, 0)

    assert server.stored() == b""


def test_the_cache_stays_within_its_bound_and_keeps_what_is_in_use(settled):
    server = Server()
    cache = server.runner.cache = ResponseCache(max_bytes=10_000)
    busy = fnv1.RunFunctionRequest.FromString(settled.SerializeToString())

    for version in range(20):
        settled.meta.tag = str(version)
        server.ask(busy, 0)
        server.ask(settled, 0)
        assert 0 < cache.size <= 10_000

    assert cache.get(cache.key(busy))
    settled.meta.tag = "0"
    assert cache.get(cache.key(settled)) is None
