"""What a workload's pods need before they can start."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from function.cli.repository import fields

# Pods, then everything that embeds a pod template (Deployment, Job, Rollout, Knative Service), then CronJob.
_POD_SPECS = (("spec",), ("spec", "template", "spec"), ("spec", "jobTemplate", "spec", "template", "spec"))


class Need(NamedTuple):
    kind: str
    name: str


def needs(body: dict[str, Any]) -> list[Need]:
    """Return each ServiceAccount and Secret that the object's pods name, once."""
    specs = (fields.mapping(body, *path) for path in _POD_SPECS)
    found = (need for spec in specs if fields.items(spec, "containers") for need in _needs(spec))
    return list(dict.fromkeys(need for need in found if need.name))


def _needs(spec: dict[str, Any]) -> Iterator[Need]:
    account = fields.text(spec, "serviceAccountName") or fields.text(spec, "serviceAccount") or "default"
    yield Need("ServiceAccount", account)
    for container in fields.items(spec, "initContainers") + fields.items(spec, "containers"):
        for variable in fields.items(container, "env"):
            yield Need("Secret", fields.text(variable, "valueFrom", "secretKeyRef", "name"))
        for source in fields.items(container, "envFrom"):
            yield Need("Secret", fields.text(source, "secretRef", "name"))
    for volume in fields.items(spec, "volumes"):
        yield Need("Secret", fields.text(volume, "secret", "secretName"))
        for source in fields.items(volume, "projected", "sources"):
            yield Need("Secret", fields.text(source, "secret", "name"))
