"""The alerts, the dashboard, the runbook and the code say the same things."""

import re

import yaml

from function.api import names
from function.api.claims import StorageClaim
from function.api.reasons import Phase, Reason
from function.kinds.registry import CLAIM_KINDS, REGISTRY
from function.resources.types import Form
from function.server.telemetry import HOLDS, Telemetry
from tests.monitoring.shipped import ALERTS, DASHBOARD, MONITORING, NO_SOURCE, PANEL_QUERIES, selectors
from tests.shared import ROOT

RUNBOOK = (ROOT / "docs/runbook.md").read_text(encoding="utf-8")
MANUAL = (ROOT / "docs/platform/monitoring.md").read_text(encoding="utf-8")
TESTING = (ROOT / "docs/testing.md").read_text(encoding="utf-8")
RESOURCES = yaml.safe_load((MONITORING / "kube-state-metrics.yaml").read_text())["spec"]["resources"]


def section(page, title):
    return page.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def entries(title):
    """Return the names of the runbook's entries in a section, leaving out any that has no text."""
    return re.findall(r"^### (\w+)\n\n[^#]", section(RUNBOOK, title), re.MULTILINE)


def exported():
    """Return the name of every series that the function or the shipped configuration exports."""
    own = {sample.name for metric in Telemetry().registry.collect() for sample in metric.samples}
    return own | {f"{each['metricNamePrefix']}_{m['name']}" for each in RESOURCES for m in each["metrics"]}


def test_the_runbook_has_an_entry_for_every_stalled_reason_with_the_holds_first():
    found = entries("Stalled reasons")

    assert sorted(found) == sorted(Reason)
    assert set(found[: len(HOLDS)]) == set(HOLDS)


def test_the_runbook_has_an_entry_for_every_alert():
    assert sorted(entries("Alerts")) == sorted(ALERTS)


def test_every_alert_links_to_its_entry():
    links = {name: rule["annotations"]["runbook_url"] for name, rule in ALERTS.items()}

    assert links.pop("HoldfastClaimStalled") == "docs/runbook.md#{{ $labels.reason | toLower }}"
    assert links == {name: f"docs/runbook.md#{name.lower()}" for name in links}


def test_every_alert_has_a_case_that_fires_and_one_that_does_not():
    tests = yaml.safe_load((MONITORING / "alerts.test.yaml").read_text())["tests"]

    cases = {
        (case["alertname"], bool(case["exp_alerts"])) for test in tests for case in test["alert_rule_test"]
    }

    assert cases == {(name, fires) for name in ALERTS for fires in (True, False)}


def test_kube_state_metrics_is_told_of_every_claim_kind_phase_and_managed_kind():
    watched = {
        ("{group}/{version}".format(**each["groupVersionKind"]), each["groupVersionKind"]["kind"])
        for each in RESOURCES
    }
    [phases] = (m["each"]["stateSet"]["list"] for m in RESOURCES[0]["metrics"] if m["name"] == "phase")

    managed = {type_ for type_, kind in REGISTRY.resource_types.items() if kind.form is Form.MANAGED}
    assert watched == managed | {(names.API_VERSION, kind) for kind in CLAIM_KINDS}
    assert phases == list(Phase)


def test_the_queries_about_data_leave_out_exactly_the_kinds_that_hold_none():
    """alerts.yaml is written by hand, so `make generate` cannot add such a kind to it."""
    queries = [*PANEL_QUERIES.values(), *(rule["expr"] for rule in ALERTS.values())]
    about_data = [text for query in queries for name, text in selectors(query) if name.endswith("_on_delete")]

    left_out = {frozenset(re.findall(r'kind!="(\w+)"', text)) for text in about_data}

    assert left_out == {
        frozenset(k for k, claim in CLAIM_KINDS.items() if not issubclass(claim, StorageClaim))
    }


def test_the_queries_read_only_holdfast_metrics_that_exist():
    queries = [*PANEL_QUERIES.values(), *(rule["expr"] for rule in ALERTS.values())]

    read = {metric for query in queries for metric, _ in selectors(query) if metric.startswith("holdfast_")}

    assert {"holdfast_calls_total", "holdfast_claim_phase"} <= read <= exported()


def test_the_manual_lists_every_metric_and_those_that_the_suite_cannot_check():
    own = {re.sub("_(bucket|count|sum)$", "", name) for name in exported() if name.startswith("holdfast_")}

    assert set(re.findall(r"^\| `(\w+)`", section(MANUAL, "Metrics"), re.MULTILINE)) == own
    assert set(re.findall(r"`([a-z]+(?:_[a-z]+)+)`", section(TESTING, "What is untested"))) == NO_SOURCE


def test_the_panels_fill_the_dashboard_without_overlap():
    places = [panel["gridPos"] for panel in DASHBOARD["panels"]]

    cells = [(p["y"] + y, p["x"] + x) for p in places for x in range(p["w"]) for y in range(p["h"])]

    assert sorted(cells) == [divmod(number, 24) for number in range(len(cells))]
