"""An Image2SMILES network as two ONNX files: one for a picture, and one for a step of decoding."""

from typing import Any

import torch
from torch import Tensor, nn

from chemner.image.cells import PATCH, REACH
from chemner.image.symbols import SQUARE
from chemner.networks.decoder import Past
from chemner.networks.image2smiles import Image2Smiles
from chemner.training.export import halve_weights, to_onnx


class _Looking(nn.Module):
    def __init__(self, network: Image2Smiles) -> None:
        super().__init__()
        self.network = network

    def forward(self, places: Tensor, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        cells = self.network.cells(*inputs)
        cells = cells[None] if self.network.is_sparse else cells
        return cells, torch.stack(self.network.decoder.remember(cells, places))


class _Stepping(nn.Module):
    def __init__(self, network: Image2Smiles) -> None:
        super().__init__()
        self.decoder = network.decoder

    def forward(
        self,
        cells: Tensor,
        memory: Tensor,
        places: Tensor,
        cache: Tensor,
        forced: Tensor,
        *past: Tensor,
    ) -> tuple[Tensor, ...]:
        """All rows read one picture. A row points at `forced` where that is not below 0."""
        known = Past(*(values[:, None] for values in past))
        if self.decoder.pointer:
            cells, places = (values.expand(forced.shape[0], -1, -1) for values in (cells, places))
        states, pointers, kept = self.decoder(cells, places, list(memory), known, list(cache))
        is_forced = forced[:, None] >= 0
        chosen = torch.where(is_forced, forced[:, None], pointers.argmax(-1))
        current = torch.where(is_forced, chosen, known.current)
        tokens = self.decoder.next_tokens(states, cells, places, current, chosen)
        return tokens[:, 0], pointers[:, 0], torch.stack(kept)


def to_files(network: Image2Smiles, settings: dict[str, Any]) -> dict[str, bytes]:
    count = 5 if network.is_sparse else 1
    view: dict[str, tuple[Tensor, list[int]]] = {"places": (torch.rand(1, count, 2), [1])}
    if network.is_sparse:
        width = (2 * REACH + 1) ** 2 * settings["trunk"]["channels"]
        view["surroundings"] = torch.zeros(count, width, dtype=torch.float16), [0]
        view["patches"] = torch.zeros(2, *PATCH, dtype=torch.uint8), [0]
        view["labelled"] = torch.arange(2), [0]
    else:
        view["ink"] = torch.zeros(1, SQUARE, SQUARE, dtype=torch.uint8), []
    looking = _Looking(network).eval()
    with torch.no_grad():
        cells, memory = looking(*(example for example, _ in view.values()))
    layers, _, _, heads, _, channels = memory.shape
    row = torch.zeros(3, dtype=torch.int64), [0]
    step = {
        "cells": (cells, [1]),
        "memory": (memory, [4]),
        "places": view["places"],
        "cache": (torch.zeros(layers, 2, 3, heads, 4, channels), [2, 4]),
        **dict.fromkeys(["forced", *Past._fields[:-1]], row),
        "statuses": (torch.zeros(3, count, dtype=torch.int64), [0, 1]),
    }
    step = {name: (example.clone(), axes) for name, (example, axes) in step.items()}
    return {
        "cells.onnx": halve_weights(to_onnx(looking, view, ["cells", "memory"])),
        "step.onnx": halve_weights(to_onnx(_Stepping(network), step, ["next", "pointers", "kept"])),
    }
