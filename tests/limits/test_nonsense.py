"""Arbitrary Structs, sent to the real server over a socket."""

import json
import re

import grpc
import pytest
from crossplane.function.proto.v1 import run_function_pb2 as fnv1
from crossplane.function.proto.v1 import run_function_pb2_grpc as grpcv1
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks import servers
from function.claims import compose
from function.cli.simulation import pipeline
from function.fn import run
from function.objects.paths import dig, mappings
from function.server import wire
from tests.limits.traffic import JUNK, damaged, life

pytestmark = pytest.mark.slow

seeded = settings(max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def ask():
    with (
        servers.running(servers.holdfast()) as server,
        grpc.insecure_channel(server.address, servers.OPTIONS) as channel,
    ):
        stub = grpcv1.FunctionRunnerServiceStub(channel)
        yield lambda request: stub.RunFunction(request, timeout=60)


def _dropped(original, request, response):
    """Return the live parts that the damage would make Crossplane delete."""
    if pipeline.fatal(response) is not None:
        return set()
    return (set(request.observed.resources) & set(run(original, 0).desired.resources)) - set(
        response.desired.resources
    )


def _still_a_request_to_drop(key, original, request):
    """Junk can be a valid edit, such as an empty `access`, or make a part look like somebody else's."""
    before, after = (wire.plain(each.observed.composite.resource) for each in (original, request))
    edited = before["spec"] != after.get("spec") or original.required_resources != request.required_resources
    # A key without a slash is the claim's role, its store, or one of the store's settings.
    optional = "/" in key
    renamed = (
        not isinstance(after.get("metadata"), dict)
        or after["metadata"].get("name") != before["metadata"]["name"]
    )
    touched = original.observed.resources[key] != request.observed.resources[key]
    disowned = key.startswith("binding/") and _owners(original) != _owners(request)
    # A Usage goes with its grant.
    unused = "/usage/" in key or key.startswith("order/")
    unused = unused and original.observed.resources != request.observed.resources
    # Either its label or the inventory says that a part is the claim's.
    unknown = (renamed or touched) and _entry(key, before) != _entry(key, after)
    return unknown or (optional and (edited or renamed or touched or disowned or unused))


def _entry(key, claim):
    return [each for each in mappings(dig(claim, "status.inventory")) if each.get("key") == key]


def _owners(request):
    """Return the owner ids and project numbers that the parts ask for and show."""
    parts = {key: wire.plain(each.resource) for key, each in request.observed.resources.items()}
    return re.findall(r'"(?:holdfast-owner-id|projectNumber)": [^,}]*', json.dumps(parts, sort_keys=True))


@seeded
@given(damaged())
def test_a_damaged_request_is_answered_and_drops_no_live_part(ask, pair):
    original, request = pair

    response = ask(request)

    assert {condition.type for condition in response.conditions} == {"Reconciling", "Stalled"}
    dropped = _dropped(original, request, response)
    assert [key for key in dropped if not _still_a_request_to_drop(key, original, request)] == []


@settings(seeded, max_examples=40)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(["apiVersion", "kind", "metadata", "spec", "status"]), JUNK),
        min_size=3,
        max_size=3,
    )
)
def test_a_request_of_nothing_but_junk_is_refused(ask, bodies):
    request = fnv1.RunFunctionRequest()
    for struct, body in zip(
        (request.observed.composite.resource, request.observed.resources["x"].resource, request.input),
        bodies,
        strict=True,
    ):
        struct.update(body)

    assert pipeline.fatal(ask(request))


def test_twin_a_hold_that_kept_nothing_would_be_caught(monkeypatch):
    original = next(
        request for request, _ in life() if "binding/invoices-bucket" in request.observed.resources
    )
    request = fnv1.RunFunctionRequest()
    request.CopyFrom(original)
    request.observed.composite.resource["spec"]["owner"] = None
    hold = compose.hold
    monkeypatch.setattr(compose, "hold", lambda error, claim, _, *rest: hold(error, claim, [], *rest))

    assert "bucket" in _dropped(original, request, run(request, 0))
    assert not _still_a_request_to_drop("bucket", original, request)
