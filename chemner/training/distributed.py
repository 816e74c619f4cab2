"""Training in several processes, as `torchrun` starts them. With one, all of this does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed, nn


def rank() -> int:
    return int(os.environ.get("RANK", "0"))


@contextmanager
def joined(device: str) -> Iterator[str]:
    """Join the other processes, and give this one's own device."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield device
        return
    if device == "cuda":
        device = f"cuda:{os.environ['LOCAL_RANK']}"
        torch.cuda.set_device(device)
    distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def share_weights(network: nn.Module) -> None:
    for values in network.parameters() if distributed.is_initialized() else ():
        distributed.broadcast(values.detach(), src=0)


def average_gradients(network: nn.Module) -> None:
    """A task calls its network part by part, which `DistributedDataParallel` cannot follow."""
    if not distributed.is_initialized():
        return
    trained = [values for values in network.parameters() if values.requires_grad]
    flat = torch.cat(
        [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in trained]
    )
    distributed.all_reduce(flat)
    flat /= distributed.get_world_size()
    for values, gradient in zip(trained, flat.split([p.numel() for p in trained]), strict=True):
        values.grad = torch.empty_like(values).copy_(gradient.view(values.shape))
