"""The kube-state-metrics configuration, which reports every claim and every part."""

from typing import Any, get_args

from function.api import names
from function.api.reasons import Phase
from function.api.status import OnDelete
from function.kinds.registry import CLAIM_KINDS, REGISTRY
from function.resources.types import Form
from package.yaml_files import Shared, document, notice

_USAGE = """\
kube-state-metrics configuration, for --custom-resource-state-config-file.
It needs list and watch on CustomResourceDefinitions and on these kinds, and skips any that is not installed.
"""


def _metric(name: str, help_: str, type_: str, **each: Any) -> dict[str, Any]:
    return {"name": name, "help": help_, "each": {"type": type_, type_[0].lower() + type_[1:]: each}}


_OBJECT = {"kind": ["kind"], "namespace": ["metadata", "namespace"], "name": ["metadata", "name"]}
# The owner is on every series, so that any alert can be routed by it.
_CLAIM_LABELS = _OBJECT | {"owner": ["spec", "owner"]}
_CLAIM_METRICS = [
    _metric(
        "info",
        "A claim exists, whether or not it has a status yet.",
        "Info",
        path=["metadata", "uid"],
        labelsFromPath={"uid": []},
    )
    | {"labelsFromPath": {"environment": ["spec", "environment"], "ephemeral": ["status", "ephemeral"]}},
    _metric(
        "phase",
        "Where the claim stands.",
        "StateSet",
        path=["status", "phase"],
        labelName="phase",
        list=[phase.value for phase in Phase],
    ),
    _metric(
        "on_delete",
        "What deleting the claim would do now.",
        "StateSet",
        path=["status", "onDelete"],
        labelName="on_delete",
        list=list(get_args(OnDelete)),
    ),
    _metric(
        "condition",
        "1 if the condition is True, else 0.",
        "Gauge",
        path=["status", "conditions"],
        valueFrom=["status"],
        labelsFromPath={"type": ["type"], "reason": ["reason"]},
    ),
    _metric("generation", "The generation of the claim's spec.", "Gauge", path=["metadata", "generation"]),
    _metric(
        "observed_generation",
        "The generation that the phase and the conditions describe.",
        "Gauge",
        path=["status", "observedGeneration"],
    ),
]
# A managed resource that no claim made is reported too, without a lifecycle.
_PART_LABELS = _OBJECT | {
    "claim": ["metadata", "labels", "crossplane.io/composite"],
    "lifecycle": ["metadata", "labels", names.LABEL_LIFECYCLE],
}
_PART_METRICS = [
    _metric(
        "synced",
        "1 if the provider's last attempt succeeded; 0 if it failed, or there has been none.",
        "Gauge",
        path=["status", "conditions", "[type=Synced]", "status"],
        nilIsZero=True,
    ),
    _metric(
        "deletion_timestamp_seconds",
        "When the deletion began. Absent until then.",
        "Gauge",
        path=["metadata", "deletionTimestamp"],
    ),
]


def configuration() -> str:
    """Return kube-state-metrics.yaml."""
    claims = [(names.API_VERSION, kind) for kind in CLAIM_KINDS]
    parts = sorted(gvk for gvk, each in REGISTRY.resource_types.items() if each.form is Form.MANAGED)
    resources = [
        *_resources("claim", claims, _CLAIM_LABELS, _CLAIM_METRICS),
        *_resources("part", parts, _PART_LABELS, _PART_METRICS),
    ]
    body = {"kind": "CustomResourceStateMetrics", "spec": {"resources": resources}}
    return document(_USAGE + notice("package/state_metrics.py"), body, compact=True)


def _resources(
    noun: str, types: list[tuple[str, str]], labels: dict[str, list[str]], metrics: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    common = {
        "metricNamePrefix": f"holdfast_{noun}",
        "labelsFromPath": Shared(f"{noun}-labels", labels),
        "metrics": Shared(f"{noun}-metrics", metrics),
    }
    found = []
    for api_version, kind in types:
        group, _, version = api_version.partition("/")
        found.append({"groupVersionKind": {"group": group, "version": version, "kind": kind}, **common})
    return found
