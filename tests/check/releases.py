"""A repository in which a HelmRelease installs a chart."""

from typing import Any

from tests.check.trees import thing

KEEP = {"helm.sh/resource-policy": "keep"}


def released(*objects: dict[str, Any], **spec: Any) -> dict[str, list[dict[str, Any]]]:
    """Return the files, for `write`, of a chart of these objects and a HelmRelease with this spec."""
    chart = {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}
    release = thing("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", spec={"chart": chart, **spec})
    return {
        "release.yaml": [release],
        "chart/Chart.yaml": [{"apiVersion": "v2", "name": "shop", "version": "0.1.0"}],
        "chart/templates/objects.yaml": list(objects),
    }
