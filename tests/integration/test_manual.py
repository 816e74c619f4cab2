"""Every `python` and `sh` block of the docs. The other pages run with their peers' tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from manual import examples

PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("api", "cli", "documents", "outputs", "spacy")),
]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run_as_written(clone, page):
    shell, python = examples(page, "sh"), examples(page, "python")
    assert shell or python
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", shell],
        env=environment,
        stdin=subprocess.DEVNULL,
        check=True,
    )
    subprocess.run([sys.executable, "-c", python], check=True)
