"""Waiting for what comes only later, and the advice for Flux and Helm."""

import subprocess

import pytest
import yaml

from tests.check.releases import KEEP, released
from tests.check.trees import (
    FLUX_PRUNE,
    application,
    bucket,
    database,
    deployment,
    environment,
    findings,
    flux,
    found,
    identity,
    thing,
    write,
)
from tests.shared import ROOT

PASSWORD = {"passwordSecretRef": {"name": "login", "key": "password"}}
GUARDS = {FLUX_PRUNE: "disabled", **KEEP}
ORDERS = database(annotations=GUARDS)
CHECKOUT = identity(annotations=GUARDS)
WEB = deployment(serviceAccountName="checkout")
FROM_ORDERS = {"kind": "Secret", "name": "orders-database"}
VALUES = {**FROM_ORDERS, "valuesKey": "host", "targetPath": "host"}
HOOK = "helm.sh/hook"


@pytest.mark.parametrize(
    ("api_version", "kind", "name", "spec"),
    [
        ("external-secrets.io/v1", "ExternalSecret", "login", {}),
        ("external-secrets.io/v1", "ExternalSecret", "other", {"target": {"name": "login"}}),
        ("bitnami.com/v1alpha1", "SealedSecret", "login", {}),
        ("secrets.hashicorp.com/v1beta1", "VaultStaticSecret", "other", {"destination": {"name": "login"}}),
        ("isindir.github.com/v1alpha3", "SopsSecret", "other", {"secretTemplates": [{"name": "login"}]}),
    ],
)
def test_a_claim_is_never_earlier_than_what_makes_its_password(api_version, kind, name, spec):
    assert found(database(**PASSWORD), thing(api_version, kind, name, 1, spec=spec)) == [
        "error deadlock orders"
    ]
    assert found(database(**PASSWORD), thing(api_version, kind, name, 0, spec=spec)) == []


def test_an_external_secret_with_another_target_does_not_make_the_password():
    other = thing("external-secrets.io/v1", "ExternalSecret", "login", 1, spec={"target": {"name": "other"}})
    assert found(database(**PASSWORD), other) == []


@pytest.mark.parametrize(("wait", "expected"), [(True, ["error deadlock orders"]), (False, [])])
def test_a_dependent_kustomization_is_held_up_only_by_one_that_waits(tmp_path, wait, expected):
    files = {
        "flux.yaml": [flux("claims", wait=wait), flux("secrets", ["claims"])],
        "claims/a.yaml": [database(annotations=GUARDS, **PASSWORD)],
        "secrets/a.yaml": [thing("external-secrets.io/v1", "ExternalSecret", "login")],
    }
    assert found(paths=[write(tmp_path, files)]) == expected


def test_an_identity_does_not_wait_for_a_service_account_of_a_later_wave():
    assert (
        found(identity(serviceAccount={"create": False}), thing("v1", "ServiceAccount", "checkout", 1)) == []
    )


@pytest.mark.parametrize(("optional", "expected"), [(False, ["error deadlock shop"]), (True, [])])
def test_a_release_takes_no_values_from_a_claim_of_its_own(tmp_path, builders, optional, expected):
    files = released(ORDERS, valuesFrom=[{**VALUES, "optional": optional}])
    assert found(paths=[write(tmp_path, files)]) == expected


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        ([flux("claims", ["web"]), flux("web")], ["error deadlock shop"]),
        ([flux("claims"), flux("web", ["claims"])], []),
    ],
)
def test_a_release_takes_no_values_from_a_claim_that_comes_after_it(tmp_path, builders, units, expected):
    files = released(thing("v1", "ConfigMap", "any"), valuesFrom=[VALUES])
    files |= {"web/release.yaml": files.pop("release.yaml"), "claims/a.yaml": [ORDERS], "flux.yaml": units}
    assert found(paths=[write(tmp_path, files)]) == expected


def test_a_release_beside_a_claim_takes_values_only_from_its_keys(tmp_path, builders):
    files = released(thing("v1", "ConfigMap", "any"), valuesFrom=[FROM_ORDERS]) | {"claim.yaml": [ORDERS]}
    assert found(paths=[write(tmp_path, files)]) == ["error secret-key shop"]


@pytest.mark.parametrize(
    ("folder", "after", "expected"),
    [("web", [], ["error deadlock web"]), ("claims", ["web"], ["error deadlock web"]), ("claims", [], [])],
)
def test_a_kustomization_takes_no_variables_from_a_claim_it_holds_up(tmp_path, folder, after, expected):
    units = [flux("web", postBuild={"substituteFrom": [FROM_ORDERS]}), flux("claims", after)]
    files = {f"{name}/any.yaml": [thing("v1", "ConfigMap", name)] for name in ("web", "claims")}
    claim = database(annotations=GUARDS, namespace="flux-system")
    assert (
        found(paths=[write(tmp_path, {**files, "flux.yaml": units, f"{folder}/a.yaml": [claim]})]) == expected
    )


