"""`wouldChange` shows where two values differ, however long they are."""

import json

import pytest

from function.rules.differences import differences
from function.rules.expect import IfShown, SameJson
from tests.day_two.checked import CheckedWorld
from tests.day_two.steps import tags
from tests.keeping.steps import imported
from tests.world import bucket

LONG = "/".join(f"step{number}" for number in range(60))


def policy(*endings):
    statements = [{"Effect": "Allow", "Resource": f"arn:aws:s3:::{LONG}/{each}"} for each in endings]
    return json.dumps({"Statement": statements})


def _long_tag():
    claim = imported(CheckedWorld("aws"), bucket(tags={"path": f"{LONG[:200]}/new"}), {})
    tags(claim)["path"] = f"{LONG[:200]}/old"
    (line,) = [each for each in claim.settle().status["wouldChange"] if "tagsAll.path" in each]
    return line.split(": ")[-1].split(" -> ")


def test_a_long_value_is_shown_from_where_it_differs():
    assert [side[-4:] for side in _long_tag()] == ["/old", "/new"]


def test_twin_cut_from_the_start_both_sides_read_the_same(monkeypatch):
    monkeypatch.setattr("function.rules.differences._excerpt", lambda spelled, _: spelled[:120])

    before, after = _long_tag()
    assert before == after


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        (f"{LONG}/new/{LONG}", f"{LONG}/old/{LONG}"),
        (IfShown(f"{LONG}/new"), f"{LONG}/old"),
        ([LONG, f"{LONG}/new"], [f"{LONG}/old", LONG]),
        ([{"a": LONG, "z": "new"}], [{"a": LONG, "b": "", "z": "old"}]),
        (SameJson(policy("same", "new")), policy("old", "same")),
    ],
)
def test_the_difference_is_in_the_line_and_the_line_is_short(wanted, shown):
    (line,) = map(str, differences("field", wanted, shown))

    assert 0 < line.find("old") < line.find("new")
    assert ("same" in line, len(line) < 700) == (False, True)


def test_a_short_value_is_shown_whole():
    assert list(map(str, differences("size", "large", "small"))) == ["size: small -> large"]
