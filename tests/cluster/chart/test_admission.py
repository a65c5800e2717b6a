"""Every policy in every mode, on a real API server. Disabled is the twin of each refusal: it then passes."""

import re
import uuid

import pytest

from function.api.names import API_VERSION
from function.kinds.registry import CLAIM_KINDS
from tests.cluster.chart import bare, samples
from tests.cluster.chart.bare import OUTCOME, claim
from tests.cluster.chart.samples import KEEP, WIDE_OPEN, armed_by, managed
from tests.cluster.chart.verdicts import ask, creating, deleting, patching, settled
from tests.cluster.harness.objects import ref
from tests.shared import ROOT

FINALIZER = "finalizer.managedresource.crossplane.io"
DELETABLE = {"managementPolicies": [*KEEP, "Delete"]}
WOULD_DESTROY = {"onDelete": "Delete"}

# One offender for each policy on managed resources, and a change to its spec that does not mend it.
OFFENDERS = {
    "permissions-boundary": ("iam.aws/Role", {"permissionsBoundary": None}, {"description": "edited"}),
    "additive-grants": ("storage.gcp/BucketIAMMember", {"member": "allUsers"}, {"bucket": "edited"}),
    "ownership-tags": ("storage.gcp/Bucket", {"labels": None}, {"storageClass": "COLDLINE"}),
    "data-retention": ("s3.aws/Bucket", {"spec": DELETABLE}, {"forceDestroy": True}),
}


def offender(policy, name):
    kind, changes, _ = OFFENDERS[policy]
    return managed(kind, name=name, metadata={"finalizers": [FINALIZER]}, **changes)


def edit_of(policy):
    return {"spec": {"forProvider": OFFENDERS[policy][2]}}


@pytest.fixture(scope="module")
def kube(bare_cluster):
    """The API server, with offenders from before there were policies: `old`, and `going`, being deleted."""
    kube = bare_cluster.kube
    bare.set_modes(kube, "Disabled")
    for policy in OFFENDERS:
        kube.create(offender(policy, "old"))
        kube.delete(kube.create(offender(policy, "going")))
    return kube


@pytest.fixture(scope="module", params=["Disabled", "Audit", "Enforce"])
def mode(request, kube):
    bare.set_modes(kube, request.param)
    return request.param


def assert_objects(verdict, mode, policy, says=""):
    assert verdict.action == OUTCOME[mode], verdict
    if mode != "Disabled":
        assert verdict.policies == {policy}
        assert says in verdict.message


def assert_passes(verdict):
    assert verdict.action == "admitted", verdict


@pytest.fixture(scope="module")
def tenant(bare_cluster, kube):
    """Someone who may write buckets and nothing else, as a provider may."""
    rules = [{"apiGroups": ["s3.aws.m.upbound.io"], "resources": ["buckets"], "verbs": ["*"]}]
    return bare.account_with(bare_cluster, "shop", "tenant", rules)


@pytest.mark.parametrize("case", [case for case in samples.CASES if case.policy], ids=lambda case: case.name)
def test_an_offender_is_refused_warned_of_or_admitted_as_its_policy_mode_says(kube, mode, case):
    assert_objects(creating(kube, case.obj), mode, case.policy, case.says)


@pytest.mark.parametrize("case", [c for c in samples.CASES if not c.policy], ids=lambda case: case.name)
def test_a_resource_that_keeps_the_rules_passes_without_a_warning(kube, mode, case):
    assert_passes(creating(kube, case.obj))


@pytest.mark.parametrize("cluster", [False, True], ids=["namespaced", "cluster-scoped"])
@pytest.mark.parametrize(
    ("policy", "kind", "spec"),
    [
        ("permissions-boundary", "iam.aws/Role", {"forProvider": {"permissionsBoundary": None}}),
        ("permissions-boundary", "iam.aws/Role", {"initProvider": {"permissionsBoundary": WIDE_OPEN}}),
        ("additive-grants", "storage.gcp/BucketIAMMember", {"forProvider": {"member": "allUsers"}}),
        ("ownership-tags", "s3.aws/Bucket", {"forProvider": {"tags": None}}),
        ("data-retention", "s3.aws/Bucket", {"managementPolicies": None}),
    ],
)
def test_what_cannot_be_created_cannot_be_reached_by_an_update(kube, mode, policy, kind, spec, cluster):
    good = kube.apply(managed(kind, name="good", cluster=cluster))

    assert_objects(patching(kube, good, {"spec": spec}), mode, policy)


