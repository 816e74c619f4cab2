"""Training the `accurate` tagger."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from chemner.model_folder import write_model
from chemner.networks.adapted_encoder import AdaptedEncoder, LowRank
from chemner.text.pieces import piece_batch
from chemner.training.loop import Batch
from chemner.training.text.examples import Mixture, group_by_length
from chemner.training.text.objective import model_record, tagging_losses


class AdaptedEncoderTask:
    def __init__(self, config: dict[str, Any]) -> None:
        self._config = config
        self.network = AdaptedEncoder(config["model"])
        self._word_pieces = self.network.word_pieces
        if config["trainer"]["bfloat16"]:
            for module in self.network.modules():
                if isinstance(module, LowRank):
                    module.frozen.bfloat16()

    def batches(self, seed: int) -> Iterator[Batch]:
        rng = random.Random(seed)
        settings = self._config["data"]
        mixture = Mixture(Path(settings["folder"]), settings)
        limit = self.network.encoder.config.max_position_embeddings - 2
        while True:
            passages = mixture.passages(rng)
            lengths = [len(self._word_pieces.encode("".join(p.tokens))) for p in passages]
            fitting = [pair for pair in zip(lengths, passages, strict=True) if pair[0] <= limit]
            for group in group_by_length(fitting, settings["tokens_per_batch"], rng):
                arrays = piece_batch([passage.tokens for passage in group], self._word_pieces)
                arrays["tags"] = np.concatenate([passage.tags for passage in group])
                arrays["kinds"] = np.concatenate([passage.kinds for passage in group])
                yield {name: torch.from_numpy(values) for name, values in arrays.items()}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        tags, kinds = self.network(batch["pieces"], batch["spaces"], batch["ends"], batch["places"])
        return tagging_losses(tags, kinds, batch, self._config["data"]["tokens_per_batch"])

    def export(self, folder: Path) -> None:
        files = {"delta.safetensors": safetensors.torch.save(self.network.delta())}
        write_model(folder, model_record(self._config), files)
