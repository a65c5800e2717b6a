"""The Action cannot run on GitHub here, so actionlint and shellcheck read it."""

import shutil
import subprocess

import pytest
import yaml

from tests.cluster.harness.programs import tool
from tests.gitops.checkouts import new_repository
from tests.shared import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
INPUTS = {name: each["default"] for name, each in ACTION["inputs"].items()}


@pytest.fixture
def lint(tmp_path):
    folder = new_repository(tmp_path / "user")
    shutil.copy(ROOT / "action.yml", folder)
    workflow = folder / ".github/workflows/claims.yml"
    workflow.parent.mkdir(parents=True)

    def run(steps, **events):
        job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "actions/checkout@v4"}, *steps]}
        workflow.write_text(yaml.safe_dump({"on": events or "pull_request", "jobs": {"claims": job}}))
        command = [tool("actionlint"), "-shellcheck", tool("shellcheck")]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.parametrize("inputs", [{}, {"with": INPUTS}], ids=["no-inputs", "every-input"])
def test_a_workflow_can_use_the_action(lint, inputs):
    assert lint([{"uses": "./", **inputs}]) == (0, "")


def test_actionlint_does_read_the_action(lint):
    assert 'input "pahts" is not defined' in lint([{"uses": "./", "with": {"pahts": "."}}])[1]


def test_the_actions_own_steps_pass_as_a_workflows(lint):
    """actionlint does not look into a composite action's steps."""
    call = {"inputs": {name: {"type": "string"} for name in INPUTS}}

    assert lint(ACTION["runs"]["steps"], workflow_call=call) == (0, "")
    assert "SC2086" in lint([{"run": "cd $RUNNER_TEMP/$PYTHON"}])[1]
