"""Waves and hooks: definitions before instances, storage before identities, claims before workloads."""

import pytest

from tests.check.trees import (
    APPLY_ORDER,
    DELETE_POLICY,
    GUARD,
    HOOK,
    WAVE,
    bucket,
    database,
    definition,
    deployment,
    environment,
    findings,
    fixes,
    found,
    identity,
    pod_spec,
    reads,
    thing,
    widget,
)

SECRET = "invoices-bucket"
USES_SECRET = {
    "env": {"container": {"env": [{"name": "B", "valueFrom": {"secretKeyRef": {"name": SECRET}}}]}},
    "envFrom": {"container": {"envFrom": [{"secretRef": {"name": SECRET}}]}},
    "init": {"initContainers": [{"envFrom": [{"secretRef": {"name": SECRET}}]}]},
    "volume": {"volumes": [{"secret": {"secretName": SECRET}}]},
    "projected": {"volumes": [{"projected": {"sources": [{"secret": {"name": SECRET}}]}}]},
}
POD = pod_spec(serviceAccountName="checkout")


@pytest.mark.parametrize(
    ("kind", "wave", "expected"),
    [
        ("XRD", -1, []),
        ("XRD", None, ["error definition-order widgets.example.org"]),
        ("XRD", 1, ["error definition-order widgets.example.org"]),
        ("CRD", -1, []),
        ("CRD", None, ["warning definition-order widgets.example.org"]),
        ("CRD", 1, ["error definition-order widgets.example.org"]),
    ],
)
def test_a_definition_comes_before_its_instances(kind, wave, expected):
    assert found(definition(kind, wave), widget()) == expected


def test_a_late_definition_is_reported_once_with_a_wave_before_its_first_instance():
    assert fixes(definition("XRD", 9), widget(3), widget(-4), widget(10)) == [f'{WAVE}: "-5"']


def test_the_claim_kind_of_an_older_xrd_counts_as_its_instance():
    xrd = definition("XRD", defines=("example.org", "XWidget"))
    xrd["spec"]["claimNames"] = {"kind": "Widget"}
    assert found(xrd, widget()) == ["error definition-order xwidgets.example.org"]


def test_a_kind_of_the_same_name_in_another_group_is_no_instance():
    assert found(definition("XRD", defines=("example.com", "Widget")), widget()) == []


@pytest.mark.parametrize("use", USES_SECRET)
def test_a_workload_comes_after_the_claim_whose_secret_it_uses(use):
    assert found(bucket(), deployment(**USES_SECRET[use])) == ["error workload-order web"]
    assert found(bucket(), deployment(1, **USES_SECRET[use])) == []


@pytest.mark.parametrize(
    ("api_version", "kind", "spec"),
    [
        ("v1", "Pod", POD),
        ("apps/v1", "StatefulSet", {"template": {"spec": POD}}),
        ("argoproj.io/v1alpha1", "Rollout", {"template": {"spec": POD}}),
        ("batch/v1", "CronJob", {"jobTemplate": {"spec": {"template": {"spec": POD}}}}),
    ],
)
def test_every_kind_of_workload_comes_after_its_identity(api_version, kind, spec):
    assert found(identity(), thing(api_version, kind, "web", spec=spec)) == ["error workload-order web"]


def test_a_claim_is_found_by_the_names_it_gives_not_by_its_own():
    claims = bucket(bindingName="files"), identity(serviceAccount={"name": "runner"})
    assert found(*claims, deployment(serviceAccountName="checkout", **USES_SECRET["env"])) == []
    assert found(*claims, deployment(serviceAccountName="runner")) == ["error workload-order web"]
    assert found(*claims, deployment(volumes=[{"secret": {"secretName": "files"}}])) == [
        "error workload-order web"
    ]


def test_a_workload_that_needs_two_claims_is_sent_past_the_later_one():
    workload = deployment(serviceAccountName="checkout", **USES_SECRET["env"])
    assert fixes(bucket("invoices", 1), identity("checkout", 5), workload) == [f'{WAVE}: "6"']


def test_a_claim_in_another_namespace_is_not_the_workloads():
    assert found(identity(namespace="blog"), deployment(serviceAccountName="checkout")) == []