def test_an_observed_offender_cannot_be_taken_over(kube, mode):
    role = kube.apply(managed("iam.aws/Role", name="seen", permissionsBoundary=None, spec=samples.OBSERVE))

    verdict = patching(kube, role, {"spec": {"managementPolicies": KEEP}})

    assert_objects(verdict, mode, "permissions-boundary")


@pytest.mark.parametrize("policy", OFFENDERS)
def test_an_old_offender_cannot_be_edited_but_its_controller_can_still_mark_and_delete_it(kube, mode, policy):
    old = offender(policy, "old")

    assert_objects(patching(kube, old, edit_of(policy)), mode, policy)
    assert_passes(patching(kube, old, {"metadata": {"annotations": {"crossplane.io/external-name": "x"}}}))
    assert_passes(patching(kube, old, {"metadata": {"finalizers": None}}))
    assert_passes(deleting(kube, old))


@pytest.mark.parametrize("policy", OFFENDERS)
def test_a_finalizer_can_always_be_removed_even_with_late_initialised_fields(kube, mode, policy):
    removal = {"metadata": {"finalizers": None}}

    assert_passes(patching(kube, offender(policy, "going"), removal))
    assert_passes(patching(kube, offender(policy, "going"), removal | edit_of(policy)))


@pytest.mark.parametrize("policy", OFFENDERS)
def test_dropping_a_finalizer_from_a_live_object_excuses_no_edit(kube, mode, policy):
    changes = {"metadata": {"finalizers": None}} | edit_of(policy)

    assert_objects(patching(kube, offender(policy, "old"), changes), mode, policy)


def test_a_store_cannot_gain_delete_on_its_way_out(kube, mode):
    finalizers = {"finalizers": [FINALIZER, "example.com/decoy"]}
    bucket = kube.apply(managed("s3.aws/Bucket", name=f"leaving-{mode.lower()}", metadata=finalizers))
    kube.delete(bucket)

    verdict = patching(kube, bucket, {"metadata": {"finalizers": [FINALIZER]}, "spec": DELETABLE})

    assert_objects(verdict, mode, "data-retention")


def test_the_marks_of_arming_count_only_from_someone_who_speaks_for_the_claim(kube, tenant, mode):
    forged = managed("s3.aws/Bucket", spec=DELETABLE, metadata=armed_by("invoices"))
    marked = kube.apply(managed("s3.aws/Bucket", name="marked", metadata=armed_by("invoices")))

    assert_objects(creating(tenant, forged), mode, "data-retention")
    assert_objects(patching(tenant, marked, {"spec": DELETABLE}), mode, "data-retention")


def test_the_provider_can_still_write_to_a_part_that_its_claim_armed(kube, tenant, mode):
    armed = kube.apply(managed("s3.aws/Bucket", name="armed", spec=DELETABLE, metadata=armed_by("invoices")))

    assert_passes(patching(tenant, armed, {"spec": {"forProvider": {"tags": {"crossplane-name": "armed"}}}}))


def storage(kube, name, kind="BucketClaim", namespace="lab", **changes):
    """Store a claim that is armed, but for these changes."""
    armed = {"deletionPolicy": "Delete", "confirm": f"{namespace}/{name}", "status": WOULD_DESTROY}
    return claim(kube, kind, namespace, name, **armed | changes)


PREVIEW = {"environment": "previews", "confirm": None, "status": WOULD_DESTROY | {"ephemeral": True}}


