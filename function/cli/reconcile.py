"""One reconcile of a composite, giving the objects that `crossplane render` prints.

It follows Crossplane 2.4 for composites of the v2 API. The control-plane suite compares the two outputs.
"""

import copy
import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from crossplane.function import resource
from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function.api import names
from function.cli import pipeline
from function.cli.pipeline import Function, Lookup, Object, PipelineError
from function.cli.repository.fields import merged

_COMPOSITE_LABEL = "crossplane.io/composite"
_CORE_CONDITIONS = ("Ready", "Synced", "Healthy", "UpToDate", "Responsive")
_CONDITION_STATUS = {fnv1.STATUS_CONDITION_TRUE: "True", fnv1.STATUS_CONDITION_FALSE: "False"}
_TRANSITION_TIME = "2024-01-01T00:00:00Z"


@dataclass(frozen=True)
class RenderOutput:
    """The composite as it was last written, its resources in the order of their keys, and the events."""

    composite: Object
    resources: list[Object]
    results: list[Object]


def uid_of(composite: Object) -> str:
    """Return the composite's UID, or the one that `crossplane render` derives when it has none."""
    metadata = composite["metadata"]
    kind = f"{composite['apiVersion']}, Kind={composite['kind']}"
    name = "\0".join([kind, metadata.get("namespace") or "", metadata["name"]])
    return metadata.get("uid") or str(uuid.uuid5(uuid.UUID(int=0), name))


def reconcile(
    composite: Object,
    composition: Object,
    functions: Mapping[str, Function],
    observed: Mapping[str, Object],
    others: list[Object],
) -> RenderOutput:
    """Run the pipeline once. `observed` is by key; `others` is whatever else the cluster holds."""
    stored = _as_stored(composite, composition, observed)
    seen = _with_conditions(stored, [_responsive(stored)])
    lookup = pipeline.lookup_in(_distinct([*observed.values(), *others, stored]))
    responses = _run_steps(composition, functions, _observed_state(seen, observed, lookup), lookup)
    desired = responses[-1][1].desired

    wanted = {
        key: resource.struct_to_dict(desired.resources[key].resource) for key in sorted(desired.resources)
    }
    resources = [_composed(key, body, stored, observed.get(key)) for key, body in wanted.items()]
    unready = [key for key in wanted if desired.resources[key].ready != fnv1.READY_TRUE]

    written = _written(seen, resources, desired)
    conditions = [c for _, response in responses for c in _conditions(response)]
    synced = _condition("Synced", "True", "ReconcileSuccess")
    written = _with_conditions(written, [*conditions, synced, _ready(desired, unready)])
    if written["status"] == composite.get("status") and not _labels(composite).get(_COMPOSITE_LABEL):
        # Core writes no status that has not changed, so its last write is the one that added the label.
        written = stored

    results = [
        *_selection(composite, composition),
        *(result for step, response in responses for result in _results(step, response)),
        *_moved(wanted, stored),
        *(_result(f'Composed resource "{key}" is not yet ready') for key in unready),
    ]
    return RenderOutput(_stamped(written), [_stamped(body) for body in resources], results)


def _labels(body: Object) -> dict[str, str]:
    return body["metadata"].get("labels") or {}


def _as_stored(composite: Object, composition: Object, observed: Mapping[str, Object]) -> Object:
    name = _labels(composite).get(_COMPOSITE_LABEL) or composite["metadata"]["name"]
    machinery: Object = {"compositionRef": {"name": composition["metadata"]["name"]}}
    if observed:
        machinery["resourceRefs"] = [_reference(body, composite) for body in observed.values()]
    metadata = {"uid": uid_of(composite), "resourceVersion": "999", "labels": {_COMPOSITE_LABEL: name}}
    stored: Object = merged(composite, {"metadata": metadata, "spec": {"crossplane": machinery}})
    return stored


def _distinct(objects: list[Object]) -> list[Object]:
    """Keep the last of several copies of one object."""
    by_identity = {
        (o["apiVersion"], o["kind"], o["metadata"].get("namespace"), o["metadata"]["name"]): o
        for o in objects
    }
    return list(by_identity.values())


def _observed_state(composite: Object, observed: Mapping[str, Object], lookup: Lookup) -> fnv1.State:
    state = pipeline.state(composite, observed)
    for key, body in observed.items():
        if reference := (body.get("spec") or {}).get("writeConnectionSecretToRef"):
            namespace = body["metadata"].get("namespace") or reference.get("namespace")
            details = pipeline.secret_data(namespace, reference.get("name"), lookup)
            state.resources[key].connection_details.update(details or {})
    return state


def _run_steps(
    composition: Object, functions: Mapping[str, Function], observed: fnv1.State, lookup: Lookup
) -> list[tuple[str, fnv1.RunFunctionResponse]]:
    responses = []
    response = None
    for step in composition["spec"]["pipeline"]:
        try:
            response = pipeline.run_step(
                step, functions[step["functionRef"]["name"]], observed, lookup, response
            )
        except PipelineError as error:
            raise PipelineError(f'pipeline step "{step["step"]}": {error}') from None
        if (message := pipeline.fatal(response)) is not None:
            raise PipelineError(f'pipeline step "{step["step"]}" returned a fatal result: {message}')
        responses.append((step["step"], response))
    return responses


