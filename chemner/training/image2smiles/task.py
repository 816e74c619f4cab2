"""Training an Image2SMILES network, the paper's or the compact one."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chemner.model_folder import ModelFolder, write_model
from chemner.networks.decoder import Past
from chemner.networks.image2smiles import Image2Smiles, SparseCells
from chemner.runtime import Network
from chemner.training.image2smiles.export import to_files
from chemner.training.image2smiles.flash_cards import flash_cards
from chemner.training.image2smiles.samples import NO_TARGET, collate, samples
from chemner.training.image2smiles.walk import TOKENS
from chemner.training.loop import Batch, describe

Item = TypeVar("Item")
_CARD_SHARPNESS = 0.2


def _pools(stream: Iterator[Item], size: int, new: int) -> Iterator[list[Item]]:
    """Drawing costs more than learning, so each item stays in the pool for several batches."""
    pool = list(islice(stream, size))
    while True:
        yield pool
        pool = pool[new:] + list(islice(stream, new))


class Image2SmilesTask:
    def __init__(self, config: dict[str, Any]) -> None:
        self._config = config
        self.network = Image2Smiles(config["model"], len(TOKENS))
        self._trunk = None
        if trunk := config["model"].get("trunk"):
            self._trunk = ModelFolder.from_name(trunk["model"], task="images").read("atoms.onnx")

    def batches(self, seed: int) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        rng, settings = random.Random(seed), self._config["data"]
        stream = samples(settings, Network(self._trunk) if self._trunk else None, rng)
        pools = _pools(stream, settings["pool"], settings["new_per_batch"])
        size, card_count = settings["pictures_per_batch"], settings.get("flash_cards", 0)
        decks = _pools(flash_cards(rng), 20 * card_count, card_count // 2)
        for pool, deck in zip(pools, decks, strict=True):
            # Sequences of like length need little padding.
            aim = rng.choice(pool).length
            nearest = sorted(
                rng.sample(pool, min(len(pool), 6 * size)), key=lambda s: abs(s.length - aim)
            )
            arrays = collate(nearest[:size], settings["walks"], rng)
            if cards := rng.sample(deck, card_count):
                arrays["cards"] = np.stack([card for card, _ in cards])
                arrays["card_tokens"] = np.array([TOKENS.index(f"[{text}]") for _, text in cards])
            yield {name: torch.from_numpy(values) for name, values in arrays.items()}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        network, walks = self.network, self._config["data"]["walks"]
        losses = {}
        if isinstance(network.cells, SparseCells):
            count = len(batch["patches"])
            letters = network.cells.read(torch.cat([batch["patches"], batch["cards"]]))
            guesses = letters[count:] @ network.decoder.embedding.weight.T * _CARD_SHARPNESS
            losses["cards"] = 0.1 * functional.cross_entropy(guesses.float(), batch["card_tokens"])
            cells = network.cells.joined(batch["surroundings"], letters[:count], batch["labelled"])
            bonds = network.cells.bonds(cells).view_as(batch["bonds"])
            losses["bonds"] = 10 * functional.binary_cross_entropy_with_logits(
                bonds, batch["bonds"]
            )
            cells = functional.embedding(batch["rows"], cells)
        else:
            cells = network.cells(batch["ink"])
        memory = [
            m.repeat_interleave(walks, 1) for m in network.decoder.remember(cells, batch["places"])
        ]
        cells, places = (values.repeat_interleave(walks, 0) for values in (cells, batch["places"]))
        past = Past(*(batch[name] for name in Past._fields))
        states, pointers, _ = network.decoder(cells, places, memory, past)
        # The first token has no atom before it.
        current = torch.cat([batch["next_cells"][:, :1], past.current[:, 1:]], 1)
        tokens = network.decoder.next_tokens(states, cells, places, current, batch["next_cells"])
        is_real = batch["next_tokens"] != NO_TARGET
        losses["tokens"] = functional.nll_loss(tokens.flatten(0, 1), batch["next_tokens"].flatten())
        if network.is_sparse:
            first = pointers[:, 0].masked_fill(~batch["starts"], -1e4)
            first = first.logsumexp(-1) + 0.1 * (first * batch["starts"]).sum(-1) / batch[
                "starts"
            ].sum(-1)
            later = pointers.gather(2, batch["next_cells"][..., None])[..., 0] * is_real
            losses["pointers"] = -(0.3 * first.sum() + later[:, 1:].sum()) / is_real.sum()
        return losses

    def export(self, folder: Path) -> None:
        files = to_files(self.network, self._config["model"])
        if self._trunk:
            files["trunk.onnx"] = self._trunk
        record = {"task": "images", "labels": {"tokens": TOKENS}}
        record |= {"preprocessing": self._config["preprocessing"]}
        write_model(folder, record | describe(self._config), files)