@pytest.mark.parametrize(
    ("name", "changes", "policy"),
    [
        ("scratch-retained", {"deletionPolicy": "Retain"}, "disarming"),
        ("scratch-unconfirmed", {"confirm": None}, "disarming"),
        ("scratch-copied", {"confirm": "lab/scratch-other"}, "disarming"),
        ("scratch-cache", {"kind": "CacheClaim", "confirm": None}, "disarming"),
        ("scratch-database", {"kind": "DatabaseClaim", "confirm": None}, "disarming"),
        ("scratch-queue", {"kind": "QueueClaim", "confirm": None}, "disarming"),
        ("scratch-observed", {"management": "Observe"}, "disarming"),
        ("scratch-imported", {"importName": "legacy"}, "disarming"),
        ("preview-retained", PREVIEW | {"deletionPolicy": "Retain"}, "disarming"),
        ("no-longer-allowed", {}, "disarming-environment"),
        ("v1x2", {}, "disarming-environment"),
        (
            "old",
            {"environment": "previews", "importName": "old", "management": "Full"},
            "disarming-environment",
        ),
        ("scratch-standby", {"environment": "standby"}, "disarming-environment"),
    ],
)
def test_a_disarmed_claim_cannot_be_deleted_while_its_parts_would_still_go(kube, mode, name, changes, policy):
    assert_objects(
        deleting(kube, storage(kube, name, **changes)), mode, policy, f"lab/{name} is no longer armed"
    )


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("scratch-armed", {}),
        ("scratch-taken-over", {"importName": "legacy", "management": "Full"}),
        ("v1.2", {}),
        ("preview", PREVIEW),
        ("caught-up", {"deletionPolicy": "Retain", "status": {"onDelete": "Retain"}}),
        ("never-reconciled", {"deletionPolicy": "Retain", "status": None}),
    ],
)
def test_a_claim_whose_status_agrees_with_its_spec_can_be_deleted(kube, mode, name, changes):
    assert_passes(deleting(kube, storage(kube, name, **changes)))


def test_an_identity_can_be_deleted_although_its_status_says_delete(kube, mode):
    assert_passes(deleting(kube, claim(kube, "IdentityClaim", "lab", "checkout", status=WOULD_DESTROY)))


def test_deleting_all_claims_at_once_does_not_slip_a_disarmed_one_through(kube, mode):
    storage(kube, "invoices", namespace="bulk", environment="gone", deletionPolicy="Retain")

    verdict = deleting(kube, ref(API_VERSION, "BucketClaim", namespace="bulk"))

    assert_objects(verdict, mode, "disarming", "bulk/invoices")


@pytest.mark.parametrize("kind", CLAIM_KINDS)
def test_a_namespace_that_holds_a_claim_cannot_be_deleted_and_the_claim_is_named(kube, mode, kind):
    namespace = f"holds-{kind.lower()}"
    claim(kube, kind, namespace, "a-preview", status={"ephemeral": True})
    claim(kube, kind, namespace, "precious")

    verdict = settled(lambda: deleting(kube, ref("v1", "Namespace", namespace)), OUTCOME[mode])

    assert_objects(verdict, mode, f"namespaces-{kind.lower()}s", f"{namespace} still holds {kind} precious")


def test_a_namespace_with_no_claims_or_only_previews_can_be_deleted(kube, mode):
    claim(kube, "BucketClaim", "pr-17", "uploads", status={"ephemeral": True})

    for name in ("empty", "pr-17"):
        namespace = kube.apply(ref("v1", "Namespace", name))
        assert_passes(settled(lambda: deleting(kube, namespace), "admitted"))  # noqa: B023


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_a_terminating_namespace_keeps_its_usages_for_the_garbage_collector(kube, mode, cloud):
    usage = bare.being_torn_down(kube)[f"{cloud} usage"]
    every_one = ref(usage["apiVersion"], usage["kind"], namespace=usage["metadata"]["namespace"])
    as_the_collector = {"dryRun": ["All"], "preconditions": {"uid": usage["metadata"]["uid"]}}

    assert_objects(deleting(kube, usage), mode, "teardown-usages", "removed by itself")
    assert_objects(deleting(kube, every_one), mode, "teardown-usages")
    assert_passes(ask(kube, "DELETE", kube.path(usage), as_the_collector))


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_a_terminating_namespace_has_its_parts_deleted_in_the_background_only(kube, mode, cloud):
    part = bare.being_torn_down(kube)[f"{cloud} part"]

    assert_objects(deleting(kube, part, propagationPolicy="Foreground"), mode, "teardown-foreground")
    assert_passes(deleting(kube, part, propagationPolicy="Background"))


