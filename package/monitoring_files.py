"""The dashboard's JSON, and the chart's copies of package/monitoring: Helm reads nothing outside a chart."""

import json
from pathlib import Path

from package.dashboard import dashboard

MONITORING = Path(__file__).resolve().parent / "monitoring"


def files() -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    description = "Generated from package/dashboard.py by `make generate`."
    model = json.dumps({"description": description, **dashboard()}, indent=2) + "\n"
    copies = {
        f"package/chart/files/{name}": "# Copied from package/monitoring by `make generate`. Do not edit.\n"
        + (MONITORING / name).read_text()
        for name in ("alerts.yaml", "kube-state-metrics.yaml")
    }
    return {"package/monitoring/dashboard.json": model, "package/chart/files/dashboard.json": model, **copies}
