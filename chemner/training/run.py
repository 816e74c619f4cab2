"""From a configuration file to a trained model folder."""

import json
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import rjsonnet
import torch

from chemner.errors import InputError
from chemner.files import read_text
from chemner.training import distributed, loop
from chemner.training.calibration import calibrate

_TASKS = {
    "word_lstm": ("chemner.training.text.student", "WordLstmTask"),
    "adapted_encoder": ("chemner.training.text.teacher", "AdaptedEncoderTask"),
    "scibert": ("chemner.training.scibert.task", "SciBertTask"),
    "graph": ("chemner.training.drawing.task", "GraphTask"),
    "image2smiles": ("chemner.training.image2smiles.task", "Image2SmilesTask"),
}
_VARIABLES = ("CHEMNER_DATA", "CHEMNER_ENCODER")


def read_config(path: Path, overrides: str = "{}", stage: int = 0) -> dict[str, Any]:
    """`overrides` is a Jsonnet object that is merged into the file's, as it is at that stage."""
    # A file that AllenNLP also reads keeps chemner's part in a hidden field.
    own = "if std.objectHasAll(file, 'chemner') then file.chemner else file"
    staged = f"std.foldl(std.mergePatch, std.get(own, 'later_stages', [])[:{stage}], own)"
    snippet = (
        f"local file = ({read_text(path)}\n), own = {own}; std.mergePatch({staged}, {overrides})"
    )
    variables = {name: os.environ.get(name, "") for name in _VARIABLES}
    try:
        folder = str(path.resolve().parent)
        config = json.loads(
            rjsonnet.evaluate_snippet(str(path), snippet, folder, ext_vars=variables)
        )
    except RuntimeError as error:
        raise InputError(str(path), " ".join(str(error).split())) from error
    if config.get("task") not in _TASKS:
        raise InputError(str(path), f"expected a task among {', '.join(_TASKS)}")
    return dict(config)


def train(
    config_path: Path,
    folder: Path,
    *,
    overrides: str = "{}",
    device: str | None = None,
    threads: int | None = None,
) -> None:
    """Each of a configuration's `later_stages` changes it, and trains on from the stage before."""
    if threads:
        torch.set_num_threads(threads)
    last = len(read_config(config_path, overrides).get("later_stages", ()))
    configs = [read_config(config_path, overrides, stage) for stage in range(last + 1)]
    for config in configs:
        if config is configs[-1] or config["trainer"]["steps"] > loop.steps_done(folder):
            _train_stage(config, config_path, folder, device)
    if "calibration" in config and distributed.rank() == 0:
        calibrate(folder, Path(config["data"]["folder"]), config["calibration"])


def _train_stage(config: dict[str, Any], path: Path, folder: Path, device: str | None) -> None:
    torch.manual_seed(config["trainer"]["seed"])
    module, name = _TASKS[config["task"]]
    make_task: Callable[[dict[str, Any]], loop.Task] = getattr(import_module(module), name)
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    config["data"]["cache"] = str(folder)
    with distributed.joined(device) as own_device:
        try:
            task = make_task(config)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(str(path), f"a missing or wrong setting ({error!r})") from error
        loop.run(task, config, folder, device=own_device)
