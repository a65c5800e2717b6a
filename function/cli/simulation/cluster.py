"""As much of the API server and of Crossplane as it takes to reconcile a claim over and over."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function import fn, wire
from function.api import manifests, names
from function.cli import pipeline
from function.cli.pipeline import Function, Object
from function.engine import clock

START = 1_800_000_000.0


class Ref(NamedTuple):
    """Identifies an object."""

    api_version: str
    kind: str
    namespace: str
    name: str


def ref_of(body: Object) -> Ref:
    """Return an object's identity."""
    metadata = body["metadata"]
    return Ref(body["apiVersion"], body["kind"], metadata.get("namespace") or "", metadata["name"])


def copied(value: Any) -> Any:
    """Return a deep copy of plain values, in a fraction of the time that `copy.deepcopy` takes."""
    if isinstance(value, dict):
        return {key: item if isinstance(item, str) else copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value


def set_condition(body: Object, now: float, type_: str, status: bool | str, reason: str, **more: Any) -> None:
    """Set a condition. Its time moves only if it says something new."""
    conditions = body.setdefault("status", {}).setdefault("conditions", [])
    new = {"type": type_, "status": str(status), "reason": reason, **{k: v for k, v in more.items() if v}}
    old = next((each for each in conditions if each["type"] == type_), None)
    if old is None:
        conditions.append({**new, "lastTransitionTime": clock.stamp(now)})
    elif old != {**new, "lastTransitionTime": old.get("lastTransitionTime")}:
        conditions[conditions.index(old)] = {**new, "lastTransitionTime": clock.stamp(now)}


@cache
def _step(kind: str) -> Object:
    step: Object = manifests.composition(kind)["spec"]["pipeline"][0]
    return step


class Cluster:
    """Objects, a clock, and Crossplane's composite reconciler."""

    def __init__(self, function: Function | None = None, seed: int = 0) -> None:
        self.function = function
        self.now = START
        self.objects: dict[Ref, Object] = {}
        # The Input of Holdfast's step, for claims whose Composition has one.
        self.inputs: dict[Ref, Object | None] = {}
        # Clusters with different seeds give out different UIDs.
        self._created = seed << 64
        # The annotations of each object's last apply: the next one removes those it no longer has.
        self._applied: dict[Ref, set[str]] = {}
        # What has been applied in each namespace, by type, so that a search by label reads no more.
        self._by_type: dict[tuple[str, str, str], dict[Ref, None]] = defaultdict(dict)

    def apply(self, manifest: Object) -> Object:
        """Create or update an object, keeping its status and what others have added to its metadata."""
        return self._store(copied(manifest))

    def _store(self, manifest: Object) -> Object:
        ref, new = ref_of(manifest), dict(manifest)
        new.pop("status", None)
        old = self.objects.get(ref) or self._blank()
        annotations = new["metadata"].get("annotations") or {}
        others = old["metadata"].get("annotations", {}).keys() - self._applied.get(ref, set())
        self._applied[ref] = set(annotations)
        new["metadata"] = {
            **old["metadata"],
            **new["metadata"],
            "annotations": {**{key: old["metadata"]["annotations"][key] for key in others}, **annotations},
        }
        if machinery := old.get("spec", {}).get("crossplane"):
            new["spec"] = {**new["spec"], "crossplane": machinery}
        if new.get("spec") != old.get("spec"):
            new["metadata"]["generation"] = old["metadata"]["generation"] + 1
        if "status" in old:
            new["status"] = old["status"]
        self.objects[ref] = new
        self._by_type[ref[:3]][ref] = None
        return new

    def delete(self, ref: Ref) -> None:
        """Delete an object. Nothing here has a finalizer."""
        self.objects.pop(ref, None)
        self._applied.pop(ref, None)

    def claims(self) -> list[Ref]:
        """Return every claim."""
        return [ref for ref in self.objects if ref.api_version == names.API_VERSION]

    def parts(self, claim: Ref) -> dict[str, Object]:
        """Return the objects that a claim refers to, by key."""
        references = self.objects[claim]["spec"].get("crossplane", {}).get("resourceRefs", [])
        found = (
            self.objects.get(Ref(r["apiVersion"], r["kind"], claim.namespace, r["name"])) for r in references
        )
        return {part["metadata"]["annotations"][names.RESOURCE_KEY]: part for part in found if part}

    def stall(self, claim: Ref) -> tuple[str, str]:
        """Return the reason and the message with which a claim is stalled; both are empty if it is not."""
        conditions = self.objects[claim]["status"]["conditions"]
        stalled = (each for each in conditions if (each["type"], each["status"]) == ("Stalled", "True"))
        return next(((each["reason"], each["message"]) for each in stalled), ("", ""))

    def lookup(self, selector: fnv1.ResourceSelector) -> Iterable[Object]:
        """Answer a requirement."""
        if selector.HasField("match_labels"):
            refs = self._by_type[selector.api_version, selector.kind, selector.namespace]
            return pipeline.lookup_in([self.objects[ref] for ref in refs if ref in self.objects])(selector)
        found = self.objects.get(
            Ref(selector.api_version, selector.kind, selector.namespace, selector.match_name)
        )
        return [found] if found else []

    def answer(self, request: fnv1.RunFunctionRequest) -> fnv1.RunFunctionResponse:
        """Run the function in this process, on this cluster's clock."""
        return fn.run(request, self.now)

    def call(self, claim: Ref) -> tuple[fnv1.RunFunctionRequest, fnv1.RunFunctionResponse]:
        """Run the claim's Composition, and return the last request and response. It changes nothing."""
        parts = self.parts(claim)
        observed = pipeline.state(self.objects[claim], parts)
        for key, part in parts.items():
            if secret := part.get("spec", {}).get("writeConnectionSecretToRef"):
                details = pipeline.secret_data(claim.namespace, secret["name"], self.lookup)
                observed.resources[key].connection_details.update(details or {})
        function = self.function or self.answer
        step = {**_step(claim.kind), "input": self.inputs.get(claim)}
        return pipeline.settle(function, pipeline.first_request(step, observed, self.lookup), self.lookup)

    def reconcile(self, claim: Ref) -> fnv1.RunFunctionResponse:
        """Reconcile a claim once."""
        response, body = self.call(claim)[1], self.objects[claim]
        error = pipeline.fatal(response)
        if error is None:
            self.compose(claim, response)
        else:
            self.mark(body, "Synced", False, "ReconcileError", error)
        for each in response.conditions:
            status = each.status == fnv1.STATUS_CONDITION_TRUE
            set_condition(body, self.now, each.type, status, each.reason, message=each.message)
        return response

    def advance(self, claim: Ref) -> None:
        """Reconcile a claim once, for a caller that has no use for the response."""
        self.reconcile(claim)

    def warnings(self, claim: Ref) -> list[str]:
        """Return the messages of the events that a further reconcile would record."""
        return [result.message for result in self.call(claim)[1].results]

    def compose(self, claim: Ref, response: fnv1.RunFunctionResponse) -> None:
        """Act on a response: collect what it leaves out, apply the rest, and store the status."""
        desired = response.desired
        parts = {key: wire.plain(each.resource) for key, each in desired.resources.items()}
        ready = desired.composite.ready != fnv1.READY_FALSE and all(
            resource.ready == fnv1.READY_TRUE for resource in desired.resources.values()
        )
        self._compose(claim, parts, wire.plain(desired.composite.resource).get("status", {}), ready=ready)

    def _compose(
        self, claim: Ref, parts: Mapping[str, Mapping[str, Any]], status: Mapping[str, Any], *, ready: bool
    ) -> None:
        body = self.objects[claim]
        for key, part in self.parts(claim).items():
            if key not in parts:
                self.delete(ref_of(part))
        wanted = {key: _composed(key, parts[key], body) for key in sorted(parts)}
        references = [
            {"apiVersion": m["apiVersion"], "kind": m["kind"], "name": m["metadata"]["name"]}
            for m in wanted.values()
        ]
        if references != body["spec"].get("crossplane", {}).get("resourceRefs", []):
            body["spec"] = {**body["spec"], "crossplane": {"resourceRefs": references}}
            body["metadata"]["generation"] += 1
        for manifest in wanted.values():
            self.apply(manifest)
        conditions = body.get("status", {}).get("conditions", [])
        body["status"] = {**status, "conditions": conditions}
        self.mark(body, "Synced", True, "ReconcileSuccess")
        self.mark(body, "Ready", ready, "Available" if ready else "Creating")

    def mark(self, body: Object, type_: str, status: bool, reason: str, message: str = "") -> None:
        """Set a condition that is stamped with the object's generation."""
        generation = body["metadata"]["generation"]
        set_condition(body, self.now, type_, status, reason, message=message, observedGeneration=generation)

    def _blank(self) -> Object:
        self._created += 1
        uid = str(uuid.UUID(int=self._created))
        return {"metadata": {"uid": uid, "generation": 0, "creationTimestamp": clock.stamp(self.now)}}


def _composed(key: str, manifest: Mapping[str, Any], claim: Object) -> Object:
    metadata = dict(manifest["metadata"])
    metadata["namespace"] = claim["metadata"]["namespace"]
    metadata["annotations"] = {**metadata.get("annotations", {}), names.RESOURCE_KEY: key}
    owner = {"apiVersion": claim["apiVersion"], "kind": claim["kind"], "controller": True}
    metadata["ownerReferences"] = [
        {**owner, "name": claim["metadata"]["name"], "uid": claim["metadata"]["uid"]}
    ]
    return {**manifest, "metadata": metadata}
