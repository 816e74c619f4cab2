"""The one training loop: resumable, on a CPU or a GPU."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from tqdm import tqdm

from chemner.errors import ChemnerError
from chemner.files import replacing

Batch = dict[str, Tensor]


class Task(Protocol):
    """What the loop needs to know about a model."""

    @property
    def network(self) -> nn.Module: ...

    def batches(self, seed: int) -> Iterator[Batch]:
        """An endless stream."""

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named terms, whose sum is minimised."""

    def export(self, folder: Path) -> None:
        """Write the model folder that inference loads."""


def run(task: Task, config: dict[str, Any], folder: Path, *, device: str) -> None:
    """Train to the configured step, going on from the folder's checkpoint if it has one."""
    settings = config["trainer"]
    network = task.network.to(device)
    optimizer = _optimizer(network, settings)
    checkpoint = folder / "checkpoint.pt"
    folder.mkdir(parents=True, exist_ok=True)
    done = _resume(checkpoint, config, network, optimizer) if checkpoint.exists() else 0
    # A resumed run takes a new seed, so that it does not repeat its first batches.
    torch.manual_seed(settings["seed"] + done)
    batches = task.batches(settings["seed"] + done)
    device_type = torch.device(device).type
    half_precision = torch.autocast(device_type, torch.bfloat16, enabled=settings["bfloat16"])
    averages: dict[str, float] = {}
    steps = range(done + 1, settings["steps"] + 1)
    progress = tqdm(steps, initial=done, total=settings["steps"], unit="step", mininterval=2)
    for step in progress:
        network.train()
        for group in optimizer.param_groups:
            group["lr"] = settings["learning_rate"] * _rate_factor(step, settings)
        batch = {name: values.to(device) for name, values in next(batches).items()}
        with half_precision:
            losses = task.losses(batch)
        optimizer.zero_grad()
        torch.autograd.backward(list(losses.values()))
        nn.utils.clip_grad_norm_(network.parameters(), settings["max_gradient_norm"])
        optimizer.step()
        for name, loss in losses.items():
            averages[name] = 0.99 * averages.get(name, loss.item()) + 0.01 * loss.item()
        progress.set_postfix(averages, refresh=False)
        if step % settings["save_every"] == 0 or step == settings["steps"]:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            with replacing(checkpoint) as partial:
                torch.save({**state, "step": step, "model": json.dumps(config["model"])}, partial)
    network.cpu().eval()
    task.export(folder)


def describe(config: dict[str, Any]) -> dict[str, Any]:
    """What a model's record says of how it was made."""
    return {
        "architecture": {"name": config["task"], **config["model"]},
        "training_data": {
            key: value for key, value in config["data"].items() if key not in ("folder", "cache")
        },
        "trainer": config["trainer"],
    }


def _optimizer(network: nn.Module, settings: dict[str, Any]) -> torch.optim.Optimizer:
    trained = [p for p in network.parameters() if p.requires_grad]
    matrices = [p for p in trained if p.ndim > 1]
    others = [p for p in trained if p.ndim <= 1]
    groups = [
        {"params": matrices, "weight_decay": settings["weight_decay"]},
        {"params": others, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _rate_factor(step: int, settings: dict[str, Any]) -> float:
    """Rise, stay level, then fall to nothing. A run that has not begun to fall can be extended."""
    rising = step / settings["warmup_steps"]
    falling = (settings["steps"] - step + 1) / settings["decay_steps"]
    return float(min(rising, 1.0, falling))


def _resume(
    checkpoint: Path, config: dict[str, Any], network: nn.Module, optimizer: torch.optim.Optimizer
) -> int:
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if json.loads(state["model"]) != config["model"]:
        raise ChemnerError(f"{checkpoint}: made for another model; train into a new folder")
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    return int(state["step"])
