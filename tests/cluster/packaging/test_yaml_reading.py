"""Holdfast reads YAML as the real kubectl does, and refuses what kustomize reads another way."""

import json
import subprocess

import pytest
import yaml

from function.cli.repository.yaml_stream import YamlError, parse
from tests.cluster.harness.programs import tool

HEAD = "apiVersion: example.org/v1\nkind: Thing\nmetadata: {name: t}\na: &a {x: 1}\nb: &b {x: 2, z: 2}\n"
OBJECT = {"apiVersion": "example.org/v1", "kind": "Thing", "metadata": {"name": "t"}, "spec": {"x": 100.0}}


def by_kubectl(text):
    """Return each object's spec as JSON, in which 100 and 100.0 differ."""
    command = [tool("kubectl"), "label", "--local", "-f", "-", "a=b", "-o", r'jsonpath={.spec}{"\n"}']
    printed = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return [json.dumps(json.loads(line), sort_keys=True) for line in printed.splitlines()]


def by_holdfast(text):
    return [json.dumps(value["spec"], sort_keys=True) for _, value, _ in parse(text)]


@pytest.mark.parametrize(
    "spec",
    [
        "{<<: *a, x: 3}",
        "{x: 1, <<: *a}",
        "{w: 3, <<: *a}",
        "{<<: [*a, *b]}",
        "{<<: *b, <<: *a}",
        '{"<<": *a}',
        "{!!str <<: *a}",
        "{!!merge <<: *a}",
        "{a: 100.0, b: 1e3, c: 16.10, d: 1e30, e: -0.0, f: !!float 3, g: 8., h: '8.0'}",
    ],
)
def test_merges_and_numbers_mean_what_they_mean_to_kubectl(spec):
    text = f"{HEAD}spec: {spec}\n"

    assert by_holdfast(text) == by_kubectl(text)


@pytest.mark.parametrize("between", ["", " ", "\n", "\r\n\r\n", "\n---\n"])
def test_a_stream_of_json_objects_is_what_it_is_to_kubectl(between):
    text = between.join([json.dumps(OBJECT, indent=2), json.dumps(OBJECT | {"spec": {"x": "}{"}})])

    assert by_holdfast(text) == by_kubectl(text) == ['{"x": 100}', '{"x": "}{"}']


@pytest.mark.parametrize("spec", ["{x: 3, <<: *a}", "{x: 2, <<: [*a, *b]}"])
def test_a_merge_on_which_kubectl_and_kustomize_disagree_is_refused(tmp_path, spec):
    text = f"{HEAD}spec: {spec}\n"
    (tmp_path / "thing.yaml").write_text(text)
    (tmp_path / "kustomization.yaml").write_text("resources: [thing.yaml]\n")
    built = subprocess.check_output([tool("kustomize"), "build", tmp_path], text=True)

    assert yaml.safe_load(built)["spec"]["x"] != json.loads(by_kubectl(text)[0])["x"]
    with pytest.raises(YamlError, match="'x' is ambiguous"):
        by_holdfast(text)
