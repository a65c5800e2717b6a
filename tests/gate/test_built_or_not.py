"""The gate's verdict on a repository is the one that it gives for what the real programs build from it."""

import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from function.api import names
from function.cli.repository.fields import merged
from function.cli.yaml_text import dump
from function.main import cli
from tests.gate.repositories import ENV, Repository, application, release
from tests.world import armed, bucket, database

CLAIMS = {"logs": bucket("logs"), "scans": armed(bucket("scans")), "orders": database(backupRetentionDays=14)}
EDITS = st.sampled_from(
    [
        {},
        {"spec": {"owner": "billing"}},
        {"spec": {"deletionPolicy": "Retain"}},
        {"spec": {"expireAfterDays": 7}},
        {"spec": {"expireAfterDays": 7}, "metadata": {"annotations": {names.CONFIRM_EXPIRY: "7"}}},
        {"spec": {"backupRetentionDays": 7}, "metadata": {"annotations": {names.CONFIRM_EXPIRY: "7"}}},
        {"spec": {"storageName": "other"}},
    ]
)
# Which claims there are, each with an edit and where that edit is made; and what applies to all of them.
STATES = st.fixed_dictionaries(
    {
        "claims": st.dictionaries(
            st.sampled_from(list(CLAIMS)), st.tuples(EDITS, st.integers(0, 2)), min_size=1
        ),
        "namespace": st.sampled_from(["shop", "shop", "shop", "blog"]),
        "prefix": st.sampled_from(["", "", "", "eu-"]),
    }
)
TEMPLATE = """\
{{- range $name, $claim := .Values.claims }}
{{- if $claim.enabled }}
---
{{ toYaml (merge (dict "metadata" (dict "name" (print $.Values.prefix $name) "namespace" $.Release.Namespace))
  $claim.body) }}
{{- end }}
{{- end }}
"""


def kustomize_tree(state):
    patches = [[], [], []]
    for name, (edit, level) in state["claims"].items():
        head = {"apiVersion": names.API_VERSION, "kind": CLAIMS[name]["kind"], "metadata": {"name": name}}
        patches[level].append({"target": {"name": name}, "patch": dump([merged(head, edit)])})
    top = {"namespace": state["namespace"], "namePrefix": state["prefix"], "components": ["../component"]}
    files = {f"base/{name}.yaml": claim for name, claim in CLAIMS.items()} | {
        "base/kustomization.yaml": {
            "resources": [f"{name}.yaml" for name in state["claims"]],
            "patches": patches[0],
        },
        "component/kustomization.yaml": {"kind": "Component", "patches": patches[1]},
        "prod/kustomization.yaml": {"resources": ["../base"], "patches": patches[2], **top},
    }
    return files, ["kustomize", "build", "prod"]


def helm_tree(state, declare):
    layers = [
        {"prefix": "", "claims": {name: {"body": claim} for name, claim in CLAIMS.items()}},
        {"prefix": ""},
        {"prefix": state["prefix"]},
    ]
    for name, (edit, level) in state["claims"].items():
        layers[level] = merged(layers[level], {"claims": {name: {"enabled": True, "body": edit}}})
    files = {
        "chart/Chart.yaml": {"apiVersion": "v2", "name": "chart", "version": "1.0.0"},
        "chart/templates/claims.yaml": TEMPLATE,
        "chart/values.yaml": layers[0],
        "prod.yaml": layers[1],
        "app.yaml": declare(layers[2], state["namespace"]),
        ".inline.yaml": layers[2],
    }
    return files, [
        "helm",
        "template",
        "chart",
        "-n",
        state["namespace"],
        "-f",
        "prod.yaml",
        "-f",
        ".inline.yaml",
    ]


def by_argo(values, namespace):
    declarer = application(path="chart", helm={"valueFiles": ["/prod.yaml"], "valuesObject": values})
    return merged(declarer, {"spec": {"destination": {"namespace": namespace}}})


def by_flux(values, namespace):
    return release(
        chart={"valuesFiles": ["chart/values.yaml", "prod.yaml"]}, values=values, targetNamespace=namespace
    )


TREES = {
    "kustomize": kustomize_tree,
    "argo-helm": lambda state: helm_tree(state, by_argo),
    "flux-helm": lambda state: helm_tree(state, by_flux),
}


def verdict(old, new):
    result = CliRunner().invoke(cli, ["plan", "--from", str(old), str(new), "--output", "json"])
    assert result.stdout, result.stderr
    told = ("action", "kind", "namespace", "name", "losesData", "fields", "resources")
    return result.exit_code, [
        {key: each[key] for key in told} for each in json.loads(result.stdout)["changes"]
    ]


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    old=STATES, other=STATES, edited=st.sets(st.sampled_from(["claims", "namespace", "prefix"]), min_size=1)
)
def test_an_unbuilt_tree_gets_the_verdict_of_the_built_one(builders, tree, old, other, edited):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side, state in (("old", old), ("new", old | {key: other[key] for key in edited})):
            files, command = tree(state)
            (folder / side).mkdir()
            Repository(folder / side).write(files | {"environment.yaml": ENV})
            built = subprocess.run(
                command, cwd=folder / side, check=True, capture_output=True, text=True
            ).stdout
            (folder / f"{side}.yaml").write_text(f"{dump([ENV])}---\n{built}")

        assert verdict(folder / "old", folder / "new") == verdict(folder / "old.yaml", folder / "new.yaml")
