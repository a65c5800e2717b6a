"""The uninstall hook's command on its own, where a wrong "nothing is left" would let Helm go on."""

import json
import shutil
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from function.cli.commands import pre_delete
from tests.cluster.chart.samples import managed
from tests.cluster.harness.objects import ref

GROUP = "elasticache.aws.upbound.io"


@pytest.fixture
def guard(bare_cluster):
    target = {"apiVersion": "v1", "kind": "Namespace", "resourceRef": {"name": "shop"}}
    spec = {"of": target, "reason": "a test"}
    return bare_cluster.kube.apply(ref("protection.crossplane.io/v1beta1", "ClusterUsage", "test", spec=spec))


@pytest.fixture
def run(bare_cluster, tmp_path):
    def run(kube, *wanted):
        shutil.copy(bare_cluster.certificates / "ca.crt", tmp_path)
        (tmp_path / "token").write_text(json.loads(kube.kubeconfig.read_text())["users"][0]["user"]["token"])
        server = urlsplit(kube.server)
        options = [f"--host={server.hostname}", f"--port={server.port}", f"--credentials={tmp_path}"]
        options += ["--lift=test", "--lift=never-there", *(f"--require-empty={each}" for each in wanted)]
        return CliRunner().invoke(pre_delete.command, options)

    return run


def test_a_group_that_was_never_installed_is_not_in_the_way(bare_cluster, guard, run):
    result = run(bare_cluster.kube, "never.example.com/*", f"{GROUP}/usergroups")

    assert result.exit_code == 0, result.output
    assert bare_cluster.kube.get(guard) is None


def test_a_list_that_cannot_be_read_does_not_count_as_empty(bare_cluster, guard, run):
    result = run(bare_cluster.service_account("shop", "nobody"), f"{GROUP}/*")

    assert result.exit_code == 1
    assert "403: Forbidden" in result.stderr
    assert bare_cluster.kube.get(guard)


def test_every_page_is_counted_and_a_long_list_is_cut_short(bare_cluster, guard, run, monkeypatch):
    monkeypatch.setattr(pre_delete, "PAGE", 2)
    monkeypatch.setattr(pre_delete, "MOST_LISTED", 3)
    bare_cluster.kube.apply_all(managed("elasticache.aws/User", cluster=True, name=name) for name in "abcde")

    result = run(bare_cluster.kube, f"{GROUP}/*")

    assert result.exit_code == 1
    assert "must be gone first: User a, User b, User c and 2 more." in result.stderr
    assert bare_cluster.kube.get(guard)
