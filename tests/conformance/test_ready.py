"""Ready means usable: one thing wrong with any one part makes the claim unready at its next reconcile."""

import copy

import pytest
from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function.api import names
from function.cli.simulation.cluster import ref_of
from function.kinds.registry import REGISTRY
from tests.conformance.subjects import STORES, broken, every_kind, every_store, managed, newest_store, stores
from tests.conformance.test_access import granted
from tests.facts import facts_of
from tests.rules.steps import without_rule
from tests.world import identity
from tests.world.cloud import kind_of, put


def is_ready_with(claim, key, part):
    """Return what the function says if this object, or none, stands in the place of one of the parts."""
    objects, real = claim.world.objects, claim.part(key)
    del objects[ref_of(real)]
    if part:
        objects[ref_of(real)] = part
    desired = claim.response().desired
    objects[ref_of(real)] = real
    return desired.composite.ready != fnv1.READY_FALSE and all(
        each.ready == fnv1.READY_TRUE for each in desired.resources.values()
    )


def with_condition(part, type_, **changes):
    part = copy.deepcopy(part)
    next(each for each in part["status"]["conditions"] if each["type"] == type_).update(changes)
    return part


def annotated(part, annotations):
    return put(part, "metadata.annotations", part["metadata"]["annotations"] | annotations)


# Each fault of a managed resource, and the readiness rules of which one must notice it.
FAULTS = {
    "being deleted": (
        lambda p: put(p, "metadata.deletionTimestamp", "2027-01-15T08:00:00Z"),
        ["_staying", "_applied"],
    ),
    "paused": (lambda p: annotated(p, {names.PAUSED: "true"}), ["_running"]),
    "not ready": (lambda p: with_condition(p, "Ready", status="False"), ["_available"]),
    "failing": (
        lambda p: with_condition(p, "Synced", status="False", message="update failed: throttled"),
        ["_without_error", "_available"],
    ),
    "edited since the provider looked": (lambda p: put(p, "metadata.generation", 99), ["_current"]),
    "of an earlier spec": (lambda p: annotated(p, {names.DIGEST: "earlier"}), ["_applied"]),
}


def notices(claim, fault):
    """Give every part the fault at once. Crossplane calls the claim Ready only if each of them is."""
    parts = managed(claim)
    faulty = {ref_of(part): FAULTS[fault][0](part) for part in parts.values()}
    claim.world.objects |= faulty
    sent = claim.response().desired.resources
    claim.world.objects |= {ref_of(part): part for part in parts.values()}

    assert [key for key in parts if sent[key].ready == fnv1.READY_TRUE] == [], "each is noticed"


@every_kind
def test_a_claim_is_unready_without_any_one_of_its_parts(subject):
    claim = subject.settled()

    for key, part in claim.parts.items():
        assert (is_ready_with(claim, key, None), is_ready_with(claim, key, part)) == (False, True), key


@every_kind
def test_a_claim_is_unready_while_any_one_part_is_failing(subject):
    claim = subject.settled()

    for key, part in managed(claim).items():
        assert not is_ready_with(claim, key, FAULTS["failing"][0](part)), key


@every_kind
@pytest.mark.parametrize("fault", FAULTS)
def test_no_part_is_ready_while_it_is(subject, fault):
    notices(subject.settled(), fault)


@newest_store
def test_twin_without_its_rule_each_fault_leaves_the_claim_ready(subject, monkeypatch):
    claim = subject.settled()

    for fault, (_, rules) in FAULTS.items():
        with monkeypatch.context() as patch, broken("is noticed"):
            for rule in rules:
                without_rule(patch, rule)
            notices(claim, fault)


# The faults that an object with no provider can have, by its kind.
OTHERS = [
    *(
        (kind, fault)
        for kind in ("Secret", "ServiceAccount")
        for fault in ("being deleted", "of an earlier spec")
    ),
    *(("Usage", fault) for fault in ("being deleted", "paused", "not ready", "of an earlier spec")),
]


@pytest.mark.parametrize(("kind", "fault"), OTHERS)
def test_a_claim_is_unready_while_its_secret_service_account_or_usage_is(kind, fault):
    subject = STORES[0]
    store, user = granted(subject, subject.model.access_levels[0])
    claim = store if kind == "Secret" else user
    key, part = next(
        (key, part) for key, part in claim.parts.items() if part["kind"] == kind and key not in managed(claim)
    )

    assert (is_ready_with(claim, key, FAULTS[fault][0](part)), is_ready_with(claim, key, part)) == (
        False,
        True,
    )


