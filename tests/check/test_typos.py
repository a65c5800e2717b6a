"""Slips that the API server would take, or that only the cluster would find."""

import pytest

from function.cli.check.provider_fields import NAMES_FILE
from tests.check import field_names
from tests.check.trees import GUARD, bucket, findings, found, on, thing, write

CROSSPLANE = "apiextensions.crossplane.io/v1beta1"
INVALID = "error environment-invalid"


def test_a_misspelt_environment_is_shown_the_nearest():
    there = on("aws", "production"), on("gcp", "staging")
    (finding,) = findings(*there, bucket(environment="prodution"))
    assert (finding["severity"], finding["rule"]) == ("error", "environment-missing")
    assert 'only production, staging (did you mean "production"?)' in finding["message"]
    assert found(*there, bucket(environment="production")) == []


def test_the_default_environment_must_be_there_too():
    assert found(on("aws", "production"), bucket()) == ["error environment-missing invoices"]


def test_another_functions_config_does_not_make_the_environments_known():
    assert found(thing(CROSSPLANE, "EnvironmentConfig", "vpc", data={"id": "vpc-1"}), bucket()) == []


def test_another_clusters_environment_is_of_no_use(tmp_path):
    claim = bucket(environment="production")
    files = {"clusters/a/all.yaml": [on("aws", "production"), claim], "clusters/b/all.yaml": [claim]}
    assert found(paths=[write(tmp_path, files)]) == []
    write(tmp_path, {"clusters/b/environment.yaml": [on("aws", "test")]})
    assert found(paths=[tmp_path]) == ["error environment-missing invoices"]


@pytest.mark.parametrize("name", ["holdfast", "production"])
@pytest.mark.parametrize(
    "slip",
    [
        {"kind": "EnviromentConfig"},
        {"apiVersion": "apiextension.crossplane.io/v1beta1"},
        {"apiVersion": "apiextensions.crossplane.io/v1"},
        {"apiVersion": "holdfast.fn.crossplane.io/v1alpha1"},
    ],
)
def test_a_slip_in_what_an_environment_is_gives_one_finding(name, slip):
    assert found(on("aws", name) | slip, bucket(environment=name)) == [f"{INVALID} {name}"]
    assert found(on("aws", name) | slip) == [f"{INVALID} {name}"]


@pytest.mark.parametrize(
    "slip",
    [
        {"apiVersion": "holdfst.fn.crossplane.io/v1alpha1"},
        {"apiVersion": "v1alpha1"},
        {"apiVersion": "holdfast.crossplane.io/v1alpha1", "kind": "BuketClaim"},
    ],
)
def test_a_claim_with_a_mistyped_group_is_still_a_claim(slip):
    assert found(bucket() | slip) == ["error claim-invalid invoices"]


@pytest.mark.parametrize(
    "data",
    [
        on("gcp", mustExists=True)["data"],
        {"name": "prod", "mustExists": True, "aws": {"accountId": "111122223333", "region": "eu-west-1"}},
        {"name": "prod", "aws": {"acountId": "111122223333", "region": "eu-west-1"}},
    ],
)
def test_an_environment_is_known_by_its_fields_whatever_its_name(data):
    assert set(found(thing(CROSSPLANE, "EnvironmentConfig", "blue", data=data))) == {f"{INVALID} blue"}


@pytest.mark.parametrize("version", ["v1alpha1", "v1beta1"])
@pytest.mark.parametrize(
    "data",
    [
        {"region": "eu-west-1"},
        {"name": "prod", "aws": {"region": "eu-west-1"}},
        {"name": "prod", "vpcId": "vpc-1", "aws": {"accountId": "111122223333", "region": "eu-west-1"}},
        None,
    ],
)
def test_other_functions_configs_are_left_alone(version, data):
    assert (
        found(thing(f"apiextensions.crossplane.io/{version}", "EnvironmentConfig", "blue", data=data)) == []
    )


def test_a_config_that_a_claim_names_is_an_environment_whatever_it_holds():
    config = thing(CROSSPLANE, "EnvironmentConfig", "blue", data={"region": "eu-west-1"})
    assert set(found(config, bucket(environment="blue"))) == {f"{INVALID} blue"}


def sized(cloud, service, fields):
    size = {"memoryGB": 2} if (cloud, service) == ("gcp", "cache") else {"instanceType": "any"}
    return on(cloud, **{cloud: {service: {"sizes": {"big": {**size, "forProvider": fields}}}}})


@pytest.mark.parametrize(
    ("cloud", "service", "nested", "right", "wrong"),
    [
        ("aws", "database", lambda f: f, "performanceInsightsEnabled", "performanceInsightEnabled"),
        ("aws", "cache", lambda f: {"logDeliveryConfiguration": [f]}, "logType", "logTyp"),
        (
            "gcp",
            "database",
            lambda f: {"settings": {"insightsConfig": f}},
            "recordClientAddress",
            "recordClientAdress",
        ),
        ("gcp", "cache", lambda f: f, "displayName", "display_name"),
    ],
)
def test_a_size_has_only_fields_that_the_provider_has(cloud, service, nested, right, wrong):
    assert found(sized(cloud, service, nested({right: "x"}))) == []
    (finding,) = findings(sized(cloud, service, nested({wrong: "x"})))
    assert (finding["severity"], finding["rule"]) == ("error", "provider-field")
    assert f'{wrong}: the provider has no such field (did you mean "{right}"?)' in finding["message"]


def test_a_free_map_takes_any_key_and_a_field_like_no_other_is_only_a_warning():
    assert found(sized("gcp", "cache", {"redisConfigs": {"activedefrag": "yes"}})) == []
    assert found(sized("gcp", "cache", {"warpDrive": True})) == ["warning provider-field holdfast"]


@pytest.mark.provider_crds
def test_the_field_names_are_those_of_the_providers_crds():
    assert NAMES_FILE.read_text() == field_names.text()


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("holdfast.fn.crossplane.io/confirm-expiery", ["error annotation-unknown invoices"]),
        ("holdfast.fn.crossplane.io/no-claim", ["error annotation-unknown invoices"]),
        ("holdfast.crossplane.io/confirm-expiry", ["error annotation-unknown invoices"]),
        ("holdfast.fn.crossplane.io/colour", ["warning annotation-unknown invoices"]),
        ("holdfast.fn.crossplane.io/confirm-expiry", []),
        ("holdfast.fn.crossplane.io/no-claims", []),
        ("holdfast.fn.crossplane.io/digest", []),
        ("holdfast.example.com/contact", []),
    ],
)
def test_an_annotation_of_holdfasts_is_spelt_right(key, expected):
    assert found(bucket(annotations={**GUARD, key: "30"})) == expected
