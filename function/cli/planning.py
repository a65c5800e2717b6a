"""What a set of manifests would become: the real function, run until every claim has settled."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from function.api import names
from function.cli.pipeline import Object
from function.cli.simulation import provider
from function.cli.simulation.cluster import Cluster, Ref
from function.cli.sources import Source, Sources

UNKNOWN = "<known after apply>"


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
