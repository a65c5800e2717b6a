"""`pip install` gives a `holdfast` that needs nothing from the checkout."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.cluster.packaging.packages import fetched, run
from tests.shared import ROOT

GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")


@pytest.mark.parametrize("requirement", [".", "git+file://{checkout}"])
def test_the_installed_command_plans_the_shop_once_the_checkout_is_gone(tmp_path, requirement):
    checkout, venv = tmp_path / "checkout", tmp_path / "venv"
    _copy_as_repository(checkout)
    shop = shutil.copytree(ROOT / "examples/shop", tmp_path / "shop")
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    wheels = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": fetched("wheels")}

    run(*pip, "install", "--no-compile", requirement.format(checkout=checkout), env=wheels, cwd=checkout)
    shutil.rmtree(checkout)

    installed = run(venv / "bin/holdfast", "plan", shop, cwd=tmp_path)
    assert "invoices" in installed
    assert installed == run(Path(sys.executable).with_name("holdfast"), "plan", shop, cwd=tmp_path)
    # Listing the commands imports every one, so a dependency that only the extras bring fails here.
    assert "render" in run(venv / "bin/holdfast", "--help", cwd=tmp_path)


def _copy_as_repository(checkout):
    """Commit the work tree as it stands, so that the test judges it rather than the last commit."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, checkout / name)
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Copy")):
        run(*GIT, *arguments, cwd=checkout)
