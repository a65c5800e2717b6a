"""The real kustomize and Helm, for the tests that build a repository."""

import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("HOLDFAST_TOOLS", Path.home() / ".cache/holdfast-tools"))


@pytest.fixture
def builders(monkeypatch):
    """Put both programs on PATH. Without them a test is skipped, except in CI."""
    monkeypatch.setenv("PATH", f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if missing := [name for name in ("kustomize", "helm") if not shutil.which(name)]:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs {' and '.join(missing)}: install them, or run .ci/tools {' '.join(missing)}")
