"""What must outlive its removal from Git, and what must not."""

import re

import pytest
import yaml
from click.testing import CliRunner

from function.cli.commands.check import command
from tests.check.releases import KEEP, released
from tests.check.trees import (
    APPLY_ORDER,
    CONFIRM,
    DELETE_POLICY,
    FLUX_PRUNE,
    GUARD,
    OPTIONS,
    application,
    bucket,
    definition,
    environment,
    findings,
    fixes,
    flux,
    found,
    identity,
    thing,
    widget,
    write,
)

BUCKETS = ("holdfast.fn.crossplane.io", "BucketClaim")
SKIP = "SkipDryRunOnMissingResource=true"


def ways(results):
    """Return each finding's severity, and what it says would delete the claim."""
    return [(each["severity"], re.search("guard: (.*) would", each["message"])[1]) for each in results]


@pytest.mark.parametrize(("kind", "severity"), [("XRD", "error"), ("CRD", "warning")])
@pytest.mark.parametrize("options", ["", "Prune=false", "Delete=false", "prune=false,delete=false"])
def test_a_definition_needs_both_halves_of_the_guard(kind, severity, options):
    spared = kind == "CRD" and options == "Prune=false"  # Deleting an application leaves plain CRDs.
    expected = [] if spared else [f"{severity} definition-guard widgets.example.org"]
    assert found(definition(kind, annotations={OPTIONS: options})) == expected


@pytest.mark.parametrize(
    ("engine", "annotations"),
    [
        ("argocd", GUARD),
        ("argocd", {OPTIONS: "Delete=confirm , Prune=confirm"}),
        ("argocd", {OPTIONS: "Prune=false", "helm.sh/resource-policy": "keep"}),
        ("flux", {FLUX_PRUNE: "disabled"}),
        ("flux", {"kustomize.toolkit.fluxcd.io/reconcile": "disabled"}),
        ("component-operator", {DELETE_POLICY: "orphan"}),
    ],
)
def test_each_engine_honours_its_own_guard_and_no_other(engine, annotations):
    for syncing in ("argocd", "flux", "component-operator"):
        expected = [] if syncing == engine else ["error claim-guard invoices"]
        assert found(bucket(annotations=annotations), options=["--engine", syncing]) == expected
    assert found(bucket(annotations=annotations)) == [], "the engine can be told from the guard"


@pytest.mark.parametrize(
    ("annotations", "line"),
    [
        ({}, f'{OPTIONS}: "Prune=false,Delete=false"'),
        ({OPTIONS: "Replace=false,Prune=true"}, f'{OPTIONS}: "Replace=false,Prune=false,Delete=false"'),
        ({OPTIONS: "Delete=confirm"}, f'{OPTIONS}: "Delete=confirm,Prune=false"'),
        ({FLUX_PRUNE: "enabled"}, f'{FLUX_PRUNE}: "disabled"'),
        ({APPLY_ORDER: "1"}, f'{DELETE_POLICY}: "orphan"'),
    ],
)
def test_the_guard_to_add_suits_the_engine_and_keeps_other_options(annotations, line):
    assert fixes(bucket(annotations=annotations)) == [line]


def test_another_engines_guard_is_only_a_warning_while_the_engine_is_a_guess():
    assert found(bucket("invoices", 1, {FLUX_PRUNE: "disabled"})) == ["warning claim-guard invoices"]


def test_a_claim_that_only_the_applications_deletion_would_take_is_a_warning():
    assert found(bucket(annotations={OPTIONS: "Prune=false"})) == ["warning claim-guard invoices"]


def test_a_guard_on_the_application_alone_is_a_warning_since_only_argo_cd_3_4_reads_it(tmp_path):
    app = application("shop", "shop", syncPolicy={"syncOptions": ["Prune=false", "Delete=false"]})
    write(tmp_path, {"app.yaml": [app], "shop/a.yaml": [bucket(annotations={})]})

    (finding,) = findings(paths=[tmp_path])

    assert (finding["severity"], finding["rule"]) == ("warning", "claim-guard")
    assert finding["message"].endswith("Argo CD before 3.4 ignores the guard on Application shop")
    assert finding["fix"]["lines"] == [f'{OPTIONS}: "Prune=false,Delete=false"']


@pytest.mark.parametrize(
    ("prune", "policy", "expected"),
    [
        (False, "MirrorPrune", []),
        (False, "Orphan", []),
        (False, "Delete", [("warning", "deleting its Kustomization")]),
        (False, "WaitForTermination", [("warning", "deleting its Kustomization")]),
        (True, "Orphan", [("error", "removing it from Git")]),
        (True, "MirrorPrune", [("error", "removing it from Git or deleting its Kustomization")]),
    ],
)
def test_a_kustomizations_deletion_policy_counts_apart_from_its_pruning(tmp_path, prune, policy, expected):
    unit = flux("shop", prune=prune, deletionPolicy=policy)
    write(tmp_path, {"flux.yaml": [unit], "shop/a.yaml": [bucket(annotations={})]})

    assert ways(findings(paths=[tmp_path])) == expected


