"""Input reads the same however it was saved, and what cannot be read is refused with its place."""

import io
import json
import sys

import pytest

from function.cli.repository import documents, load, yaml_stream
from function.cli.repository.documents import InputError, loads

HEAD = "apiVersion: v1\nkind: ConfigMap\n"
TEXT = f"{HEAD}metadata:\n  name: café\ndata:\n  list:\n    - a\n    - b: 1\n"
BODY = {
    "apiVersion": "v1",
    "kind": "ConfigMap",
    "metadata": {"name": "café"},
    "data": {"list": ["a", {"b": 1}]},
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder)


def refusal(text):
    with pytest.raises(InputError) as caught:
        loads(text, "f.yaml")
    return caught.value.message


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"# note\n---\n---\n# only a comment\n---\n{TEXT}---\n",
        f"---\n\ufeff{TEXT}",
        json.dumps(BODY, indent="\t"),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [BODY]}),
    ],
    ids=["plain", "crlf", "bom", "utf-16", "empty-documents", "joined-bom", "json", "list"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    folder = write(tmp_path, {"A.YML": saved})

    assert [d.body for d in load([folder])] == [d.body for d in load([f"{folder}/A.YML"])] == [BODY]


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))

    assert [(d.body, d.file) for d in load(["-"])] == [(BODY, "<stdin>")]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2024-01-01T00:00:00Z", "2024-01-01T00:00:00Z"),
        ("2024-01-01", "2024-01-01"),
        ("12:30", "12:30"),
        ("=", "="),
        ("no", False),
        ('"no"', "no"),
        ("!!str 16", "16"),
        ("0644", 420),
        ("1_000", 1000),
        ("1e3", 1000),
        ("16.4", 16.4),
        ("8.0.36", "8.0.36"),
        ("", None),
        ("{80: a}", {"80": "a"}),
    ],
)
def test_values_mean_what_they_mean_to_kubectl(written, value):
    read = loads(f"{HEAD}value: {written}\n")[0].body["value"]

    assert (read, type(read)) == (value, type(value))


def test_json_may_escape_an_emoji():
    assert loads(json.dumps(BODY | {"data": "🚀"}))[0].body["data"] == "🚀"


def test_an_alias_is_a_copy_and_a_merge_may_be_overridden():
    body = loads(f"{HEAD}a: &a {{x: 1, z: [2]}}\nb: {{<<: *a, x: 3}}\nc: *a\n")[0].body

    assert body["b"] == {"x": 3, "z": [2]}
    assert body["c"] == body["a"] and body["c"] is not body["a"]


def test_every_field_knows_its_line_and_an_absent_one_takes_its_parents():
    second = loads(f"---\n{HEAD}---\n# note\n{TEXT}", "f.yaml")[1]

    assert second.where == "f.yaml:6 (document 2)"
    assert second.locate(("data", "list", 1, "b"))[1] == 13
    assert second.locate(("metadata", "labels", "team"))[1] == 8


