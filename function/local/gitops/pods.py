"""What a workload's pods need before they can start."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from function.local.gitops import read

# Pods, then everything that embeds a pod template (Deployment, Job, Rollout, Knative Service), then CronJob.
_POD_SPECS = (("spec",), ("spec", "template", "spec"), ("spec", "jobTemplate", "spec", "template", "spec"))


class Need(NamedTuple):
    kind: str
    name: str


def needs(body: dict[str, Any]) -> list[Need]:
    """Return each ServiceAccount and Secret that the object's pods name, once."""
    specs = (read.mapping(body, *path) for path in _POD_SPECS)
    found = (need for spec in specs if read.items(spec, "containers") for need in _needs(spec))
    return list(dict.fromkeys(need for need in found if need.name))


def _needs(spec: dict[str, Any]) -> Iterator[Need]:
    account = read.text(spec, "serviceAccountName") or read.text(spec, "serviceAccount") or "default"
    yield Need("ServiceAccount", account)
    for container in read.items(spec, "initContainers") + read.items(spec, "containers"):
        for variable in read.items(container, "env"):
            yield Need("Secret", read.text(variable, "valueFrom", "secretKeyRef", "name"))
        for source in read.items(container, "envFrom"):
            yield Need("Secret", read.text(source, "secretRef", "name"))
    for volume in read.items(spec, "volumes"):
        yield Need("Secret", read.text(volume, "secret", "secretName"))
        for source in read.items(volume, "projected", "sources"):
            yield Need("Secret", read.text(source, "secret", "name"))
