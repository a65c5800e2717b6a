"""Changes that are made through a chart's values, wherever an engine takes those from."""

import base64

import pytest

from function.cli.repository.fields import merged
from function.cli.yaml_text import dump
from tests.gate.repositories import (
    TEMPLATE,
    UNCHANGED,
    URL,
    application,
    buckets,
    chart,
    config_map,
    release,
    source,
)


def from_values_source(values):
    sources = [
        {"repoURL": URL, "ref": "git"},
        {"repoURL": URL, "path": "chart", "helm": {"valueFiles": ["$git/v/a.yaml"]}},
    ]
    return {"app.yaml": merged(application(), {"spec": {"sources": sources}}), "v/a.yaml": values}


def parameters(values):
    given = [{"name": f"buckets.{name}.owner", "value": "payments"} for name in values["buckets"]]
    return {"app.yaml": application(path="chart", helm={"parameters": given})}


def generated(values):
    generator = {
        "name": "values",
        "namespace": "shop",
        "files": ["values.yaml"],
        "options": {"disableNameSuffixHash": True},
    }
    return {
        "app/kustomization.yaml": {"resources": ["release.yaml"], "configMapGenerator": [generator]},
        "app/release.yaml": release(valuesFrom=[{"kind": "ConfigMap", "name": "values"}]),
        "app/values.yaml": values,
    }


def in_secret(values):
    secret = config_map("values", "shop", own=base64.b64encode(dump([values]).encode()).decode()) | {
        "kind": "Secret"
    }
    return {
        "app.yaml": [secret, release(valuesFrom=[{"kind": "Secret", "name": "values", "valuesKey": "own"}])]
    }


WAYS = {
    "defaults": lambda values: {"chart/values.yaml": values},
    "valuesObject": lambda values: {"app.yaml": application(path="chart", helm={"valuesObject": values})},
    "values-text": lambda values: {"app.yaml": application(path="chart", helm={"values": dump([values])})},
    "valueFiles": lambda values: {
        "app.yaml": application(path="chart", helm={"valueFiles": ["../v.yaml"]}),
        "v.yaml": values,
    },
    "valueFiles-glob": lambda values: {
        "app.yaml": application(path="chart", helm={"valueFiles": ["/v/*.yaml"]}),
        "v/a.yaml": values,
    },
    "values-source": from_values_source,
    "parameters": parameters,
    "override-file": lambda values: {
        "app.yaml": application(path="chart"),
        "chart/.argocd-source.yaml": {"helm": {"valuesObject": values}},
    },
    "HelmRelease": lambda values: {"app.yaml": [source(), release(values=values)]},
    "valuesFiles": lambda values: {"app.yaml": release(chart={"valuesFiles": ["v.yaml"]}), "v.yaml": values},
    "ConfigMap": generated,
    "Secret": in_secret,
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_values_that_rename_a_claim_leave_its_data_behind(repository, way):
    repository.commit(chart("chart") | way(buckets("logs", "scans")))

    assert repository.change(way(buckets("logs", "scanned"))) == (2, ["retain scans", "create scanned"])


def test_each_values_file_beside_a_chart_is_a_cluster_unless_something_declares_the_chart(repository):
    repository.commit(
        chart("chart") | {f"chart/values-{each}.yaml": buckets("logs") for each in ("dev", "prod")}
    )
    assert repository.change({"chart/values-prod.yaml": buckets()}) == (2, ["retain logs in prod"])

    repository.commit({"app.yaml": application(path="chart"), "chart/values-prod.yaml": buckets("logs")})
    assert repository.change({"chart/values-prod.yaml": buckets()}) == UNCHANGED


def test_a_dependency_in_the_repository_is_rendered_and_its_condition_counts(repository):
    dependency = {
        "name": "data",
        "version": "1.0.0",
        "repository": "file://../data",
        "condition": "data.enabled",
    }
    repository.commit(chart("data", "logs") | chart("app", dependencies=[dependency]))

    assert repository.change({"app/values.yaml": {"data": {"enabled": False}}}) == (2, ["retain logs"])


def test_a_post_renderer_counts(repository):
    gone = {"$patch": "delete", "apiVersion": "v1", "kind": "Any", "metadata": {"name": "any"}}
    renderers = [{"kustomize": {"patches": [{"target": {"name": "logs"}, "patch": dump([gone])}]}}]
    repository.commit(chart("chart", "logs", "scans") | {"app.yaml": release()})

    assert repository.change({"app.yaml": release(postRenderers=renderers)}) == (2, ["retain logs"])


def test_a_chart_may_ask_whether_the_cluster_has_holdfast(repository):
    asking = (
        '{{ if .Capabilities.APIVersions.Has "holdfast.fn.crossplane.io/v1alpha1" }}\n'
        + TEMPLATE
        + "{{ end }}"
    )
    repository.commit(chart("chart", "logs") | {"chart/templates/claims.yaml": asking})

    assert repository.change({"chart/values.yaml": buckets()}) == (2, ["retain logs"])


def test_a_finding_points_to_the_value_or_else_to_the_template(repository):
    values = {"buckets": {"logs": {"owner": 7}}}
    repository.write(chart("chart") | WAYS["valueFiles"](values))

    assert repository.places("claim-invalid") == ["v.yaml:4"]
    repository.write({"v.yaml": buckets("logs")})
    assert repository.places("claim-guard") == ["chart/templates/claims.yaml:5"]


def test_a_template_that_fails_is_an_error_with_helms_reason(repository):
    repository.commit(chart("chart", "logs")).write({"chart/templates/a.yaml": '{{ fail "no region" }}'})

    assert "no region" in repository.failure("--no-claims", "*")


def test_an_undeclared_chart_with_no_claims_may_need_values_that_nobody_here_gives(repository):
    files = chart("chart") | {"chart/templates/claims.yaml": '{{ required "a host" .Values.host }}'}

    assert repository.commit(files).change({}) == UNCHANGED
    repository.write({"app.yaml": application(path="chart")})
    assert "a host" in repository.failure()
