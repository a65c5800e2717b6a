"""How the rules compare values, and how they put differences and errors into words."""

import json

import pytest

from function.objects.observed import Observed
from function.rules.differences import differences, members
from function.rules.expect import AtLeast, IfShown, Present, SameJson, satisfied
from function.rules.faults import provider_error, quotable

LONG = "x" * 130


@pytest.mark.parametrize(
    ("wanted", "shown", "holds"),
    [
        (AtLeast(20), None, False),
        (AtLeast(20), "30", False),
        (SameJson("no JSON"), "no JSON", True),
        (SameJson(json.dumps({"a": "true"})), json.dumps({"a": True}), True),
        (IfShown("Daily"), None, True),
        (IfShown({"days": ["Sun"]}), {"days": ["SUN"]}, True),
        (IfShown({"days": ["Sun"]}), {"days": ["Mon"]}, False),
    ],
)
def test_a_check_allows_for_how_clouds_spell_a_value_and_for_nothing_else(wanted, shown, holds):
    assert satisfied(wanted, shown) is holds


@pytest.mark.parametrize(
    ("wanted", "shown", "said"),
    [
        (Present("an address"), None, "(none) -> an address"),
        (AtLeast(30), 20, "20 -> 30"),
        (IfShown("daily"), "weekly", "weekly -> daily"),
        (["a"], [], '(none) -> ["a"]'),
        ([LONG], [LONG, {"ids": ["a", ""], "prefix": ""}], 'removes {"ids": ["a"]}'),
    ],
    ids=["present", "size", "any field", "short list", "long list"],
)
def test_a_difference_says_what_would_change(wanted, shown, said):
    assert [str(each) for each in differences("field", wanted, shown)] == [f"field: {said}"]


def test_an_empty_policy_has_no_statements_and_a_check_has_the_members_of_its_value():
    assert (members(""), members(IfShown(["a", "b"]))) == ([], ["a", "b"])


def test_an_error_without_a_message_is_named_by_its_reason():
    condition = {"type": "Synced", "status": "False", "reason": "ReconcileError"}

    assert provider_error(Observed({"status": {"conditions": [condition]}})) == "ReconcileError"


@pytest.mark.parametrize(
    ("secret", "said"), [(" hunter2\n", "bad value [redacted]"), ("\n", "bad value hunter2")]
)
def test_a_secret_is_struck_out_without_the_white_space_around_it(secret, said):
    assert quotable("bad value hunter2", [secret]) == said