def test_an_environment_given_for_reference_is_in_no_wave(tmp_path):
    write(tmp_path, {"shop/a.yaml": [bucket("invoices", -1)], "shop/environment.yaml": [environment()]})
    assert found(paths=[tmp_path]) == []
    assert found(environment(), bucket("invoices", -1)) == ["warning deadlock invoices"]
    write(tmp_path, {"app.yaml": [application("shop", "shop")]})
    assert found(paths=[tmp_path]) == ["error deadlock invoices"]


def test_holdfasts_own_chart_is_not_ordered_against_an_app(builders):
    chart = ROOT / "package/chart"
    command = ["helm", "template", "holdfast", chart, "--values", chart / "examples/prod.yaml"]
    rendered = list(filter(None, yaml.safe_load_all(subprocess.check_output(command))))
    assert any(each["kind"] == "EnvironmentConfig" for each in rendered)
    assert found(*rendered, bucket("invoices", -1)) == []


def test_a_workload_beside_its_claim_in_one_chart_is_only_a_warning(tmp_path, builders):
    (finding,) = findings(paths=[write(tmp_path, released(CHECKOUT, WEB))])
    assert (finding["severity"], finding["rule"]) == ("warning", "workload-order")
    assert "(HelmRelease shop), but does not wait for that claim to be ready; a chart" in finding["message"]
    assert finding["fix"] == {
        "under": "spec of a new HelmRelease for Deployment web",
        "lines": ["dependsOn: [{name: shop}]"],
    }


def test_a_hook_before_its_charts_claim_is_told_to_run_afterwards(tmp_path, builders):
    def chart(hook):
        return [
            write(tmp_path, released(CHECKOUT, deployment(None, {HOOK: hook}, serviceAccountName="checkout")))
        ]

    (finding,) = findings(paths=chart("pre-install"))
    assert (finding["severity"], finding["rule"]) == ("error", "deadlock")
    assert finding["fix"]["lines"] == [f'{HOOK}: "post-install,post-upgrade"']
    assert found(paths=chart("post-install,post-upgrade")) == []


def test_a_password_that_is_a_late_hook_is_told_to_be_a_plain_object(tmp_path, builders):
    objects = (
        database(annotations=KEEP, **PASSWORD),
        thing("v1", "Secret", "login", None, {HOOK: "post-install"}),
    )
    (finding,) = findings(paths=[write(tmp_path, released(*objects))])
    assert finding["message"].endswith("so make Secret login a plain object of the chart")
    assert found(paths=[write(tmp_path, released(*objects, install={"disableWait": True}))]) == []


def two_releases(folder, claims=None, web=None):
    files = {}
    for name, document, spec in (("claims", CHECKOUT, claims), ("web", WEB, web)):
        own = released(document, **(spec or {}))
        (release,) = own.pop("release.yaml")
        release["metadata"]["name"], release["spec"]["chart"]["spec"]["chart"] = name, f"./{name}/chart"
        files |= {f"{name}.yaml": [release], **{f"{name}/{file}": each for file, each in own.items()}}
    return [write(folder, files)]


def test_one_release_is_told_to_depend_on_another_and_that_one_to_wait(tmp_path, builders):
    after = {"dependsOn": [{"name": "claims"}]}
    (finding,) = findings(paths=two_releases(tmp_path))
    assert finding["fix"] == {"under": "spec of HelmRelease web", "lines": ["dependsOn: [{name: claims}]"]}
    (finding,) = findings(paths=two_releases(tmp_path, {"install": {"disableWait": True}}, after))
    assert finding["fix"]["lines"] == ["disableWait: false"]
    assert found(paths=two_releases(tmp_path, web=after)) == []


@pytest.mark.parametrize(
    ("folder", "under"),
    [("web", "spec of Kustomization web"), ("claims", "spec of a new Kustomization for HelmRelease shop")],
)
def test_a_release_waits_for_a_kustomization_only_through_another(tmp_path, builders, folder, under):
    files = released(WEB) | {"flux.yaml": [flux("claims"), flux("web")], "claims/a.yaml": [CHECKOUT]}
    files |= {
        f"{folder}/release.yaml": files.pop("release.yaml"),
        "web/a.yaml": [thing("v1", "ConfigMap", "a")],
    }
    (finding,) = findings(paths=[write(tmp_path, files)])
    assert finding["fix"] == {"under": under, "lines": ["dependsOn: [{name: claims}]"]}
