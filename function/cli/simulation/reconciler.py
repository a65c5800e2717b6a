"""What Crossplane's composite reconciler makes of a pipeline's answer. It follows Crossplane 2.4.

`render` prints the result of these rules and `cluster` stores it. The control-plane suite holds them to
`crossplane render`.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function.api import names
from function.cli.simulation import pipeline
from function.cli.simulation.pipeline import Object, PipelineError
from function.server import wire

COMPOSITE_LABEL = "crossplane.io/composite"
_CORE_CONDITIONS = ("Ready", "Synced", "Healthy", "UpToDate", "Responsive")
_CONDITION_STATUS = {fnv1.STATUS_CONDITION_TRUE: True, fnv1.STATUS_CONDITION_FALSE: False}
_READY = {fnv1.READY_TRUE: True, fnv1.READY_FALSE: False}


class Condition(NamedTuple):
    """A condition to set on the composite. A status that is neither true nor false is `Unknown`."""

    type: str
    status: bool | str
    reason: str
    message: str = ""


class Desired(NamedTuple):
    """A pipeline's answer in plain values."""

    resources: Mapping[str, Mapping[str, Any]]
    # The keys of the resources that no step has marked ready.
    unready: Sequence[str]
    # What a step has said of the composite itself, if any has.
    ready: bool | None
    status: Mapping[str, Any]
    conditions: Sequence[Condition]
    # The message of a fatal result. With one, Crossplane applies nothing.
    fatal: str | None


def decode(*responses: fnv1.RunFunctionResponse) -> Desired:
    """Read the responses of a pipeline's steps, in order."""
    state = responses[-1].desired
    return Desired(
        resources={key: wire.plain(each.resource) for key, each in state.resources.items()},
        unready=[key for key, each in state.resources.items() if each.ready != fnv1.READY_TRUE],
        ready=_READY.get(state.composite.ready),
        status=wire.plain(state.composite.resource).get("status") or {},
        conditions=[
            Condition(each.type, _CONDITION_STATUS.get(each.status, "Unknown"), each.reason, each.message)
            for response in responses
            for each in response.conditions
            if each.type not in _CORE_CONDITIONS
        ],
        fatal=pipeline.fatal(responses[-1]),
    )


def composed(composite: Object, observed: Mapping[str, Object], desired: Desired) -> dict[str, Object]:
    """Return the resources to apply, in the order of their keys. Any other observed one is deleted."""
    return {
        key: _with_metadata(key, desired.resources[key], composite, observed.get(key))
        for key in sorted(desired.resources)
    }


def resource_refs(composite: Object, resources: Mapping[str, Object]) -> list[dict[str, str]]:
    """Return `spec.crossplane.resourceRefs`, by which the next reconcile finds the resources."""
    references = (reference(body, composite) for body in resources.values())
    return sorted(references, key=lambda each: "".join(each.values()))


def reference(body: Object, composite: Object) -> dict[str, str]:
    """Return one entry of `resourceRefs`. Only a cluster-scoped composite needs the namespace."""
    entry = {"apiVersion": body["apiVersion"], "kind": body["kind"], "name": body["metadata"]["name"]}
    if body["metadata"].get("namespace") and not composite["metadata"].get("namespace"):
        entry["namespace"] = body["metadata"]["namespace"]
    return entry


def core_conditions(desired: Desired) -> list[Condition]:
    """Return the conditions that Crossplane itself sets, after those of the functions."""
    if desired.fatal is not None:
        return [Condition("Synced", False, "ReconcileError", desired.fatal)]
    return [Condition("Synced", True, "ReconcileSuccess"), _ready(desired)]


def root_name(composite: Object) -> str:
    """Return the name of the outermost composite, which labels everything below it."""
    metadata = composite["metadata"]
    name: str = (metadata.get("labels") or {}).get(COMPOSITE_LABEL) or metadata["name"]
    return name


def _with_metadata(key: str, body: Mapping[str, Any], composite: Object, observed: Object | None) -> Object:
    if not body.get("apiVersion") or not body.get("kind"):
        raise PipelineError(f'composed resource "{key}" has no apiVersion or no kind')
    owner, root = composite["metadata"], root_name(composite)
    metadata = dict(body.get("metadata") or {})
    metadata["annotations"] = {**(metadata.get("annotations") or {}), names.RESOURCE_KEY: key}
    metadata["labels"] = {**(metadata.get("labels") or {}), COMPOSITE_LABEL: root}
    if observed:
        # Crossplane never renames a resource that it has made, whatever a function asks for.
        for field in ("name", "namespace", "generateName"):
            metadata.pop(field, None)
            if observed["metadata"].get(field):
                metadata[field] = observed["metadata"][field]
    if owner.get("namespace"):
        metadata["namespace"] = owner["namespace"]
    if not metadata.get("name"):
        stem = metadata.setdefault("generateName", f"{root}-").removesuffix("-")
        suffix = hashlib.sha256((owner["uid"] + key).encode()).hexdigest()[:12]
        metadata["name"] = f"{stem[:50]}-{suffix}"
    controller = {
        "apiVersion": composite["apiVersion"],
        "kind": composite["kind"],
        "name": owner["name"],
        "uid": owner["uid"],
        "controller": True,
        "blockOwnerDeletion": True,
    }
    owners = [other for other in metadata.get("ownerReferences", ()) if other.get("uid") != owner["uid"]]
    metadata["ownerReferences"] = [*owners, controller]
    return {**body, "metadata": metadata}


def _ready(desired: Desired) -> Condition:
    if desired.ready is False:
        return Condition("Ready", False, "Creating")
    if desired.ready or not desired.unready:
        return Condition("Ready", True, "Available")
    keys = sorted(desired.unready)
    shown = keys if len(keys) <= 3 else [*keys[:3], f"{len(keys) - 3} more"]
    listed = ", ".join(shown) if len(shown) < 3 else f"{', '.join(shown[:-1])}, and {shown[-1]}"
    return Condition("Ready", False, "Creating", f"Unready resources: {listed}")
