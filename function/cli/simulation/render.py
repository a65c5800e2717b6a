"""One reconcile of any composite of the v2 API, giving the objects that `crossplane render` prints."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function.cli.repository.fields import merged
from function.cli.simulation import pipeline, reconciler
from function.cli.simulation.cluster import copied, mark, ref_of, set_condition
from function.cli.simulation.pipeline import Function, Lookup, Object, PipelineError
from function.cli.simulation.reconciler import COMPOSITE_LABEL, Desired

# Any time will do for a new condition: it is replaced by the fixed one that `crossplane render` prints.
_NOW = 0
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


def render(
    composite: Object,
    composition: Object,
    functions: Mapping[str, Function],
    observed: Mapping[str, Object],
    others: list[Object],
) -> RenderOutput:
    """Run the pipeline once. `observed` is by key; `others` is whatever else the cluster holds."""
    stored = _as_stored(composite, composition, observed)
    seen = _with_responsive(stored)
    # Of several copies of one object, the last counts.
    cluster = {ref_of(body): body for body in (*observed.values(), *others, stored)}
    lookup = pipeline.lookup_in(cluster.values())
    responses = _run_steps(composition, functions, pipeline.state(seen, observed, lookup), lookup)
    desired = reconciler.decode(*(response for _, response in responses))
    resources = reconciler.composed(stored, observed, desired)

    written = _written(seen, resources, desired)
    if written["status"] == composite.get("status") and not _labels(composite).get(COMPOSITE_LABEL):
        # Crossplane writes no status that has not changed, so its last write is the one that added the label.
        written = stored

    results = [
        *_selection(composite, composition),
        *(result for step, response in responses for result in _results(step, response)),
        *_moved(desired, stored),
        *(_result(f'Composed resource "{key}" is not yet ready') for key in sorted(desired.unready)),
    ]
    return RenderOutput(_stamped(written), [_stamped(body) for body in resources.values()], results)


def _labels(body: Object) -> dict[str, str]:
    return body["metadata"].get("labels") or {}


def _as_stored(composite: Object, composition: Object, observed: Mapping[str, Object]) -> Object:
    machinery: Object = {"compositionRef": {"name": composition["metadata"]["name"]}}
    if observed:
        machinery["resourceRefs"] = [reconciler.reference(body, composite) for body in observed.values()]
    labels = {COMPOSITE_LABEL: reconciler.root_name(composite)}
    metadata = {"uid": uid_of(composite), "resourceVersion": "999", "labels": labels}
    stored: Object = merged(composite, {"metadata": metadata, "spec": {"crossplane": machinery}})
    return stored


def _with_responsive(stored: Object) -> Object:
    """Add the condition that Crossplane sets before it runs the pipeline."""
    conditions = copied((stored.get("status") or {}).get("conditions") or [])
    seen: Object = merged(stored, {"status": {"conditions": conditions}})
    mark(seen, _NOW, "Responsive", True, "WatchCircuitClosed")
    return seen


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


def _written(seen: Object, resources: Mapping[str, Object], desired: Desired) -> Object:
    """Return the fields of the composite that Crossplane applies."""
    conditions = (*(desired.status.get("conditions") or ()), *seen["status"]["conditions"])
    written = {
        "apiVersion": seen["apiVersion"],
        "kind": seen["kind"],
        "metadata": {
            key: seen["metadata"][key] for key in ("name", "namespace") if seen["metadata"].get(key)
        },
        "spec": {"crossplane": {"resourceRefs": reconciler.resource_refs(seen, resources)}},
        "status": {
            **desired.status,
            "conditions": list({each["type"]: each for each in conditions}.values()),
        },
    }
    for each in (*desired.conditions, *reconciler.core_conditions(desired)):
        set_condition(written, _NOW, each.type, each.status, each.reason, message=each.message)
    return written


def _stamped(body: Object) -> Object:
    """Give every condition the same time, so that two renders can be compared."""
    stamped: Object = copied(body)
    if isinstance(status := stamped.get("status"), dict):
        conditions = [c | {"lastTransitionTime": _TRANSITION_TIME} for c in status.get("conditions") or ()]
        status["conditions"] = conditions or None
    return stamped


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


def _moved(desired: Desired, composite: Object) -> list[Object]:
    """Warn of each resource that asked for a namespace other than the composite's."""
    ours = composite["metadata"].get("namespace")
    asked = {key: (body.get("metadata") or {}).get("namespace") for key, body in desired.resources.items()}
    return [
        _result(
            f'cannot create composed resource "{key}" in namespace "{theirs}", '
            f'using XR namespace "{ours}" instead',
            "Warning",
            "NamespaceOverridden",
        )
        for key, theirs in sorted(asked.items())
        if ours and theirs and theirs != ours
    ]
