"""Real kustomize puts the shipped rules where Argo CD and Flux read them."""

import os
import subprocess

import pytest
import yaml

from tests.cluster.harness.objects import load, ref
from tests.cluster.harness.programs import source, tool
from tests.shared import ROOT


def build(folder):
    built = subprocess.run([tool("kubectl"), "kustomize", folder], check=True, capture_output=True)
    return list(yaml.safe_load_all(built.stdout))


def test_each_kustomization_of_the_example_gets_the_health_expressions():
    [patch] = load(ROOT / "package/flux/health-checks.yaml")
    files = [ROOT / "examples/gitops/flux" / name for name in ("holdfast.yaml", "shop.yaml")]
    written = {obj["metadata"]["name"]: obj["spec"] for obj in load(*files)}

    built = {obj["metadata"]["name"]: obj["spec"] for obj in build(ROOT / "examples/gitops/flux")}

    assert built == {name: spec | patch["spec"] for name, spec in written.items()}


@pytest.mark.argocd
def test_argo_cds_own_settings_gain_the_health_rules_and_lose_nothing(tmp_path):
    base = source("argocd") / "manifests/base/config"
    [patch], [stock] = load(ROOT / "package/argocd/argocd-cm.yaml"), load(base / "argocd-cm.yaml")
    kustomization = {
        "namespace": "argocd",
        "resources": [os.path.relpath(base, tmp_path)],
        "components": [os.path.relpath(ROOT / "package/argocd", tmp_path)],
    }
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))

    [settings] = [obj for obj in build(tmp_path) if obj["metadata"]["name"] == "argocd-cm"]

    assert settings["data"] == stock["data"] | patch["data"]


def test_a_helm_release_gets_the_same_expressions_and_the_only_wait_that_reads_them(tmp_path):
    [patch] = load(ROOT / "package/flux/health-checks.yaml")
    spec = {"interval": "10m", "waitStrategy": {"name": "legacy"}}
    release = ref("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "shop", spec=spec)
    components = [os.path.relpath(ROOT / "package/flux", tmp_path)]
    (tmp_path / "release.yaml").write_text(yaml.safe_dump(release))
    (tmp_path / "kustomization.yaml").write_text(
        yaml.safe_dump({"resources": ["release.yaml"], "components": components})
    )

    assert build(tmp_path) == [
        release | {"spec": spec | patch["spec"] | {"waitStrategy": {"name": "poller"}}}
    ]
