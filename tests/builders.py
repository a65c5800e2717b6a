"""The real kustomize and Helm, for the tests that build a repository."""

import os
import shutil

import pytest

from tests.shared import TOOLS


@pytest.fixture
def builders(monkeypatch):
    """Put both programs on PATH. Without them a test is skipped."""
    monkeypatch.setenv("PATH", f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if missing := [name for name in ("kustomize", "helm") if not shutil.which(name)]:
        pytest.skip(f"needs {' and '.join(missing)}: install them, or run .ci/tools {' '.join(missing)}")
