"""Installed outside the checkout, with no PyTorch and no network."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from making import ASPIRIN, CAFFEINE, ROOT

PROGRAM = """
import importlib.util, sys, chemner
assert "site-packages" in chemner.__file__ and importlib.util.find_spec("torch") is None
assert "onnxruntime" not in sys.modules
print(chemner.tag("We took aspirin.")[0].text)
print(chemner.recognize_image("examples/caffeine.png").smiles)
"""


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The tracked files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run("git", *identity, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_main_job_runs_offline_and_writes_nothing(repository, programs, clone, origin):
    pip = [programs / "pip", "-q"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    target = f"git+{repository.as_uri()}"
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", repository / "dist", repository, env=environment)
        (target,) = (repository / "dist").iterdir()
    run(*pip, "uninstall", "-y", "chemner", env=environment)
    run(*pip, "install", "--no-compile", target, env=environment)

    (home := clone / "home").mkdir()
    before = sorted(clone.rglob("*"))
    bare = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.defpath}
    offline = ROOT / "scripts" / "offline"
    assert run(offline, programs / "python", "-c", PROGRAM, env=bare).split() == [
        "aspirin",
        CAFFEINE,
    ]
    result = json.loads(
        run(offline, programs / "chemner", "extract", "examples/paper.pdf", env=bare)
    )
    assert ASPIRIN in [structure["smiles"] for structure in result["structures"]]
    assert any("`names` extra" in warning for warning in result["warnings"])
    assert "<mark" in run(
        offline, programs / "chemner", "extract", "examples/paper.pdf", "--format", "html", env=bare
    )
    assert sorted(clone.rglob("*")) == before
