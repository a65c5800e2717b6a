"""The files that users apply are made from the rules that the tests run."""

import pytest

from package import gitops_files
from tests.shared import ROOT

FILES = gitops_files.files()


@pytest.mark.parametrize("path", FILES)
def test_the_committed_file_is_current(path):
    assert (ROOT / path).read_text(encoding="utf-8") == FILES[path], "run `make generate`"
