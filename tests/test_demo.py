"""What `make demo` runs."""

import re
import subprocess
import sys

import pytest

from tests.shared import ROOT

pytestmark = pytest.mark.slow


def test_the_demo_takes_the_shop_to_ready_over_grpc_from_any_folder(tmp_path):
    argv = [sys.executable, ROOT / "examples/demo.py"]
    ended = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert (ended.returncode, ended.stderr) == (0, "")
    for claim in ("BucketClaim shop/invoices", "CacheClaim shop/sessions", "DatabaseClaim shop/orders"):
        assert f"{claim}: Ready" in ended.stdout
    assert re.search(r"4 of 4 claims are Ready after [1-9][0-9]+ gRPC calls", ended.stdout)
