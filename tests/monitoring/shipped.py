"""The shipped alerts and dashboard, and the series that their queries read."""

import json
import re

import yaml

from tests.shared import ROOT

MONITORING = ROOT / "package/monitoring"
GROUPS = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())
PANEL_QUERIES = {
    f"{panel['title']} ({target['refId']})": target["expr"]
    for panel in DASHBOARD["panels"]
    for target in panel.get("targets", ())
}

# The control-plane suite has no kubelet and no real provider. docs/testing.md lists the same names.
NO_SOURCE = {
    "container_memory_working_set_bytes",
    "crossplane_managed_resource_first_time_to_readiness_seconds_bucket",
    "upjet_resource_external_api_calls_total",
}

_NOT_SERIES = re.compile(r"\b(by|on) \([^)]*\)|\[[^\]]*\](?=\))|offset \w+|\b(and|or|unless)\b|\b\w+\(")


def selectors(query):
    """Return each series selector in a query, as its metric's name and its full text."""
    found = re.finditer(
        r"\b([a-z]\w*)(\{[^}]*\})?", _NOT_SERIES.sub(" ", re.sub(r"\w+ (?=by \()", "", query))
    )
    return {(match[1], match[0]) for match in found}
