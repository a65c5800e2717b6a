"""Outside data (the providers' CRDs and observed objects), kept in a folder beside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("HOLDFAST_SHARED", ROOT.parent / "shared"))


def shared(relative):
    """Return a path in the shared folder, or skip the test that asked for it."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(
            f"needs outside data: {relative} in ../shared (or $HOLDFAST_SHARED)", allow_module_level=True
        )
    return path
