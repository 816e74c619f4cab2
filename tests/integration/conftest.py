import shutil

import pytest
from making import ROOT


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A working folder that holds the examples, as a clone does."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path
