"""The hooks, run by the real pre-commit from a real `git commit`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.gitops.checkouts import GIT_ENV, SHOP, commit, git, new_repository, stage
from tests.shared import ROOT

pytestmark = pytest.mark.slow

MANIFEST = ROOT / ".pre-commit-hooks.yaml"
PRE_COMMIT = [sys.executable, "-m", "pre_commit"]


def run(folder, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | GIT_ENV | {"PATH": path, "PRE_COMMIT_HOME": str(folder.parent / "cache")}
    done = subprocess.run(command, cwd=folder, env=env, text=True, capture_output=True)
    return done.returncode, done.stdout + done.stderr


def config(**arguments):
    """Use the Holdfast that is installed, where pre-commit would download its dependencies again."""
    hooks = [
        hook | {"language": "system", "args": arguments.get(hook["id"].removeprefix("holdfast-"), [])}
        for hook in yaml.safe_load(MANIFEST.read_text())
    ]
    return {".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})}


@pytest.fixture
def folder(tmp_path):
    return new_repository(tmp_path / "shop")


def try_commit(folder, files):
    assert run(folder, *PRE_COMMIT, "install")[0] == 0
    stage(folder, files)
    return run(folder, "git", "commit", "--message", "Change")


def test_pre_commit_accepts_the_manifest(folder):
    assert run(folder, *PRE_COMMIT, "validate-manifest", MANIFEST) == (0, "")


def test_the_first_commit_of_all_passes_both_hooks(folder):
    status, said = try_commit(folder, SHOP | config())

    assert (status, said.count("Passed")) == (0, 2), said


def test_a_commit_that_only_deletes_a_claim_is_stopped_and_stays_staged(folder):
    commit(folder, SHOP | config())

    status, said = try_commit(folder, {"invoices.yaml": None})

    assert (status, "exit code: 2" in said, "shop/invoices" in said) == (1, True, True), said
    assert git(folder, "status", "--short") == "D  invoices.yaml"


def test_a_hook_takes_options(folder):
    commit(folder, SHOP | config(plan=["--approved", "--no-claims", "oci://* x"], check=["--strict"]))

    status, said = try_commit(folder, {"invoices.yaml": None})

    assert (status, said.count("Passed")) == (0, 2), said


def test_a_mistyped_claim_is_stopped(folder):
    commit(folder, SHOP | config())

    status, said = try_commit(folder, {"scans.yaml": SHOP["scans.yaml"].replace("owner:", "ownr:")})

    assert (status, "[claim-invalid]" in said) == (1, True), said
