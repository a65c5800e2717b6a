"""The commands that examples/queues suggests work as written."""

import re

import pytest
from click.testing import CliRunner

from function.main import cli
from tests.shared import ROOT

COMMANDS = re.findall(r"^# +holdfast (plan .*)$", (ROOT / "examples/queues/claims.yaml").read_text(), re.M)


@pytest.mark.parametrize(("number", "store"), [(0, "Queue"), (1, "Subscription")], ids=["aws", "gcp"])
def test_all_claims_turn_ready_with_both_queues_retained_and_check_has_no_error(number, store):
    paths = [str(ROOT / path) for path in COMMANDS[number].split()[1:]]

    planned, checked = (CliRunner().invoke(cli, [command, *paths]) for command in ("plan", "check"))

    assert re.findall(r"^\w+ shop/(\w+): Ready$", planned.stdout, re.M) == [
        "shipments",
        "storefront",
        "warehouse",
    ]
    assert len(re.findall(rf"\b{store} .* retained$", planned.stdout, re.M)) == 2
    assert checked.exit_code == 0, checked.stdout
