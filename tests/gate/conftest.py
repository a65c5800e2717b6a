import pytest

from tests.gate.repositories import Repository


@pytest.fixture
def repository(tmp_path, monkeypatch, builders):
    """An empty Git repository, which is also the working directory."""
    top = tmp_path / "repository"
    top.mkdir()
    monkeypatch.chdir(top)
    return Repository(top)
