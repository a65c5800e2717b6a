"""The example's bucket and Deployment under Flux, in two Kustomizations, the second waiting for the first."""

import shutil
from pathlib import Path

import yaml

from tests.cluster.gitops.argo import EXAMPLE
from tests.cluster.gitops.flux import CHART, Flux, Object, Source
from tests.cluster.harness.kube import Kube
from tests.cluster.harness.objects import condition, dig, load
from tests.cluster.harness.plane import Plane
from tests.cluster.harness.team import Team
from tests.cluster.harness.waiting import until
from tests.shared import ROOT


def build(kube: Kube, folder: Path) -> list[Object]:
    return list(yaml.safe_load_all(kube.run("kubectl", "kustomize", folder).stdout))


class FluxShop:
    """With `helm`, the first Kustomization holds a HelmRelease whose values are the claim.

    With `rules`, whatever applies the claim gets Holdfast's health rule, put there as the docs say.
    """

    def __init__(self, plane: Plane, flux: Flux, *, helm: bool, rules: bool) -> None:
        self.kube, self.team, self._helm = plane.kube, Team(plane, "aws", "flux").__enter__(), helm
        name = self.team.namespace
        self.bucket = self.team.claim("BucketClaim")
        [self.deployment] = load(EXAMPLE / "shop/workload")
        self.deployment["metadata"]["namespace"] = name

        self.source = source = Source(flux, name)
        self.release = source.release(name, "./chart")
        # Otherwise each commit would first upgrade the release with its old values.
        del self.release["spec"]["chart"]["spec"]["reconcileStrategy"]
        self.storage = source.kustomization(f"{name}-storage", "./storage", wait=True)
        self.workload = source.kustomization(name, "./workload", dependsOn=[{"name": f"{name}-storage"}])
        source.write("chart/Chart.yaml", CHART)
        source.write("chart/templates/claim.yaml", "{{ toYaml .Values.claim }}\n")
        source.write("cluster/objects.yaml", [self.storage, self.workload])
        shutil.copytree(ROOT / "package/flux", source.folder / "rules")
        for folder, applies_the_claim in (("cluster", not helm), ("storage", helm)):
            components = ["../rules"] if rules and applies_the_claim else []
            source.write(
                f"{folder}/kustomization.yaml", [{"resources": ["objects.yaml"], "components": components}]
            )

    def push(self, image: str) -> None:
        first = not self.source.revision
        self.release["spec"]["values"] = {"claim": self.bucket}
        self.deployment["spec"]["template"]["spec"]["containers"][0]["image"] = image
        self.source.write("storage/objects.yaml", [self.release if self._helm else self.bucket])
        self.source.write("workload/objects.yaml", [self.deployment])
        self.source.commit()
        if first:
            self.kube.apply_all(build(self.kube, self.source.folder / "cluster"))

    @property
    def image(self) -> str | None:
        """The image that the cluster has been told to run, if any."""
        containers = dig(self.kube.get(self.deployment), "spec", "template", "spec", "containers")
        return containers and containers[0]["image"]

    def gets(self, image: str) -> None:
        until(lambda: self.image == image, f"the Deployment's image to be {image}")

    def failure(self) -> str:
        """Wait until the last commit has failed and the workload is held; return what Flux blames."""
        ready = self.source.outcome(self.storage)
        assert (ready["status"], ready["reason"]) == ("False", "HealthCheckFailed"), ready
        self.kube.wait(
            self.workload, lambda found: condition(found, "Ready")["reason"] == "DependencyNotReady"
        )
        return (condition(self.kube.get(self.release), "Ready") if self._helm else ready)["message"]
