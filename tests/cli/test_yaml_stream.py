"""Streams, merge keys and numbers. tests/cluster/packaging/test_yaml_reading.py asks the real tools."""

import json

import pytest
from click.testing import CliRunner

from function.cli.repository.yaml_stream import YamlError, parse
from function.main import cli
from tests.shared import ROOT

LISTING = 'apiVersion: v1\nitems:\n- name: {}\nkind: List\nmetadata:\n  resourceVersion: ""\n'


def refusal(text, **options):
    with pytest.raises(YamlError) as caught:
        list(parse(text, **options))
    return caught.value.document, caught.value.line, str(caught.value)


def test_each_object_of_a_json_stream_knows_its_number_and_lines():
    text = '{\n"a": 1\n}\n\n{"b": "}{"}{\n"c": 3}\n---\nd: 4\n'

    read = [(n, value, place.line, place.inside[min(value)].line) for n, value, place in parse(text)]

    assert read == [(1, {"a": 1}, 1, 2), (2, {"b": "}{"}, 5, 5), (3, {"c": 3}, 5, 6), (4, {"d": 4}, 8, 8)]


@pytest.mark.parametrize(
    ("last", "line", "cause"),
    [('{"a": 1,\n"a": 2}', 4, "duplicate key 'a', first on line 3"), ('{\n"a": ]', 4, "not valid YAML")],
)
def test_a_fault_late_in_a_json_stream_has_its_own_place(last, line, cause):
    document, at, message = refusal('{"a": 1}\n{"a": 2}\n' + last)

    assert (document, at, cause in message) == (3, line, True)


def test_listings_appended_to_each_other_are_all_read():
    text = "".join(map(LISTING.format, "abc"))

    read = [(n, value["items"], place.line) for n, value, place in parse(text)]

    assert read == [(1, [{"name": "a"}], 1), (2, [{"name": "b"}], 7), (3, [{"name": "c"}], 13)]


def test_lists_that_would_be_applied_still_need_their_separator():
    """kubectl would apply only the last, and an engine would prune the others' objects."""
    by_hand = "apiVersion: v1\nkind: List\nitems: []\n"

    assert "is a --- missing" in refusal(by_hand * 2)[2]
    assert "is a --- missing" in refusal(LISTING * 2, listings=False)[2]


def test_a_key_that_a_later_merge_sets_too_is_refused_with_the_cause():
    _, line, message = refusal("a: &a {days: 7}\nb:\n  days: 3650\n  <<: *a\n")

    assert (line, message.split(":")[0]) == (4, "'days' is ambiguous")
    assert "Move << to the top" in message


def plan(fields):
    claim = (
        "apiVersion: holdfast.fn.crossplane.io/v1alpha1\nkind: DatabaseClaim\n"
        f"metadata: {{name: db, namespace: shop}}\nspec: {{owner: payments, engine: postgres, {fields}}}\n"
    )
    arguments = ["plan", "-", str(ROOT / "examples/shop/environment.yaml"), "-o", "yaml"]
    return CliRunner().invoke(cli, arguments, input=claim)


def test_a_whole_number_may_have_a_decimal_point():
    assert "allocatedStorage: 100\n" in plan('version: "16", storageGB: 100.0').stdout
    assert "storageGB: must be a whole number" in plan('version: "16", storageGB: 100.5').stderr


@pytest.mark.parametrize("version", ["16", "16.0", "8.0", "16.10"])
def test_a_version_without_quotes_is_never_taken_for_another(version):
    result = plan(f"version: {version}")

    assert result.exit_code == 1
    assert "spec.version: must be text: put the value in quotes" in result.stderr


def test_json_that_is_indented_with_tabs_may_be_appended_too():
    assert [value for _, value, _ in parse(json.dumps({"a": [1]}, indent="\t") * 2)] == [{"a": [1]}] * 2
