"""Real Flux: its source, kustomize and helm controllers, syncing from Git repositories on loopback."""

from typing import Any

from tests.cluster.gitops.git import BRANCH, Repository, serving
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.objects import condition, dig, is_true, load, ref
from tests.cluster.harness.programs import free_port, source, tool

Object = dict[str, Any]

NAMESPACE = "flux-system"
CONTROLLERS = ("source-controller", "kustomize-controller", "helm-controller")
CHART = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
# So long that only a commit starts a sync.
NEVER = "1h"


class Flux:
    """One installation, with its default feature gates."""

    def __init__(self, cluster: Cluster) -> None:
        self.kube, self.folder = cluster.kube, cluster.folder / NAMESPACE
        cluster.namespace(NAMESPACE)
        self.kube.apply_all(load(*(source(name) / "config/crd/bases" for name in CONTROLLERS)))
        self.url = cluster.cleanup.enter_context(serving(self.folder / "repositories"))
        artifacts, address = self.folder / "artifacts", f"127.0.0.1:{free_port()}"
        artifacts.mkdir(parents=True)
        storage = [
            f"--storage-path={artifacts}",
            f"--storage-addr={address}",
            f"--storage-adv-addr={address}",
        ]
        for name in CONTROLLERS:
            command = [
                tool(name),
                "--metrics-addr=0",
                f"--health-addr=127.0.0.1:{free_port()}",
                # A sync that waits for a claim keeps its worker.
                "--concurrent=20",
                "--requeue-dependency=1s",
                *(storage if name == "source-controller" else ()),
            ]
            env = {"HOME": self.folder, "TMPDIR": self.folder, "RUNTIME_NAMESPACE": NAMESPACE}
            cluster.start(name, command, self.kube.env | env)


class Source(Repository):
    """A repository with the GitRepository that fetches it."""

    def __init__(self, flux: Flux, name: str) -> None:
        super().__init__(flux.folder / "repositories" / name)
        self.kube, self.name = flux.kube, name
        spec = {"url": f"{flux.url}/{name}", "ref": {"branch": BRANCH}, "interval": NEVER}
        self.manifest = ref("source.toolkit.fluxcd.io/v1", "GitRepository", name, NAMESPACE, spec=spec)
        self.git("remote", "add", "origin", spec["url"])

    def commit(self) -> None:
        """Commit the work tree, and tell Flux as a webhook would."""
        super().commit()
        annotations = {"reconcile.fluxcd.io/requestedAt": self.revision}
        self.kube.apply(
            self.manifest | {"metadata": self.manifest["metadata"] | {"annotations": annotations}}
        )

    def kustomization(self, name: str, path: str, **spec: Any) -> Object:
        spec = {"sourceRef": self._reference, "path": path, "interval": NEVER, "prune": True, **spec}
        return ref("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, NAMESPACE, spec=spec)

    def release(self, name: str, path: str, **spec: Any) -> Object:
        """Return a HelmRelease of a chart in this repository. By default each commit upgrades it."""
        chart = {"chart": path, "sourceRef": self._reference, "reconcileStrategy": "Revision"}
        spec = {"chart": {"spec": chart}, "interval": NEVER, **spec}
        return ref("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, NAMESPACE, spec=spec)

    def outcome(self, unit: Object) -> Object:
        """Wait until a Kustomization or HelmRelease has done all it will about the last commit.

        Returns its Ready condition.
        """
        done = _release_done if unit["kind"] == "HelmRelease" else _kustomization_done
        found = self.kube.wait(unit, lambda found: done(found, self.revision), f"done with {self.revision}")
        return condition(found, "Ready")

    @property
    def _reference(self) -> Object:
        return {"kind": "GitRepository", "name": self.name}


def _kustomization_done(found: Object, revision: str) -> bool:
    ready = condition(found, "Ready")
    if ready.get("status") == "False" and ready["reason"] != "DependencyNotReady":
        return revision in dig(found, "status", "lastAttemptedRevision", default="")
    return is_true(found, "Ready") and revision in dig(found, "status", "lastAppliedRevision", default="")


def _release_done(found: Object, revision: str) -> bool:
    # A chart's version ends in the start of its commit. Stalled means that no retry is left.
    attempted = dig(found, "status", "lastAttemptedRevision", default="").endswith(revision[:12])
    resting = not is_true(found, "Reconciling")
    return attempted and resting and (is_true(found, "Ready") or is_true(found, "Stalled"))
