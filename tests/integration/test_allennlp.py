"""The literal command, on the real AllenNLP."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from making import ROOT, chemner_command

import chemner


@pytest.mark.usefixtures("training_environment")
def test_allennlp_trains_a_model_that_tags(tmp_path):
    assert version("allennlp") == "2.10.1"
    shutil.copytree(ROOT / "training_configs", tmp_path / "training_configs")
    shutil.copy(ROOT / ".allennlp_plugins", tmp_path)
    # The corpus is tiny, so it needs smaller batches and more passes than the real one.
    shared = tmp_path / "training_configs/scibert.libsonnet"
    smaller = shared.read_text().replace("tokens_per_batch: 1000,", "tokens_per_batch: 50,")
    shared.write_text(smaller.replace("epochs: 2,", "epochs: 6,"))
    program = Path(sys.executable).with_name("allennlp")
    subprocess.run(
        [program, "train", "training_configs/scibert_char.jsonnet"], cwd=tmp_path, check=True
    )
    archive = tmp_path / "runs/allennlp/scibert_char/model.tar.gz"
    assert chemner_command("convert", archive, "-o", tmp_path / "model").returncode == 0
    found = chemner.tag("We gave toluene to rats.", model=tmp_path / "model")
    assert [mention.text for mention in found] == ["toluene"]


def test_other_programs_of_the_environment_are_left_alone():
    assert "torchvision" not in sys.modules
