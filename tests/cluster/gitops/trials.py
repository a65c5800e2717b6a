"""Playing a row's moves under a real engine, and seeing which of them delete a claim."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from function.api import names
from function.kinds import manifests
from tests.cluster.gitops.drivers import Driver
from tests.cluster.gitops.flux import Object
from tests.cluster.gitops.rows import ADD, DELETE, EDIT, REMOVE, Move, Row
from tests.cluster.harness.kube import Kube
from tests.cluster.harness.objects import ref, terminating
from tests.cluster.harness.waiting import until

KIND = "BucketClaim"


def claim_crd() -> Object:
    """Return a CRD with the shipped schema. What an engine deletes does not depend on Crossplane."""
    xrd = manifests.xrd(KIND)
    [version] = xrd["spec"]["versions"]
    spec = {key: xrd["spec"][key] for key in ("group", "names", "scope")}
    spec["versions"] = [
        {"name": version["name"], "schema": version["schema"], "served": True, "storage": True}
    ]
    return ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", xrd["metadata"]["name"], spec=spec)


class Deletions:
    """Every deletion of a claim, even of one that is made again at once."""

    def __init__(self, kube: Kube) -> None:
        self._kube, self._markers = kube, itertools.count()
        self._seen: set[str] = set()
        self._deleted: list[str] = []
        self.watch = kube.watch(ref(names.API_VERSION, KIND), self._note)

    def _note(self, event: str, claim: Object) -> None:
        if event == "DELETED" or terminating(claim):
            self._deleted.append(claim["metadata"]["name"])
        self._seen.add(claim["metadata"]["name"])

    def count(self, name: str) -> int:
        """Return how many events have shown a claim's deletion, once the watch has caught up."""
        marker = f"marker-{next(self._markers)}"
        self._kube.create(ref(names.API_VERSION, KIND, marker, "default", spec={"owner": "tests"}))
        until(lambda: marker in self._seen, "the watch to catch up")
        return self._deleted.count(name)


class Trial:
    """A row's repository. It has one claim for each move, all written alike."""

    def __init__(self, kube: Kube, deletions: Deletions, driver: Driver, row: Row) -> None:
        self._kube, self._deletions, self._driver, self._row = kube, deletions, driver, row
        self._name = driver.unit["metadata"]["name"]
        self._commits = itertools.count()
        self.repository = driver.repository
        self.first_revision = ""
        self.deleted_by: set[Move] = set()

    def play(self) -> "Trial":
        self._kube.apply(ref("v1", "Namespace", self._name))
        self._sync_well(REMOVE, EDIT, DELETE)
        self.first_revision = self.repository.revision
        assert all(self._kube.get(self._claim(move)) for move in (REMOVE, EDIT, DELETE))

        with self._watching(REMOVE):
            self._sync_well(EDIT, DELETE)

        with self._watching(EDIT, ADD):
            outcome = self._driver.sync(self._objects(ADD, EDIT, DELETE, edited=True))
        assert outcome.succeeded or self._refused(outcome.message), outcome.message

        assert self._kube.get(self._claim(DELETE)), "no claim is left for the last move"
        with self._watching(DELETE):
            self._kube.delete(self._driver.unit)
            self._kube.wait_gone(self._driver.unit)
        return self

    def _sync_well(self, *moves: Move) -> None:
        outcome = self._driver.sync(self._objects(*moves))
        assert outcome.succeeded, outcome.message

    def _refused(self, message: str) -> bool:
        """Tell whether a sync failed over the edit, and not by accident. A rollback's message hides why."""
        status = self._kube.get(self._driver.unit)["status"]
        return any(f"spec.{field}: " in f"{message} {status}" for field in self._row.edit)

    @contextmanager
    def _watching(self, *moves: Move) -> Iterator[None]:
        claims = {move: self._claim(move)["metadata"] for move in moves}
        before = {move: self._deletions.count(claim["name"]) for move, claim in claims.items()}
        yield
        for move, claim in claims.items():
            # Flux does not wait for a Namespace that it has deleted to be emptied.
            home = self._kube.get(ref("v1", "Namespace", claim["namespace"]))
            if home and terminating(home):
                self._kube.wait_gone(self._claim(move))
            if self._deletions.count(claim["name"]) > before[move]:
                self.deleted_by.add(move)

    def _objects(self, *moves: Move, edited: bool = False) -> list[Object]:
        # It differs in each commit, so that Argo CD always has something to sync.
        objects = [ref("v1", "ConfigMap", "commit", self._name, data={"number": str(next(self._commits))})]
        for move in moves:
            claim = self._claim(move)
            if edited and move is EDIT:
                claim["spec"] |= self._row.edit
            objects.append(claim)
            if self._row.namespace is not None and move is not ADD:
                home = ref("v1", "Namespace", claim["metadata"]["namespace"])
                home["metadata"]["annotations"] = dict(self._row.namespace)
                objects.append(home)
        return objects

    def _claim(self, move: Move) -> Object:
        name = f"{self._name}-{move}"
        namespace = self._name if self._row.namespace is None or move is ADD else name
        claim = ref(
            names.API_VERSION, KIND, name, namespace, spec={"owner": "payments", "storageName": str(move)}
        )
        claim["metadata"] |= {"annotations": dict(self._row.annotations), "labels": dict(self._row.labels)}
        return claim
