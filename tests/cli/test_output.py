"""Users' text stays text, on a terminal and in GitHub's log."""

import json
import unicodedata

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from function.cli.output import printable, printable_json
from function.cli.yaml_text import dump
from function.main import cli
from tests.shared import ROOT

ENVIRONMENT = ROOT / "examples/shop/environment.yaml"
STEERING = "x\n  ::error::a\r::stop-commands::b \x1b[2J ##[error]c \u202e\x9b"
REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
PIECES = st.sampled_from([":", "::", "#", "##[", "[", " ", "\u00a0", "\n", "\\", "\u202e", "word " * 16])
TEXTS = st.lists(PIECES | st.characters(codec="utf-8")).map("".join)


def obeyed(output):
    """Return the lines that a terminal would act on, or the runner (ActionCommand.cs in actions/runner)."""
    return [
        line
        for line in output.split("\n")
        if line.lstrip().startswith("::")
        or "##[" in line
        or any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in line)
        or any(unicodedata.bidirectional(each) in REORDERING for each in line)
    ]


@pytest.mark.slow
def test_no_character_of_unicode_is_left_to_steer():
    shown = printable("".join(map(chr, range(0x110000))))

    assert (obeyed(shown), len(shown.splitlines())) == ([], 1)


@pytest.mark.parametrize(
    "text", ["café → 東京", "می\u200cشود", "👩\u200d💻", "arn:aws:s3:::a", r"C:\a ## [b]"]
)
def test_ordinary_text_is_left_alone(text):
    assert printable(text) == text


@pytest.mark.slow
@given(TEXTS)
def test_any_text_becomes_one_harmless_line_and_stays_so(text):
    assert obeyed(printable(text)) == []
    assert printable(printable(text)) == printable(text)


@pytest.mark.slow
@given(TEXTS)
def test_json_and_yaml_are_harmless_and_keep_their_value(text):
    value = {text: [text]}

    assert obeyed(printable_json(value)) == obeyed(dump([value])) == []
    assert json.loads(printable_json(value)) == yaml.load(dump([value]), yaml.CSafeLoader) == value


def claim(**spec):
    metadata = {"name": "a", "namespace": "shop", "annotations": {"note": STEERING}}
    body = {"apiVersion": "holdfast.fn.crossplane.io/v1alpha1", "kind": "BucketClaim", "metadata": metadata}
    return json.dumps(body | {"spec": {"owner": "payments", **spec}})


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["check", "-"], claim(**{STEERING: 1})),
        (["check", "-", "-o", "json"], claim(**{STEERING: 1})),
        (["plan", "-", ENVIRONMENT], claim(**{STEERING: 1})),
        (["render", "-", "-e", ENVIRONMENT], claim(**{STEERING: 1})),
        (["render", "-", "-e", ENVIRONMENT, "-x"], claim()),
        (["ceiling", STEERING], ""),
        (["orphans", "--cloud", STEERING, ENVIRONMENT], ""),
        (["check", f"--{STEERING}"], ""),
        ([STEERING], ""),
    ],
    ids=lambda value: ascii(value[0][:8]) if isinstance(value, list) else "",
)
def test_no_command_prints_a_line_that_is_obeyed(arguments, stdin):
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, color=True)

    assert "stop-commands" in result.output and result.exit_code != 70
    assert obeyed(result.output) == []


def test_github_is_given_only_the_commands_that_holdfast_means():
    result = CliRunner().invoke(cli, ["check", "-", "-o", "github"], input=claim(**{STEERING: 1}), color=True)

    *commands, summary = result.stdout.splitlines()
    assert obeyed(summary) == [] and "stop-commands" in result.stdout
    for command in commands:
        _, properties, message = command.split("::", 2)
        assert message.startswith(f"<stdin>:1: [{properties.partition('title=')[2]}] ")
        assert obeyed(message) == []
