"""Odd but harmless input, which must neither fail nor crash."""

import subprocess

import pytest

from tests.gate.repositories import (
    BOTH,
    CHART,
    ENV,
    ORDERS,
    SHOP,
    UNCHANGED,
    application,
    buckets,
    chart,
    config_map,
    flux,
    release,
)
from tests.world import bucket


def real(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def harmless(repository, old, new):
    result = repository.commit(old).write(new).run("plan", "--from", "HEAD", ".")
    assert result.exit_code == 0, result.output


def test_an_emoji_in_a_kustomization_builds(repository):
    text = (
        "resources: [orders.yaml]\nconfigMapGenerator:\n- name: web\n  literals: [BANNER=Sale \U0001f389]\n"
    )
    repository.commit({"shop/orders.yaml": ORDERS, "shop/kustomization.yaml": "resources: [orders.yaml]\n"})
    repository.write({"shop/kustomization.yaml": text})
    assert "BANNER" in real("kustomize", "build", "shop")
    result = repository.run("plan", "--from", "HEAD", ".")
    assert result.exit_code == 0, result.output


def test_an_emoji_in_a_chart_survives_a_post_renderer(repository):
    patch = {"target": {"kind": "ConfigMap"}, "patch": "- {op: add, path: /data/a, value: b}"}
    old = {**CHART, "app.yaml": release(postRenderers=[{"kustomize": {"patches": [patch]}}])}
    harmless(repository, old, {"chart/templates/x.yaml": config_map("x", alert="\U0001f525")})


def test_recurse_false_gives_no_duplicates(repository):
    old = {
        **SHOP,
        "shop/kustomization.yaml": BOTH,
        "app.yaml": application(path="shop", directory={"recurse": False}),
    }
    harmless(repository, old, {"README.md": "Hello"})


def test_argos_build_variables_are_filled_in(repository):
    old = {**chart("chart"), "chart/shop.yaml": buckets("logs")}
    old["app.yaml"] = application(path="chart", helm={"valueFiles": ["shop.yaml"]})
    harmless(
        repository,
        old,
        {"app.yaml": application(path="chart", helm={"valueFiles": ["$ARGOCD_APP_NAME.yaml"]})},
    )


def test_argos_api_versions_reach_helm(repository):
    needs = (
        '{{ if not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}{{ fail "no CRDs" }}{{ end }}'
    )
    app = application(path="chart", helm={"apiVersions": ["monitoring.coreos.com/v1"]})
    harmless(repository, {**CHART, "app.yaml": app}, {"chart/templates/monitor.yaml": needs})


def test_argo_may_ignore_missing_components(repository):
    settings = {"components": ["../extra"], "ignoreMissingComponents": True}
    old = {**SHOP, "shop/kustomization.yaml": BOTH, "app.yaml": application(path="shop")}
    harmless(repository, old, {"app.yaml": application(path="shop", kustomize=settings)})


def test_fluxs_suffix_operator_is_filled_in(repository):
    sync = flux("shop", "./shop", postBuild={"substitute": {"CLUSTER": "prod-1"}})
    harmless(
        repository,
        {"shop/a.yaml": bucket("prod"), "sync.yaml": sync},
        {"shop/a.yaml": bucket("${CLUSTER%-*}")},
    )


def test_a_glob_with_many_alternatives_is_matched(repository):
    files = {"shop/environment.yaml": ENV, f"shop/{'ab' * 15}.yaml": ORDERS}
    repository.commit(files | {"app.yaml": application(path="shop")})

    assert (
        repository.change(
            {"app.yaml": application(path="shop", directory={"exclude": "{a,b}" * 30 + ".yml"})}
        )
        == UNCHANGED
    )


@pytest.mark.parametrize("line", ["[z-a]", "docs\\", "!"], ids=["range", "backslash", "bang"])
def test_a_line_that_is_no_ignore_pattern_is_passed_over(repository, line):
    harmless(repository, {**SHOP, "app.yaml": flux("shop", "./shop")}, {".sourceignore": line + "\n"})
