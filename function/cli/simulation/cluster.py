"""As much of the API server and of Crossplane as it takes to reconcile a claim over and over."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function import fn
from function.api import names
from function.cli.simulation import pipeline, reconciler
from function.cli.simulation.pipeline import Function, Object
from function.cli.simulation.reconciler import Desired
from function.kinds import manifests
from function.objects import clock
from function.objects.paths import mapping

START = 1_800_000_000.0


class Ref(NamedTuple):
    """Identifies an object."""

    api_version: str
    kind: str
    namespace: str
    name: str


class Stall(NamedTuple):
    """Why a claim is stalled. Both are empty if it is not."""

    reason: str = ""
    message: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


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
    elif _differ(old, new):
        conditions[conditions.index(old)] = {**new, "lastTransitionTime": clock.stamp(now)}


def _differ(old: Object, new: Object) -> bool:
    """Compare conditions as Crossplane does: their generations count only if both have one."""
    was, now = old.get("observedGeneration"), new.get("observedGeneration")
    said = old.get("status"), old.get("reason"), old.get("message")
    return said != (new["status"], new["reason"], new.get("message")) or bool(was and now and was != now)


def mark(body: Object, now: float, type_: str, status: bool | str, reason: str, message: str = "") -> None:
    """Set a condition that is stamped with the object's generation, if it has one."""
    generation = body["metadata"].get("generation")
    set_condition(body, now, type_, status, reason, message=message, observedGeneration=generation)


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
        # What has ever been applied, by type, namespace and claim label (None for any label). Without the
        # label, each identity's search for its own grants would read every grant in the namespace.
        self._index: dict[tuple[str, str, str, str | None], dict[Ref, None]] = defaultdict(dict)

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
        for label in (None, mapping(new["metadata"].get("labels")).get(names.LABEL_CLAIM)):
            self._index[*ref[:3], label][ref] = None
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
        by_key = {part["metadata"]["annotations"][names.RESOURCE_KEY]: part for part in found if part}
        return {key: by_key[key] for key in sorted(by_key)}

    def stall(self, claim: Ref) -> Stall:
        """Return a claim's Stalled condition."""
        conditions = self.objects[claim]["status"]["conditions"]
        stalled = (each for each in conditions if (each["type"], each["status"]) == ("Stalled", "True"))
        return next((Stall(each["reason"], each["message"]) for each in stalled), Stall())

    def lookup(self, selector: fnv1.ResourceSelector) -> Iterable[Object]:
        """Answer a requirement."""
        if selector.HasField("match_labels"):
            label = selector.match_labels.labels.get(names.LABEL_CLAIM)
            refs = self._index.get((selector.api_version, selector.kind, selector.namespace, label), ())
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
        observed = pipeline.state(self.objects[claim], self.parts(claim), self.lookup)
        function = self.function or self.answer
        step = {**_step(claim.kind), "input": self.inputs.get(claim)}
        return pipeline.settle(function, pipeline.first_request(step, observed, self.lookup), self.lookup)

    def reconcile(self, claim: Ref) -> fnv1.RunFunctionResponse:
        """Reconcile a claim once."""
        response = self.call(claim)[1]
        if pipeline.fatal(response) is None:
            self.compose(claim, response)
        else:
            self._act_on(claim, reconciler.decode(response))
        return response

    def advance(self, claim: Ref) -> None:
        """Reconcile a claim once, for a caller that has no use for the response."""
        self.reconcile(claim)

    def warnings(self, claim: Ref) -> list[str]:
        """Return the messages of the events that a further reconcile would record."""
        return [result.message for result in self.call(claim)[1].results]

    def compose(self, claim: Ref, response: fnv1.RunFunctionResponse) -> None:
        """Act on a response that is not fatal."""
        self._act_on(claim, reconciler.decode(response))

    def _act_on(self, claim: Ref, desired: Desired) -> None:
        body = self.objects[claim]
        if desired.fatal is None:
            self._write_parts(claim, desired)
            body["status"] = {**desired.status, "conditions": body.get("status", {}).get("conditions", [])}
        for each in desired.conditions:
            set_condition(body, self.now, each.type, each.status, each.reason, message=each.message)
        for each in reconciler.core_conditions(desired):
            self.mark(body, *each)

    def _write_parts(self, claim: Ref, desired: Desired) -> None:
        """In Crossplane's order: delete what is no longer wanted, store the references, then apply."""
        body, observed = self.objects[claim], self.parts(claim)
        wanted = reconciler.composed(body, observed, desired)
        for key, part in observed.items():
            if key not in wanted:
                self.delete(ref_of(part))
        references = reconciler.resource_refs(body, wanted)
        if references != body["spec"].get("crossplane", {}).get("resourceRefs", []):
            body["spec"] = {**body["spec"], "crossplane": {"resourceRefs": references}}
            body["metadata"]["generation"] += 1
        for manifest in wanted.values():
            self.apply(manifest)

    def mark(self, body: Object, type_: str, status: bool | str, reason: str, message: str = "") -> None:
        """Set a condition at this cluster's time, stamped with the object's generation."""
        mark(body, self.now, type_, status, reason, message)

    def _blank(self) -> Object:
        self._created += 1
        uid = str(uuid.UUID(int=self._created))
        return {"metadata": {"uid": uid, "generation": 0, "creationTimestamp": clock.stamp(self.now)}}
