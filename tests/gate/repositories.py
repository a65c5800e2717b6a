"""Small Git repositories, and the gate run over a change to one."""

import json
import shutil
import subprocess
from typing import NamedTuple

from click.testing import CliRunner

from function.api import names
from function.cli.repository.fields import merged
from function.cli.yaml_text import dump
from function.main import cli
from tests.world import armed, database, environment

URL = "https://git.example.com/shop.git"
ENV = environment()
ORDERS = armed(database())
DESTROYED = (2, ["destroy orders"])
UNCHANGED = (0, [])
SHOP = {"shop/environment.yaml": ENV, "shop/orders.yaml": ORDERS}
BOTH = {"resources": ["environment.yaml", "orders.yaml"]}
OPTIONS = "argocd.argoproj.io/sync-options"
GUARD = {OPTIONS: "Prune=false,Delete=false"}
FINALIZER = {"metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}}
NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}
CHART = {
    "chart/Chart.yaml": {"apiVersion": "v2", "name": "chart", "version": "1.0.0"},
    "chart/templates/orders.yaml": ORDERS,
}

TEMPLATE = """\
{{- range $name, $spec := .Values.buckets }}
---
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace }}
spec:
  owner: {{ $spec.owner }}
{{- end }}
"""


class Verdict(NamedTuple):
    status: int
    # Each as `action name`, or `action name in cluster`; what is unseen as `unseen address`.
    changes: list[str]


class Repository:
    def __init__(self, top):
        self.top = top
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        settings = ("user.name=Test", "user.email=test@example.com", "commit.gpgsign=false")
        command = ["git", *(word for each in settings for word in ("-c", each)), *arguments]
        return subprocess.run(
            command, cwd=self.top, check=True, capture_output=True, text=True
        ).stdout.strip()

    def write(self, files):
        """A value is text, an object, a list of objects, or None for what is to be deleted."""
        for name, content in files.items():
            path = self.top / name
            if content is None:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            objects = content if isinstance(content, list) else [content]
            path.write_text(content if isinstance(content, str) else dump(objects, sort_keys=False))
        return self

    def commit(self, files):
        self.write(files).git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=A change")
        return self

    def change(self, files, *options, path="."):
        """Return the gate's verdict on writing some files over the last commit."""
        result = self.write(files).run("plan", "--from", "HEAD", path, "--output", "json", *options)
        assert result.stdout, result.stderr
        self.report = json.loads(result.stdout)
        changes = [
            f"{each['action']} {each['name']}" + (f" in {each['cluster']}" if each["cluster"] else "")
            for each in self.report["changes"]
        ]
        return Verdict(
            result.exit_code, changes + [f"unseen {each['address']}" for each in self.report["unseen"]]
        )

    @property
    def said(self):
        """The notes of the last verdict."""
        return "\n".join(
            note for each in (*self.report["changes"], *self.report["unseen"]) for note in each["notes"]
        )

    def failure(self, *options):
        """Return why the gate could not read the work tree."""
        result = self.run("plan", "--from", "HEAD", ".", *options)
        assert (result.exit_code, result.stdout) == (1, "")
        return result.stderr

    def places(self, rule):
        findings = json.loads(self.run("check", ".", "--output", "json").stdout)["findings"]
        return [f"{each['file']}:{each['line']}" for each in findings if each["rule"] == rule]

    def run(self, *arguments, stdin=None):
        return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def annotated(body, annotations):
    return merged(body, {"metadata": {"annotations": annotations}})


def expiring(claim, days, confirmed=True):
    claim = merged(claim, {"spec": {"expireAfterDays": days}})
    return annotated(claim, {names.CONFIRM_EXPIRY: str(days)}) if confirmed else claim


def buckets(*wanted):
    """Return the values with which `chart` has these buckets."""
    return {"buckets": {name: {"owner": "payments"} for name in wanted}}


def chart(folder, *defaults, **more):
    return {
        f"{folder}/Chart.yaml": {
            "apiVersion": "v2",
            "name": folder.rpartition("/")[2],
            "version": "1.0.0",
            **more,
        },
        f"{folder}/values.yaml": buckets(*defaults),
        f"{folder}/templates/claims.yaml": TEMPLATE,
    }


def _object(api_version, kind, name, namespace, spec):
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace},
        "spec": spec,
    }


def application(name="shop", cluster="in-cluster", **source):
    spec = {"source": {"repoURL": URL, **source}, "destination": {"name": cluster, "namespace": "shop"}}
    return _object("argoproj.io/v1alpha1", "Application", name, "argocd", spec)


def application_set(generator, template, **spec):
    template = {"metadata": template["metadata"], "spec": template["spec"]}
    spec = {"generators": [generator], "template": template, **spec}
    return _object("argoproj.io/v1alpha1", "ApplicationSet", "all", "argocd", spec)


def source(kind="GitRepository", name="flux-system", **spec):
    return _object("source.toolkit.fluxcd.io/v1", kind, name, "flux-system", {"url": URL, **spec})


def flux(name, path, **spec):
    spec = {
        "path": path,
        "prune": True,
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
        **spec,
    }
    return _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system", spec)


def release(path="chart", kind="GitRepository", source="flux-system", chart=None, **spec):
    reference = {"kind": kind, "name": source, "namespace": "flux-system"}
    spec = {"chart": {"spec": {"chart": path, "sourceRef": reference, **(chart or {})}}, **spec}
    return _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "shop", spec)


def config_map(name, namespace="flux-system", **data):
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "namespace": namespace},
        "data": data,
    }
