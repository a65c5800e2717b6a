"""What a set of manifests would become: the real function, run until every claim has settled."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from function.api import names
from function.api.claims import Claim, parse_claim
from function.api.environment import parse_environment
from function.api.errors import InvalidError
from function.engine.paths import mapping, mappings
from function.local.documents import Document, InputError
from function.local.pipeline import Object
from function.local.simulation import provider
from function.local.simulation.cluster import Cluster, Ref

UNKNOWN = "<known after apply>"


@dataclass(frozen=True)
class Source:
    """A claim, and where it was written."""

    document: Document
    claim: Claim
    # The Input of Holdfast's step, if the claim names a Composition that is among the manifests.
    step_input: Object | None = None

    @property
    def ref(self) -> Ref:
        """Its identity in the cluster."""
        return Ref(names.API_VERSION, self.claim.kind, self.claim.namespace, self.claim.name)


@dataclass(frozen=True)
class Sources:
    """The claims among some manifests, and the environments that they name."""

    claims: list[Source]
    environments: list[Document]


@dataclass(frozen=True)
class Planned:
    """One claim, settled."""

    source: Source
    status: Object
    # By key, in wave order.
    resources: dict[str, Object]
    # Why it cannot be fulfilled; empty if it can.
    refusal: str
    warnings: list[str]


def find(documents: Sequence[Document], namespace: str = "default") -> Sources:
    """Pick out and validate claims and environments. Raise `InputError` with every fault found."""
    claims: dict[Ref, Source] = {}
    configs: dict[str, list[Document]] = {}
    faults: list[str] = []
    inputs = {each.name: _step_input(each) for each in documents if each.kind == "Composition"}
    for document in documents:
        if document.kind == names.ENVIRONMENT_KIND:
            configs.setdefault(document.name, []).append(document)
        elif _is_claim(document):
            try:
                step_input = inputs.get(str(document.get("spec", "crossplane", "compositionRef", "name")))
                source = Source(document, parse_claim(_in_namespace(document, namespace)), step_input)
            except InvalidError as error:
                faults += _located(document, error)
                continue
            if (first := claims.setdefault(source.ref, source)) is not source:
                faults.append(_repeated(document, first.document))
    # Any other EnvironmentConfig may be some other function's.
    named = sorted({source.claim.spec.environment for source in claims.values()} & configs.keys())
    for first_config, *others in (configs[name] for name in named):
        faults += [_repeated(other, first_config) for other in others]
        try:
            parse_environment(first_config.get("data"))
        except InvalidError as error:
            faults += _located(first_config, error)
    if faults:
        raise InputError("\n".join(faults))
    return Sources(list(claims.values()), [configs[name][0] for name in named])


def load_into(cluster: Cluster, sources: Sources, token: str = "unknown") -> None:
    """Apply claims and environments. Every password Secret is taken to exist, and none is ever read."""
    for config in sources.environments:
        kind = {"apiVersion": names.ENVIRONMENT_API_VERSION, "kind": names.ENVIRONMENT_KIND}
        cluster.apply({**kind, "metadata": {"name": config.name}, "data": config.get("data")})
    passwords: dict[tuple[str, str], dict[str, str]] = {}
    for source in sources.claims:
        claim = source.claim
        metadata = {
            "name": claim.name,
            "namespace": claim.namespace,
            "annotations": claim.metadata.annotations,
        }
        if claim.metadata.uid:
            metadata["uid"] = claim.metadata.uid
        spec = claim.spec.model_dump(by_alias=True, exclude_none=True, exclude_unset=True)
        cluster.apply(
            {"apiVersion": names.API_VERSION, "kind": claim.kind, "metadata": metadata, "spec": spec}
        )
        cluster.inputs[source.ref] = source.step_input
        if ref := spec.get("passwordSecretRef"):
            # Long enough for every cloud.
            passwords.setdefault((claim.namespace, ref["name"]), {})[ref["key"]] = token * 3
    for (namespace, name), values in passwords.items():
        cluster.apply(provider.secret(namespace, name, values))


def plan(sources: Sources, cluster: Cluster | None = None) -> list[Planned]:
    """Settle the claims, and mark every value that only the cloud can know.

    Those are found by settling twice against clouds that answer differently, which also catches
    the hashes that are derived from their answers.
    """
    one, other = cluster or Cluster(), Cluster(seed=1)
    for each, token in ((one, "unknown1"), (other, "unknown2")):
        load_into(each, sources, token)
        provider.settle(each, token)
    planned = []
    for source in sources.claims:
        status, resources = _marked(_result(one, source.ref), _result(other, source.ref))
        conditions = one.objects[source.ref]["status"]["conditions"]
        stalled = next(each for each in conditions if each["type"] == "Stalled")
        refusal = f"{stalled['reason']}: {stalled['message']}" if stalled["status"] == "True" else ""
        warnings = [] if refusal else [result.message for result in one.call(source.ref)[1].results]
        planned.append(Planned(source, status, dict(resources), refusal, warnings))
    return planned


def _is_claim(document: Document) -> bool:
    """Take near misses for claims too, so that a typo is an error rather than an empty plan."""
    return "holdfast" in document.api_version.lower() and document.kind != "Input"


def _step_input(composition: Document) -> Object | None:
    inputs = (mapping(step.get("input")) for step in mappings(composition.get("spec", "pipeline")))
    return next((each for each in inputs if each.get("apiVersion") == names.INPUT_API_VERSION), None)


def _in_namespace(document: Document, namespace: str) -> Object:
    metadata = document.get("metadata")
    if not isinstance(metadata, dict):
        return document.body
    return {**document.body, "metadata": {**metadata, "namespace": metadata.get("namespace") or namespace}}


def _located(document: Document, error: InvalidError) -> list[str]:
    return [f"{document.where_of(problem.path)}: {problem}" for problem in error.problems]


def _repeated(document: Document, first: Document) -> str:
    return f"{document.where}: {document.kind} {document.name} is also defined at {first.where}"


def _result(cluster: Cluster, claim: Ref) -> list[Any]:
    status = {key: value for key, value in cluster.objects[claim]["status"].items() if key != "conditions"}
    parts = cluster.parts(claim)
    keys = [entry["key"] for entry in status.get("inventory", ()) if entry["key"] in parts]
    return [status, [[key, _as_applied(parts[key])] for key in keys]]


def _as_applied(part: Object) -> Object:
    """Leave out what the simulation added, and spell out a Secret, which holds no real password."""
    metadata = {key: part["metadata"][key] for key in ("name", "namespace", "labels", "annotations")}
    metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k != names.CREATE_PENDING}
    manifest = {key: value for key, value in part.items() if key not in ("status", "data")}
    if "data" in part:
        manifest["stringData"] = {
            key: base64.b64decode(value).decode() for key, value in part["data"].items()
        }
    return {**manifest, "metadata": metadata}


def _marked(one: Any, other: Any) -> Any:
    if one == other:
        return one
    if isinstance(one, dict):
        return {key: _marked(value, other[key]) for key, value in one.items()}
    if isinstance(one, list):
        return [_marked(*pair) for pair in zip(one, other, strict=True)]
    words = [re.split(r"([^A-Za-z0-9]+)", str(each)) for each in (one, other)]
    if len(words[0]) != len(words[1]):
        return UNKNOWN
    return "".join(word if word == twin else UNKNOWN for word, twin in zip(*words, strict=True))