def test_an_item_of_a_list_knows_its_own_line():
    text = "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: A}\n- apiVersion: v1\n  kind: B\n"

    assert [(d.kind, d.line, d.locate(["kind"])[1]) for d in loads(text)] == [("A", 4, 4), ("B", 5, 6)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEAD}---\n{HEAD}a: 1\na: 2\n", "f.yaml:7 (document 2): duplicate key 'a', first on line 6"),
        (HEAD + HEAD, "is a --- missing"),
        (f"{HEAD}a:\n\tb: 1\n", "f.yaml:4 (document 1): not valid YAML: this line is indented with a tab"),
        (f'{HEAD}a: "open\n', "that starts on line 3"),
        (f"{HEAD}a: \x00\n", "f.yaml:3 (document 1): not valid YAML: control characters"),
        (f"{HEAD}a: &a [*a]\n", "*a names no complete anchor"),
        ("apiVersion: v1\nKind: A\n", "f.yaml:2 (document 1): Kind must be spelled kind"),
        (f"```yaml\n{HEAD}```\n", "f.yaml:1 (document 1): not valid YAML: remove the Markdown fence"),
        (
            f"{HEAD}spec:\n\u00a0\u00a0a: 1\n",
            "f.yaml:4 (document 1): not valid YAML: this line has a no-break",
        ),
        ("kind: A\n", "it has no apiVersion"),
        ("- a\n", "expected a Kubernetes object, found a list"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(text, message):
    assert message in refusal(text)


def test_nesting_is_refused_just_past_the_limit_also_when_aliases_build_it():
    def nested(levels, inner=""):
        return "[" * levels + inner + "]" * levels

    assert loads(f"{HEAD}a: {nested(yaml_stream.MAX_DEPTH - 1)}")
    assert "limit of 100 levels" in refusal(f"{HEAD}a: {nested(yaml_stream.MAX_DEPTH)}")
    assert "limit of 100 levels" in refusal(f"{HEAD}a: {nested(500_000)}")
    assert "limit of 100 levels" in refusal(f"{HEAD}a: &a {nested(60)}\nb: {nested(60, '*a')}")


def test_aliases_that_multiply_are_refused():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))

    assert "limit of 4 MiB" in refusal(f"{HEAD}a0: &a0 some-text\n{levels}")


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", len(TEXT) - 1)

    with pytest.raises(InputError, match=r"a\.yaml: larger than the limit"):
        load([write(tmp_path, {"a.yaml": TEXT})])


def test_a_missing_file_and_another_encoding_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.yaml: cannot be read: No such file"):
        load([str(tmp_path / "gone.yaml")])
    with pytest.raises(InputError, match=r"a\.yaml:4: not UTF-8"):
        load([write(tmp_path, {"a.yaml": TEXT.encode("latin-1")})])


def test_a_folder_may_hold_other_files_and_a_template_of_a_claim_is_named(tmp_path, capsys):
    template = "apiVersion: holdfast.fn.crossplane.io/v1alpha1\nkind: A\nmetadata:\n  name: {{ name }}\n"
    files = {
        "app/claim.yaml": TEXT,
        "app/values.yaml": "replicas: 1\n",
        "loose.yaml": template,
        "tsconfig.json": "{ // not even JSON",
        "tasks.json": '{ // a comment\n "group": {"kind": "build"}, "apiVersion": 2,, }',
        ".github/a.yaml": TEXT,
    }
    folder = write(tmp_path, files)

    found = load([folder, f"{folder}/app/claim.yaml"])

    assert [d.file for d in found] == [f"{folder}/app/claim.yaml"]
    assert capsys.readouterr().err == "Unseen loose.yaml: line 4 is a template, not YAML\n"
    with pytest.raises(InputError, match=r"loose\.yaml:4: this is a template"):
        load([f"{folder}/loose.yaml"])


@pytest.mark.slow
def test_a_large_file_is_left_alone_unless_it_may_hold_a_claim(tmp_path):
    padding = " " * documents.MAX_FILE_BYTES
    folder = write(tmp_path, {"a.yaml": TEXT, "data.json": json.dumps({"kind": "table", "rows": padding})})
    assert [d.body for d in load([folder])] == [BODY]

    write(
        tmp_path, {"data.json": json.dumps({"rows": padding, "apiVersion": "holdfast.fn.crossplane.io/v1"})}
    )
    with pytest.raises(InputError, match="larger than the limit"):
        load([folder])


@pytest.mark.parametrize(
    "broken",
    [
        "kind: BucketClaim\nmetadata: {name: a}\n",
        HEAD.replace(" ", "\u00a0"),
        f'{HEAD}a: "{{{{ $labels.x }}}}"\nb: [\n',
    ],
)
def test_a_broken_manifest_in_a_folder_is_never_passed_over(tmp_path, broken):
    with pytest.raises(InputError, match=r"a\.yaml"):
        load([write(tmp_path, {"a.yaml": broken})])
