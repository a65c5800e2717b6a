"""Outside data (the providers' CRDs and observed objects), kept in a folder beside the checkout."""

import os
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("HOLDFAST_SHARED", ROOT.parent / "shared"))
CAPTURES = ROOT / "tests/captures"
# The names that `observed` takes, as "<resource>.<state>".
OBSERVED = sorted(path.stem for path in (CAPTURES / "observed").glob("*.yaml"))


def shared(relative):
    """Return a path in the shared folder, or skip the test that asked for it."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(
            f"needs outside data: {relative} in ../shared (or $HOLDFAST_SHARED)", allow_module_level=True
        )
    return path


def capture(name):
    """Return the objects of a run behind real Crossplane and the real AWS provider."""
    documents = yaml.load_all((CAPTURES / f"{name}.yaml").read_text(), yaml.CSafeLoader)
    return [each for found in documents for each in found.get("items", [found])]


def observed(name):
    """Return one managed resource as the real AWS provider left it."""
    (resource,) = capture(f"observed/{name}")
    return resource
