"""From the archive that `allennlp train` writes to a model folder. AllenNLP is not needed."""

import io
import json
import pickle
import tarfile
from pathlib import Path

import torch

from chemner.errors import InputError
from chemner.training.scibert.task import write_tagger


def convert(archive: Path, folder: Path) -> None:
    try:
        with tarfile.open(archive) as files:
            config = json.loads(_member(files, "config.json"))
            stored = io.BytesIO(_member(files, "weights.th"))
        weights = torch.load(stored, map_location="cpu", weights_only=True)
        record = {
            "architecture": {"name": "scibert", **config["model"]["settings"]},
            "training_data": {"train": config["train_data_path"]},
            "trainer": {"allennlp": config["trainer"]},
        }
    except (
        OSError,
        EOFError,
        tarfile.TarError,
        KeyError,
        ValueError,
        RuntimeError,
        pickle.UnpicklingError,
    ) as error:
        cause = f"expected the model.tar.gz of a chemner configuration ({error!r})"
        raise InputError(str(archive), cause) from error
    write_tagger(folder, {name.removeprefix("network."): w for name, w in weights.items()}, record)


def _member(files: tarfile.TarFile, name: str) -> bytes:
    member = files.extractfile(name)
    if member is None:
        raise KeyError(name)
    return member.read()
