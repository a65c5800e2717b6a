"""The alerts under promtool, and what the chart makes of the monitoring files. These need no cluster."""

import json
import subprocess

import pytest
import yaml

from tests.cluster.chart.helm import of_kind, render, template
from tests.cluster.harness.programs import tool
from tests.cluster.operations.prometheus import EVERYTHING
from tests.monitoring.shipped import ALERTS, DASHBOARD, GROUPS, MONITORING


@pytest.mark.parametrize("arguments", ["check rules alerts.yaml", "test rules alerts.test.yaml"])
def test_promtool_passes(arguments):
    command = [tool("promtool"), *arguments.split()]

    done = subprocess.run(command, cwd=MONITORING, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr


def test_by_default_the_chart_needs_no_prometheus_operator():
    default, everything = render(), render(monitoring=EVERYTHING)

    assert not [obj for obj in default if obj["apiVersion"].startswith("monitoring.")]
    assert len([obj for obj in everything if obj["apiVersion"].startswith("monitoring.")]) == 5


def test_the_chart_carries_the_plain_files_unchanged():
    objects = render(monitoring=EVERYTHING)
    data = {
        key: text for each in of_kind(objects, "ConfigMap").values() for key, text in each["data"].items()
    }

    assert of_kind(objects, "PrometheusRule")["holdfast"]["spec"]["groups"] == GROUPS
    assert json.loads(data["holdfast.json"]) == DASHBOARD
    assert yaml.safe_load(data["config.yaml"]) == yaml.safe_load(
        (MONITORING / "kube-state-metrics.yaml").read_text()
    )


def test_alerts_can_be_labelled_linked_and_left_out():
    alerts = {
        "enabled": True,
        "runbookUrl": "https://wiki.example.com/holdfast",
        "labels": {"team": "platform", "severity": "none"},
        "disabled": ["HoldfastClaimArmed"],
    }

    [rules] = of_kind(
        render(monitoring={"alerts": alerts, "labels": {"release": "x"}}), "PrometheusRule"
    ).values()

    found = {rule["alert"]: rule for group in rules["spec"]["groups"] for rule in group["rules"]}
    assert rules["metadata"]["labels"]["release"] == "x"
    assert found.keys() == ALERTS.keys() - {"HoldfastClaimArmed"}
    assert found["HoldfastFunctionDown"]["labels"] == {"severity": "critical", "team": "platform"}
    assert all(r["annotations"]["runbook_url"].startswith(f"{alerts['runbookUrl']}#") for r in found.values())


def test_a_misspelt_alert_is_refused_with_the_right_names():
    done = template(monitoring={"alerts": {"enabled": True, "disabled": ["ClaimArmed"]}})

    assert done.returncode != 0
    assert "no alert is named ClaimArmed" in done.stderr
    assert "HoldfastClaimArmed" in done.stderr
