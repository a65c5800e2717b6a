"""A run says what it leaves out, and in CI no test can skip."""

import shutil

import pytest

from tests import selection
from tests.shared import ROOT

PLAIN = ("-p", "no:asyncio", "-p", "no:hypothesispytest", "-p", "no:cacheprovider", "-o", "testpaths=")
SKIPS = {
    "in the test": "def test_it(): pytest.skip('no helm')",
    "by a mark": "@pytest.mark.skipif(True, reason='no helm')\ndef test_it(): pass",
    "in a fixture": "@pytest.fixture\ndef helm(): pytest.skip('no helm')\ndef test_it(helm): pass",
    "on import": "pytest.skip('no helm', allow_module_level=True)",
}
MARKED = """
def test_plain(): pass
@pytest.mark.slow
def test_search(): pass
@pytest.mark.provider_crds
@pytest.mark.parametrize("field", "ab")
def test_strict(field): pass
@pytest.mark.history
def test_upgrade(): pass
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """Run pytest, with the project's settings, on the text of a module."""
    shutil.copy(ROOT / "pyproject.toml", pytester.path)
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(text, *arguments):
        module = pytester.makepyfile(test_sample=f"import pytest\n{text}")
        return pytester.runpytest(module, *PLAIN, *arguments)

    return run


def not_run(result):
    return [line.split(": ")[1] for line in result.outlines if line.startswith("Not run: ")]


@pytest.mark.parametrize("where", SKIPS)
def test_in_ci_a_skip_fails_the_run_with_its_reason(run, where):
    result = run(SKIPS[where])

    assert result.ret in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED)
    assert "Nothing may skip in CI. Skipped: no helm" in result.stdout.str()


@pytest.mark.parametrize("where", SKIPS)
def test_twin_outside_ci_it_stays_a_skip(run, monkeypatch, where):
    monkeypatch.delenv("CI")

    run(SKIPS[where]).assert_outcomes(skipped=1)


def test_what_a_machine_lacks_is_deselected_and_counted_with_its_reason(run, monkeypatch):
    monkeypatch.setattr(selection, "CRDS", None)
    monkeypatch.setattr(selection, "RELEASE", "no-such-commit")

    result = run(MARKED, "-m", "not slow")

    result.assert_outcomes(passed=1, deselected=4)
    assert not_run(result) == ["1 marked history", "2 marked provider_crds", "1 marked slow"]
    result.stdout.fnmatch_lines(["Not run: 2 marked provider_crds: *make crds*"])


def test_where_nothing_is_lacking_everything_runs(run, monkeypatch, tmp_path):
    (tmp_path / "aws").mkdir()
    (tmp_path / "aws/s3.aws.m.upbound.io_buckets.yaml").touch()
    monkeypatch.setattr(selection, "CRDS", tmp_path)
    monkeypatch.setattr(selection, "RELEASE", "HEAD")

    result = run(MARKED)

    result.assert_outcomes(passed=5)
    assert not_run(result) == []


def test_a_named_folder_without_crds_is_an_error_and_no_reason_to_deselect(run, monkeypatch, tmp_path):
    monkeypatch.setattr(selection, "CRDS", tmp_path)

    assert run(MARKED).ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.slow
def test_under_xdist_the_count_is_printed_once_and_a_skip_still_fails(run, monkeypatch):
    monkeypatch.setenv("HOLDFAST_CRDS", "")

    result = run(f"{MARKED}\n{SKIPS['in the test']}", "--numprocesses=2", "-m", "not history")

    result.assert_outcomes(passed=2, failed=1)
    assert not_run(result) == ["2 marked provider_crds"]
