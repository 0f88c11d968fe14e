import tempfile

import pytest

from tests.proof.shop import Shop


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder in which scratch copies are made."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def cart(project, scratch, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    return Shop(project)