def test_a_failed_verification_that_is_being_deleted_no_longer_stalls_its_identity(world):
    world.configure(verify={"image": "example.org/verify:1", "command": ["verify"]})
    world.jobs_succeed = False
    claim = world.add(identity()).settle()
    assert claim.state == ("Stalled", "VerificationFailed")

    (job,) = (part for part in claim.parts.values() if part["kind"] == "Job")
    job["metadata"]["deletionTimestamp"] = "2027-01-15T08:00:00Z"

    assert claim.reconcile().state == ("Retrying", "StuckDeleting")


def leaves(fields, prefix=""):
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def other_than(value):
    if isinstance(value, bool):
        return not value
    return {int: 0 if value else 1, list: [], dict: {"other": 1}}.get(type(value), "other")


def differences(part):
    """Yield each field that the provider would correct, and the part while the cloud has another value."""
    facts, asked = kind_of(part), part["spec"]["forProvider"]
    # The provider refuses to correct some, which is a failure. Others it cannot read from the cloud.
    skipped = [*facts.place, *facts.immutable, facts.name_field, *facts.unrecorded, *(facts.tags or ())[:2]]
    skipped += [path for path, protection in facts.protections.items() if not protection.in_cloud]
    skipped += [facts.parent.field] if facts.parent else []
    for path, value in leaves(asked):
        if not any(f"{path}.".startswith(f"{each}.") for each in skipped):
            shown = "engineVersionActual" if path == "engineVersion" else path
            yield path, put(part, f"status.atProvider.{shown}", other_than(value))
    if facts.tags:
        yield "tags", put(part, f"status.atProvider.{facts.tags.shown}.{names.TAG_OWNER}", "other")


# The provider corrects these, and the claim stays Ready meanwhile.
NOT_COMPARED = {
    # No client can tell.
    ("ReplicationGroup", "description"),
    ("Role", "forceDetachPolicies"),
    ("User", "engine"),
    ("UserGroup", "engine"),
    # A client can. But no capture shows how ElastiCache spells it back, and a mismatch would never end.
    ("User", "accessString"),
}


def is_as_asked(claim):
    ignored = [
        f"{key}: {path}"
        for key, part in managed(claim).items()
        for path, differing in differences(part)
        if (part["kind"], path) not in NOT_COMPARED and is_ready_with(claim, key, differing)
    ]
    assert ignored == [], "compared with the cloud"


@every_kind
def test_a_claim_is_unready_while_the_cloud_has_another_value_in_any_one_field(subject):
    is_as_asked(subject.settled())


@newest_store
def test_twin_without_the_comparison_the_providers_word_is_taken(subject, monkeypatch):
    claim = subject.settled()
    without_rule(monkeypatch, "_as_asked")
    key, part = next(iter(managed(claim).items()))

    assert is_ready_with(claim, key, [*differences(part)][-1][1])


@every_store
def test_a_protection_that_the_cloud_does_not_have_is_not_waited_for(subject):
    claim = subject.settled()

    for key, part in stores(claim).items():
        for path, protection in kind_of(part).protections.items():
            lifted = put(part, f"status.atProvider.{path}", not protection.on)
            assert is_ready_with(claim, key, lifted) != protection.in_cloud, path


def follows_the_state(claim):
    for key, part in stores(claim).items():
        if not (states := kind_of(part).states):
            continue
        phases = {"Ready": states.serving, "Updating": states.passing, "Retrying": (*states.broken, "new")}
        for phase, state in ((phase, state) for phase, listed in phases.items() for state in listed):
            claim.world.objects[ref_of(part)] = put(part, f"status.atProvider.{states.path}", state)
            status = claim.response().desired.composite.resource["status"]
            assert status["phase"] == phase, f"{key} is {state}"
        claim.world.objects[ref_of(part)] = part


# Only some types show a state.
STATEFUL = [
    subject
    for subject in STORES
    if any(
        facts_of(each.api_version, each.kind).states
        for each in REGISTRY.kinds[subject.kind].clouds[subject.cloud].resource_types
    )
]


@pytest.mark.parametrize("subject", STATEFUL, ids=str)
def test_a_store_is_ready_while_it_serves_waited_for_while_it_changes_and_else_failing(subject):
    follows_the_state(subject.settled())


@pytest.mark.parametrize("subject", STATEFUL, ids=str)
def test_twin_the_provider_calls_a_stopped_store_ready(subject, monkeypatch):
    claim = subject.settled()
    without_rule(monkeypatch, "_serving")

    with broken(" is "):
        follows_the_state(claim)
