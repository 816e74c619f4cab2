"""Training the `graph` recognizer."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from chemner.image import symbols
from chemner.model_folder import write_model
from chemner.networks.graph import GraphNetwork
from chemner.training.drawing.crops import Drawing, crop_batch, label_batch
from chemner.training.drawing.generator import Generator, read_molecules
from chemner.training.export import to_onnx
from chemner.training.loop import Batch, describe


class GraphTask:
    def __init__(self, config: dict[str, Any]) -> None:
        self._config = config
        self.network = GraphNetwork(**config["model"])

    def batches(self, seed: int) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        rng = random.Random(seed)
        settings = self._config["data"]
        sources = [
            (read_molecules(Path(settings["folder"]), name), share)
            for name, share in settings["molecules"].items()
        ]
        generator = Generator(sources, rng)
        # Drawing costs more than cropping, so each drawing stays in a pool and is cropped often.
        pool = [Drawing.from_picture(generator.picture()) for _ in range(settings["pool"])]
        while True:
            for _ in range(settings["new_per_batch"]):
                pool.pop(0)
                pool.append(Drawing.from_picture(generator.picture()))
            chosen = rng.sample(pool, settings["crops_per_batch"])
            arrays = crop_batch(chosen, settings["crop_size"], rng)
            arrays |= label_batch(pool, settings["strip_width"], rng)
            yield {name: torch.from_numpy(values) for name, values in arrays.items()}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        maps, features = self.network.atoms(batch["ink"] / 255)
        cells = maps.flatten(0, 2)
        atoms = cells[batch["cells"]]
        boxes = cells[batch["box_cells"], symbols.BOX]
        pairs = self.network.bonds(features.flatten(0, 1), *batch["pair_points"].unbind(1))
        characters = self.network.reader(batch["strip"] / 255)[0]
        box_errors = functional.smooth_l1_loss(
            boxes, batch["box_distances"], reduction="none", beta=0.05
        )
        reading = functional.ctc_loss(
            functional.embedding(batch["strip_steps"], characters),
            batch["characters"],
            batch["strip_lengths"],
            batch["text_lengths"],
            zero_infinity=True,
        )
        return {
            "peaks": _peak_loss(maps[..., symbols.PEAK], batch["peaks"]),
            "offsets": functional.smooth_l1_loss(
                atoms[:, symbols.OFFSET], batch["offsets"], beta=0.2
            ),
            "marks": functional.cross_entropy(atoms[:, symbols.MARK], batch["marks"]),
            "charges": functional.cross_entropy(atoms[:, symbols.CHARGE], batch["charges"]),
            "boxes": (box_errors * batch["box_weights"]).sum() / (len(boxes) + 1),
            "bonds": 5 * functional.cross_entropy(pairs[:, :-1], batch["pair_classes"]),
            "brackets": 3
            * functional.binary_cross_entropy_with_logits(pairs[:, -1], batch["pair_brackets"]),
            "labels": 0.8 * reading,
        }

    def export(self, folder: Path) -> None:
        network, channels = self.network, self._config["model"]["widths"][0]
        ends = torch.full((3, 2), 9.0)
        atoms = {"ink": (torch.zeros(1, 1, 32, 48), [2, 3])}
        bonds = {
            "features": (torch.zeros(8, 12, channels), [0, 1]),
            "starts": (ends / 2, [0]),
            "ends": (ends, [0]),
        }
        reader = {"strip": (torch.zeros(1, 1, symbols.STRIP_HEIGHT, 32), [3])}
        record = {
            "task": "images",
            "labels": {"characters": symbols.ALPHABET[1:]},
            "preprocessing": {"bond_length": symbols.BOND_LENGTH},
            **describe(self._config),
        }
        files = {
            "atoms.onnx": to_onnx(network.atoms, atoms, ["map", "features"]),
            "bonds.onnx": to_onnx(network.bonds, bonds, ["scores"]),
            "reader.onnx": to_onnx(network.reader, reader, ["characters"]),
        }
        write_model(folder, record, files)


def _peak_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy against soft peaks, weighted towards the cells that are still wrong."""
    scores, targets = scores[:, 1:-1, 1:-1], targets[:, 1:-1, 1:-1]
    errors = functional.binary_cross_entropy_with_logits(scores, targets, reduction="none")
    return (errors * (scores.sigmoid() - targets).square()).sum() / (targets.sum() + 1) * 8
