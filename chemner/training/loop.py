"""The one training loop: resumable, on a CPU, a GPU, or several of either."""

import copy
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from tqdm import tqdm

from chemner.errors import ChemnerError
from chemner.files import replacing
from chemner.model_folder import update_record
from chemner.training import distributed
from chemner.training.selection import merit

Batch = dict[str, Tensor]
_SEED_GAP = 10**8
"""More than any run has steps, so that no two processes draw the same batches."""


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


@runtime_checkable
class EpochTask(Protocol):
    """A task over a fixed corpus, whose best checkpoint on the development split is kept."""

    steps_per_epoch: int

    def scores(self) -> dict[str, float] | None: ...


def run(task: Task, config: dict[str, Any], folder: Path, *, device: str) -> None:
    """Train to the configured step, going on from the folder's checkpoint if it has one."""
    settings = config["trainer"]
    checks = set()
    if isinstance(task, EpochTask):
        rank = merit(settings["select"])
        total = settings["steps"] = max(1, round(settings["epochs"] * task.steps_per_epoch))
        settings["warmup_steps"] = 1 + total // 20
        settings["decay_steps"] = total - total // 5
        checks = {round(total * (n + 1) / settings["checks"]) for n in range(settings["checks"])}
    network = task.network.to(device)
    optimizer = _optimizer(network, settings)
    checkpoint = folder / "checkpoint.pt"
    folder.mkdir(parents=True, exist_ok=True)
    done, best = _resume(checkpoint, config, network, optimizer) if checkpoint.exists() else (0, {})
    # A resumed run takes a new seed, so that it does not repeat its first batches.
    seed = settings["seed"] + done + _SEED_GAP * distributed.rank()
    torch.manual_seed(seed)
    workers = settings.get("workers", 0)
    batches = iter(DataLoader(_Stream(task, seed), None, num_workers=workers))
    distributed.share_weights(network)
    is_first = distributed.rank() == 0
    device_type = torch.device(device).type
    half_precision = torch.autocast(device_type, torch.bfloat16, enabled=settings["bfloat16"])
    averages: dict[str, float] = {}
    steps = range(done + 1, settings["steps"] + 1)
    progress = tqdm(
        steps,
        initial=done,
        total=settings["steps"],
        unit="step",
        mininterval=2,
        disable=not is_first,
    )
    for step in progress:
        network.train()
        for group in optimizer.param_groups:
            group["lr"] = settings["learning_rate"] * _rate_factor(step, settings)
        batch = {name: values.to(device) for name, values in next(batches).items()}
        with half_precision:
            losses = task.losses(batch)
        optimizer.zero_grad()
        torch.autograd.backward(list(losses.values()))
        distributed.average_gradients(network)
        nn.utils.clip_grad_norm_(network.parameters(), settings["max_gradient_norm"])
        optimizer.step()
        for name, loss in losses.items():
            averages[name] = 0.99 * averages.get(name, loss.item()) + 0.01 * loss.item()
        progress.set_postfix(averages, refresh=False)
        if is_first and step in checks:
            with half_precision:
                best = _better(best, task, step, rank)
        if is_first and (step % settings["save_every"] == 0 or step == settings["steps"]):
            state = {
                "network": network.state_dict(),
                "optimizer": optimizer.state_dict(),
                "best": best,
            }
            with replacing(checkpoint) as partial:
                torch.save({**state, "step": step, "model": json.dumps(config["model"])}, partial)
    if is_first:
        network.load_state_dict(best.get("network") or network.state_dict())
        network.cpu().eval()
        task.export(folder)
    if is_first and best:
        update_record(folder, scores={"development": best["scores"], "step": best["step"]})


def _better(
    best: dict[str, Any], task: Task, step: int, rank: Callable[[dict[str, float]], float]
) -> dict[str, Any]:
    assert isinstance(task, EpochTask)
    task.network.eval()
    if (scores := task.scores()) is None:
        return best
    tqdm.write(f"step {step}: {json.dumps(scores)}", file=sys.stderr)
    if best and rank(best["scores"]) > rank(scores):
        return best
    return {"scores": scores, "step": step, "network": copy.deepcopy(task.network.state_dict())}


class _Stream(IterableDataset[Batch]):
    def __init__(self, task: Task, seed: int) -> None:
        self._task, self._seed = task, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self._task.batches(self._seed + (worker.id * 1000 * _SEED_GAP if worker else 0))


def steps_done(folder: Path) -> int:
    checkpoint = folder / "checkpoint.pt"
    if not checkpoint.exists():
        return 0
    return int(torch.load(checkpoint, map_location="cpu", weights_only=True, mmap=True)["step"])


def describe(config: dict[str, Any]) -> dict[str, Any]:
    """What a model's record says of how it was made."""
    return {
        "architecture": {"name": config["task"], **config["model"]},
        "training_data": {
            key: value
            for key, value in config["data"].items()
            if key not in ("folder", "cache", "features")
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
    if settings.get("optimizer") == "radam":
        return torch.optim.RAdam(groups)
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _rate_factor(step: int, settings: dict[str, Any]) -> float:
    """Rise, stay level, then fall to nothing. A run that has not begun to fall can be extended."""
    rising = step / settings["warmup_steps"]
    falling = (settings["steps"] - step + 1) / settings["decay_steps"]
    return float(min(rising, 1.0, falling))


def _resume(
    checkpoint: Path, config: dict[str, Any], network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[int, dict[str, Any]]:
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if json.loads(state["model"]) != config["model"]:
        raise ChemnerError(f"{checkpoint}: made for another model; train into a new folder")
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    return int(state["step"]), state.get("best", {})