def test_teardown_spares_a_usage_without_an_owner_and_all_in_a_namespace_that_stays(kube, mode):
    staying = bare.with_usages(kube, "staying")

    assert_passes(deleting(kube, bare.being_torn_down(kube)["stray"]))
    assert_passes(deleting(kube, staying["aws usage"]))
    assert_passes(deleting(kube, staying["aws part"], propagationPolicy="Foreground"))


@pytest.mark.parametrize("kind", CLAIM_KINDS)
def test_even_a_previews_namespace_waits_for_a_foreground_deletion_but_for_no_other(kube, mode, kind):
    waiting = bare.namespace_with_leaving_preview(kube, kind, "Foreground")
    free = bare.namespace_with_leaving_preview(kube, kind, "Background")

    assert_objects(deleting(kube, waiting), mode, f"teardown-{kind.lower()}s", f"{kind} leaving")
    assert_passes(settled(lambda: deleting(kube, free), "admitted"))


@pytest.mark.parametrize(
    ("options", "finalizers", "orphans"),
    [
        ({"propagationPolicy": "Orphan"}, [], True),
        ({"orphanDependents": "true"}, [], True),
        ({}, ["orphan"], True),
        ({}, [], False),
        ({"propagationPolicy": "Foreground"}, [], False),
        ({"propagationPolicy": "Background"}, ["orphan"], False),
        ({"orphanDependents": "false"}, ["orphan"], False),
    ],
    ids=str,
)
def test_an_identity_is_refused_exactly_the_deletions_that_would_orphan_it(
    kube, mode, options, finalizers, orphans
):
    identity = bare.manifest("IdentityClaim", "orphans", f"orphan-{uuid.uuid4().hex[:8]}")
    identity["metadata"]["finalizers"] = [*finalizers, "holdfast.test/slow"]
    kube.apply_all([ref("v1", "Namespace", "orphans"), identity])

    verdict = deleting(kube, identity, **options)

    if orphans:
        assert_objects(verdict, mode, "orphaning", "--cascade=background")
    else:
        assert_passes(verdict)
    if mode == "Disabled":  # The API server itself says which of them orphan.
        left = kube.send("DELETE", kube.path(identity), **options).json()["metadata"]["finalizers"]
        assert ("orphan" in left) == orphans


def test_orphaning_is_refused_for_all_identities_at_once_and_for_one_on_its_way_out(kube, mode):
    claim(kube, "IdentityClaim", "all-at-once", "checkout")
    namespace = bare.namespace_with_leaving_preview(kube, "IdentityClaim", "Background")["metadata"]["name"]
    orphaning = ("delete", "identityclaim/leaving", "-n", namespace, "--cascade=orphan", "--dry-run=server")

    every_one = ref(API_VERSION, "IdentityClaim", namespace="all-at-once")
    assert_objects(deleting(kube, every_one, propagationPolicy="Orphan"), mode, "orphaning")
    assert ("holdfast-orphaning" in kube.run("kubectl", *orphaning, check=False).stderr) == (
        mode != "Disabled"
    )


def test_the_documented_dry_run_names_the_offenders_that_nobody_edits(kube, mode):
    [command] = re.findall(
        r"^kubectl (annotate .*recheck.*)$", (ROOT / "docs/platform/admission.md").read_text(), re.M
    )

    report = kube.run("kubectl", *command.split(), check=False).stderr

    named = set(re.findall(r"(\w+) shop/old\b", report))
    assert named == (set() if mode == "Disabled" else {"Role", "BucketIAMMember", "Bucket"})
    assert "shop/good" not in report
    assert "annotations" not in kube.get(offender("permissions-boundary", "old"))["metadata"]


def test_the_documented_metric_counts_what_audit_lets_through(kube, mode):
    [metric] = set(re.findall(r"apiserver_validating_\w+", (ROOT / "docs/platform/admission.md").read_text()))
    series = rf'^{metric}{{enforcement_action="audit",.*policy="holdfast-permissions-boundary".*}} (\d+)$'

    def count():
        return sum(map(int, re.findall(series, kube.send("GET", "/metrics").data.decode(), re.M)))

    before = count()
    creating(kube, managed("iam.aws/AccessKey"))

    assert count() - before == (mode != "Disabled")