@pytest.mark.parametrize(
    ("annotations", "upgrade", "expected"),
    [
        (KEEP, {"remediation": {"retries": 3, "strategy": "uninstall"}}, None),
        ({FLUX_PRUNE: "disabled"}, {}, "removing it from Git or deleting its HelmRelease"),
        ({"helm.sh/resource-policy": "Keep"}, {}, "removing it from Git"),
        (
            {},
            {"remediation": {"retries": -1, "strategy": "uninstall"}},
            "removing it from Git, deleting its HelmRelease or any failed upgrade",
        ),
        (
            {},
            {"remediation": {"remediateLastFailure": True}},
            "removing it from Git, deleting its HelmRelease or a failed upgrade that adds it",
        ),
        (
            {},
            {"remediation": {"retries": 3}, "strategy": {"name": "RetryOnFailure"}},
            "removing it from Git or deleting its HelmRelease",
        ),
    ],
)
def test_a_claim_in_a_helm_release_needs_helms_guard(tmp_path, builders, annotations, upgrade, expected):
    write(tmp_path, released(bucket(annotations=annotations), upgrade=upgrade))

    assert ways(findings(paths=[tmp_path])) == ([("error", expected)] if expected else [])


def test_helms_output_in_a_pipe_needs_helms_guard_though_it_has_fluxs():
    text = "# Source: shop/templates/a.yaml\n" + yaml.safe_dump(bucket(annotations={FLUX_PRUNE: "disabled"}))

    result = CliRunner().invoke(command, ["-"], input=f"---\n{text}")

    assert result.exit_code == 1
    assert 'helm.sh/resource-policy: "keep"' in result.stdout


def test_an_unguarded_identity_is_a_warning_since_it_holds_no_data():
    assert found(identity(annotations={})) == ["warning claim-guard checkout"]


def test_a_namespace_that_holds_storage_needs_a_guard_of_its_own():
    def namespace(name, annotations=None):
        return thing("v1", "Namespace", name, None, annotations, "")

    assert found(bucket(), namespace("shop"), namespace("blog")) == ["warning namespace-guard shop"]
    assert found(bucket(), namespace("shop", GUARD)) == []


def test_the_holdfast_configuration_is_a_definition_of_every_claim():
    spec = {"package": "registry.example.com/configuration-holdfast:v0.1.0"}
    package = thing("pkg.crossplane.io/v1", "Configuration", "platform", namespace="", spec=spec)
    assert sorted(found(package, bucket())) == [
        "error definition-guard platform",
        "error definition-order platform",
        "error skip-dry-run invoices",
    ]


def test_an_instance_synced_with_its_xrd_skips_the_dry_run():
    xrd = definition("XRD", -1, defines=BUCKETS)
    assert found(xrd, bucket()) == ["error skip-dry-run invoices"]
    assert fixes(xrd, bucket()) == [f'{OPTIONS}: "Prune=false,Delete=false,{SKIP}"']
    assert found(definition("XRD", -1), widget(annotations={})) == ["error skip-dry-run one"]


def test_two_findings_about_one_annotation_give_the_same_line():
    assert fixes(definition("XRD", -1, defines=BUCKETS), bucket(annotations={})) == 2 * [
        f'{OPTIONS}: "Prune=false,Delete=false,{SKIP}"'
    ]


def test_no_dry_run_is_skipped_where_argo_cd_already_knows_the_kind():
    assert found(bucket()) == [], "installed beforehand"
    assert found(definition("CRD", -1), widget(annotations={})) == [], "a plain CRD in the same sync"
    app = application("shop", "chart", syncPolicy={"syncOptions": [SKIP]})
    assert found(app, definition("XRD", -1), widget(annotations={})) == [], "skipped for the whole app"


def test_a_preview_is_meant_to_be_pruned_and_destroyed():
    previews = environment("previews", ephemeral=True)
    spec = {"environment": "previews", "deletionPolicy": "Delete"}
    assert (
        found(previews, bucket(annotations={}, **spec), identity(annotations={}, environment="previews"))
        == []
    )
    assert found(previews, bucket(**spec)) == ["warning preview-guard invoices"]


def test_a_claim_that_only_looks_like_a_preview_keeps_needing_its_guard():
    claim = bucket(annotations={}, environment="previews", deletionPolicy="Delete")
    assert found(environment("previews"), claim) == ["error claim-guard invoices"]
    assert found(claim) == ["warning claim-guard invoices"], "without the environment, nobody can tell"


@pytest.mark.parametrize(
    ("policy", "confirm", "environments", "armed"),
    [
        ("Delete", "shop/invoices", [environment(allowDestroy=["shop/*"])], True),
        ("Delete", "shop/invoices", [], True),
        ("Delete", "shop/invoices", [environment()], False),
        ("Delete", "shop/receipts", [environment(allowDestroy=["shop/*"])], False),
        ("Retain", "shop/invoices", [environment(allowDestroy=["shop/*"])], False),
    ],
)
def test_an_armed_claim_is_a_warning(policy, confirm, environments, armed):
    claim = bucket(annotations={**GUARD, CONFIRM: confirm}, deletionPolicy=policy)
    assert found(*environments, claim) == (["warning armed invoices"] if armed else [])
