"""What each kind hands to an application, found by planning the kind's example on each cloud."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from function.api import names
from function.cli import planning
from function.cli.repository import load
from function.cli.sources import Source, Sources
from function.kinds.registry import CLOUDS, REGISTRY, parse_claim

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_ENVIRONMENTS = {"aws": EXAMPLES / "shop/environment.yaml", "gcp": EXAMPLES / "gcp/environment.yaml"}


class Binding(NamedTuple):
    """A settled claim's Secret, which is empty if it has none, and the names of its outputs."""

    kind: str
    cloud: str
    secret_name: str
    secret: dict[str, str]
    outputs: set[str]


def bindings() -> Iterator[Binding]:
    """Yield one for each kind on each cloud. The claim is called `name`."""
    for cloud in CLOUDS:
        [environment] = load([_ENVIRONMENTS[cloud]])
        sources = []
        for name, kind in REGISTRY.kinds.items():
            metadata = {"name": "name", "namespace": "shop"}
            spec = {"owner": "payments", **kind.example}
            body = {"apiVersion": names.API_VERSION, "kind": name, "metadata": metadata, "spec": spec}
            sources.append(Source(replace(environment, body=body), parse_claim(body)))
        for planned in planning.plan(Sources(sources, [environment])):
            name = planned.source.claim.kind
            if planned.refusal:
                raise ValueError(f"{_ENVIRONMENTS[cloud]} does not serve {name}: {planned.refusal}")
            secret_name = planned.status.get("binding", {}).get("name", "")
            secret = planned.resources[names.BINDING_KEY + secret_name]["stringData"] if secret_name else {}
            yield Binding(name, cloud, secret_name, secret, set(planned.status["outputs"]))
