"""One way to work the three engines: commit some objects, learn whether they synced, delete the whole."""

from typing import Any, NamedTuple, Protocol

from tests.cluster.gitops.argo import App, Argo
from tests.cluster.gitops.flux import CHART, Flux, Object, Source
from tests.cluster.gitops.git import Repository

# Where a repository keeps its Application, Kustomization or HelmRelease, for `holdfast check` to find.
UNITS = "cluster/app.yaml"


class Outcome(NamedTuple):
    succeeded: bool
    message: str


class Driver(Protocol):
    repository: Repository
    unit: Object

    def sync(self, objects: list[Object]) -> Outcome:
        """Commit these as all that the unit consists of, and wait until the engine has finished."""


class Application:
    def __init__(self, argo: Argo, name: str, policy: dict[str, Any]) -> None:
        self._app = App(argo, name)
        self.repository, self.unit = self._app.repository, self._app.manifest
        self.unit["spec"]["syncPolicy"] |= {"retry": {"limit": 0}, **policy}
        self.repository.git("remote", "add", "origin", self.repository.folder.as_uri())
        self.repository.write(UNITS, [self.unit])

    def sync(self, objects: list[Object]) -> Outcome:
        self._app.push(*objects)
        operation = self._app.outcome()
        return Outcome(operation["phase"] == "Succeeded", operation["message"])


class Kustomization:
    FILE = "app/objects.yaml"

    def __init__(self, flux: Flux, name: str, spec: dict[str, Any]) -> None:
        self.repository = Source(flux, name)
        self.unit = self._define(name, spec)
        self.repository.write(UNITS, [self.repository.manifest, self.unit])

    def _define(self, name: str, spec: dict[str, Any]) -> Object:
        return self.repository.kustomization(name, "./app", **spec)

    def sync(self, objects: list[Object]) -> Outcome:
        first = not self.repository.revision
        self.repository.write(self.FILE, objects)
        self.repository.commit()
        if first:
            self.repository.kube.apply(self.unit)
        ready = self.repository.outcome(self.unit)
        return Outcome(ready["status"] == "True", ready["message"])


class HelmRelease(Kustomization):
    FILE = "app/templates/objects.yaml"

    def _define(self, name: str, spec: dict[str, Any]) -> Object:
        self.repository.write("app/Chart.yaml", CHART)
        return self.repository.release(name, "./app", **spec)