@pytest.mark.parametrize(("claims", "workloads"), [("", ""), ("shop", ""), ("", "shop")])
def test_a_namespace_left_to_the_release_still_matches(claims, workloads):
    documents = identity(namespace=claims), deployment(namespace=workloads, serviceAccountName="checkout")
    assert found(*documents) == ["error workload-order web"]


def test_waves_compare_as_numbers():
    assert found(identity("checkout", 9), deployment(10, serviceAccountName="checkout")) == []


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({HOOK: "PreSync", WAVE: "99"}, ["error deadlock web"]),
        ({HOOK: "PostSync, PreSync"}, ["error deadlock web"]),
        ({"helm.sh/hook": "pre-install,pre-upgrade"}, ["error deadlock web"]),
        ({WAVE: "-1"}, ["error deadlock web"]),
        ({HOOK: "Sync"}, ["error workload-order web"]),
        ({HOOK: "Sync", WAVE: "1"}, []),
        ({HOOK: "Sync", "helm.sh/hook": "pre-install", "helm.sh/hook-weight": "1"}, []),
        ({HOOK: "PostSync", WAVE: "-9"}, []),
        ({"helm.sh/hook": "post-install"}, []),
        ({"helm.sh/hook": "test"}, []),
        ({HOOK: "Skip"}, []),
        ({HOOK: "SyncFail"}, []),
    ],
)
def test_a_hook_that_runs_before_the_claim_it_needs_is_a_deadlock(annotations, expected):
    assert found(identity(), deployment(None, annotations, serviceAccountName="checkout")) == expected


def test_a_deadlocked_hook_is_told_to_run_in_the_sync_after_the_claim():
    hook = deployment(None, {"helm.sh/hook": "pre-install"}, serviceAccountName="checkout")
    assert fixes(identity("checkout", 2), hook) == [f'{HOOK}: "Sync"', f'{WAVE}: "3"']


@pytest.mark.parametrize(("wave", "expected"), [(0, ["error deadlock checkout"]), (1, []), (2, [])])
def test_an_identity_is_never_earlier_than_its_storage(wave, expected):
    assert found(bucket("invoices", 1), identity("checkout", wave, access=reads())) == expected


@pytest.mark.parametrize(("wave", "expected"), [(0, []), (1, ["error deadlock orders"])])
def test_a_claim_is_never_earlier_than_its_password(wave, expected):
    claim = database(passwordSecretRef={"name": "login", "key": "password"})
    assert found(claim, thing("v1", "Secret", "login", wave)) == expected


@pytest.mark.parametrize(("wave", "expected"), [(-1, []), (1, ["error deadlock invoices"])])
def test_a_claim_is_never_earlier_than_its_environment(wave, expected):
    assert found(environment(wave=wave), bucket()) == expected


@pytest.mark.parametrize("key", [APPLY_ORDER, "shop-operator.example.org/apply-order"])
def test_apply_order_is_a_wave_whatever_the_operator_is_called(key):
    claim = identity(annotations={key: "2", DELETE_POLICY: "orphan"})
    assert fixes(claim, deployment(None, {key: "2"}, serviceAccountName="checkout")) == [f'{key}: "3"']
    assert found(claim, deployment(None, {key: "3"}, serviceAccountName="checkout")) == []


def test_one_engines_waves_mean_nothing_to_another():
    claim = identity(annotations={**GUARD, APPLY_ORDER: "1"})
    workload = deployment(None, {APPLY_ORDER: "2"}, serviceAccountName="checkout")
    assert found(claim, workload, options=["--engine", "argocd"]) == ["error workload-order web"]


@pytest.mark.parametrize("wave", ["late", "1.5", " 1", ""])
def test_a_wave_that_is_no_number_counts_as_zero(wave):
    workload = deployment(None, {WAVE: wave}, serviceAccountName="checkout")
    assert sorted(found(identity(), workload)) == ["error workload-order web", "warning wave-invalid web"]


def test_an_unquoted_wave_is_shown_with_its_quotes():
    (finding,) = findings(deployment(None, {WAVE: 3}))
    assert (finding["rule"], finding["fix"]["lines"]) == ("wave-invalid", [f'{WAVE}: "3"'])