def _composed(key: str, body: Object, composite: Object, observed: Object | None) -> Object:
    """Add what core adds to a desired resource."""
    if not body.get("apiVersion") or not body.get("kind"):
        raise PipelineError(f'composed resource "{key}" has no apiVersion or no kind')
    owner, prefix = composite["metadata"], _labels(composite)[_COMPOSITE_LABEL]
    added = {"annotations": {names.RESOURCE_KEY: key}, "labels": {_COMPOSITE_LABEL: prefix}}
    metadata = merged(body.get("metadata"), added)
    if observed:
        # Core cannot rename what it has already made.
        for field in ("name", "namespace", "generateName"):
            metadata.pop(field, None)
            if observed["metadata"].get(field):
                metadata[field] = observed["metadata"][field]
    if owner.get("namespace"):
        metadata["namespace"] = owner["namespace"]
    if not metadata.get("name"):
        stem = metadata.setdefault("generateName", f"{prefix}-").removesuffix("-")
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
    return body | {"metadata": metadata | {"ownerReferences": [*owners, controller]}}


def _reference(body: Object, composite: Object) -> dict[str, str]:
    reference = {"apiVersion": body["apiVersion"], "kind": body["kind"], "name": body["metadata"]["name"]}
    if body["metadata"].get("namespace") and not composite["metadata"].get("namespace"):
        reference["namespace"] = body["metadata"]["namespace"]
    return reference


def _written(seen: Object, resources: list[Object], desired: fnv1.State) -> Object:
    """Return the fields of the composite that core applies."""
    references = [_reference(body, seen) for body in resources]
    status = resource.struct_to_dict(desired.composite.resource).get("status") or {}
    written = {
        "apiVersion": seen["apiVersion"],
        "kind": seen["kind"],
        "metadata": {
            key: seen["metadata"][key] for key in ("name", "namespace") if seen["metadata"].get(key)
        },
        "spec": {"crossplane": {"resourceRefs": sorted(references, key=lambda r: "".join(r.values()))}},
        "status": status,
    }
    return _with_conditions(written, seen["status"]["conditions"])


def _condition(type_: str, status: str, reason: str, message: str = "") -> Object:
    return {"type": type_, "status": status, "reason": reason} | ({"message": message} if message else {})


def _responsive(composite: Object) -> Object:
    generation = composite["metadata"].get("generation")
    stamp = {"observedGeneration": generation} if generation else {}
    return _condition("Responsive", "True", "WatchCircuitClosed") | stamp


def _conditions(response: fnv1.RunFunctionResponse) -> list[Object]:
    return [
        _condition(c.type, _CONDITION_STATUS.get(c.status, "Unknown"), c.reason, c.message)
        for c in response.conditions
        if c.type not in _CORE_CONDITIONS
    ]


def _ready(desired: fnv1.State, unready: list[str]) -> Object:
    if desired.composite.ready == fnv1.READY_FALSE:
        return _condition("Ready", "False", "Creating")
    if desired.composite.ready == fnv1.READY_TRUE or not unready:
        return _condition("Ready", "True", "Available")
    names = unready if len(unready) <= 3 else [*unready[:3], f"{len(unready) - 3} more"]
    listed = ", ".join(names) if len(names) < 3 else f"{', '.join(names[:-1])}, and {names[-1]}"
    return _condition("Ready", "False", "Creating", f"Unready resources: {listed}")


def _with_conditions(body: Object, conditions: list[Object]) -> Object:
    """Set conditions by type. One that says nothing new keeps its place and its time."""
    by_type = {old["type"]: old for old in (body.get("status") or {}).get("conditions") or ()}
    for new in conditions:
        old = by_type.get(new["type"], {})
        stamped = ["observedGeneration"] if "observedGeneration" in old.keys() & new.keys() else []
        if any(old.get(field) != new.get(field) for field in ("status", "reason", "message", *stamped)):
            by_type[new["type"]] = new
    updated: Object = merged(body, {"status": {"conditions": list(by_type.values())}})
    return updated


def _stamped(body: Object) -> Object:
    """Give every condition the same time, so that two renders can be compared."""
    body = copy.deepcopy(body)
    if isinstance(status := body.get("status"), dict):
        conditions = [c | {"lastTransitionTime": _TRANSITION_TIME} for c in status.get("conditions") or ()]
        status["conditions"] = conditions or None
    return body


def _result(message: str, severity: str = "Normal", reason: str = "") -> Object:
    return {
        "apiVersion": "render.crossplane.io/v1beta1",
        "kind": "Result",
        "severity": severity,
        "reason": reason or "ComposeResources",
        "message": message,
    }


def _selection(composite: Object, composition: Object) -> list[Object]:
    name = composition["metadata"]["name"]
    if ((composite.get("spec") or {}).get("crossplane") or {}).get("compositionRef") == {"name": name}:
        return []
    return [_result(f"Successfully selected composition: {name}", reason="SelectComposition")]


def _results(step: str, response: fnv1.RunFunctionResponse) -> list[Object]:
    return [
        _result(
            f'Pipeline step "{step}": {result.message}',
            "Normal" if result.severity == fnv1.SEVERITY_NORMAL else "Warning",
            result.reason,
        )
        for result in response.results
    ]


def _moved(wanted: Mapping[str, Object], composite: Object) -> list[Object]:
    """Warn of each resource that asked for a namespace other than the composite's."""
    ours = composite["metadata"].get("namespace")
    asked = {key: (body.get("metadata") or {}).get("namespace") for key, body in wanted.items()}
    return [
        _result(
            f'cannot create composed resource "{key}" in namespace "{theirs}", '
            f'using XR namespace "{ours}" instead',
            "Warning",
            "NamespaceOverridden",
        )
        for key, theirs in asked.items()
        if ours and theirs and theirs != ours
    ]
