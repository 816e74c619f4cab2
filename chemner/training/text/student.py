"""Training the `fast` tagger."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chemner.model_folder import write_model
from chemner.networks.pretrained import load_encoder
from chemner.networks.word_lstm import WordLstm
from chemner.text.labels import TAGS
from chemner.text.words import EDGE, spell
from chemner.training.export import quantise_dynamic, to_onnx
from chemner.training.loop import Batch
from chemner.training.text.distil import teacher_labelled
from chemner.training.text.examples import NO_KIND, Example, Mixture, group_by_length
from chemner.training.text.objective import model_record, tagging_losses


class WordLstmTask:
    def __init__(self, config: dict[str, Any]) -> None:
        self._config = config
        model = config["model"]
        encoder, self._word_pieces = load_encoder(model)
        self.network = WordLstm(
            _principal_embeddings(encoder.get_input_embeddings().weight, model["embedding_width"]),
            filters=model["filters"],
            width=model["width"],
            hidden=model["hidden"],
            dropout=model["dropout"],
        )

    def batches(self, seed: int) -> Iterator[Batch]:
        rng = random.Random(seed)
        settings = self._config["data"]
        mixture = Mixture(Path(settings["folder"]), settings)
        taught = teacher_labelled(settings, mixture.lexicon) if "distil" in settings else []
        while True:
            passages = mixture.passages(rng) + taught
            tokens = {EDGE: 0}
            for passage in passages:
                for token in passage.tokens:
                    tokens.setdefault(token, len(tokens))
            pieces, characters = map(torch.from_numpy, spell(list(tokens), self._word_pieces))
            sized = [(len(passage.tokens), passage) for passage in passages]
            for group in group_by_length(sized, settings["tokens_per_batch"], rng):
                batch = _collate(group, tokens)
                distinct, batch["rows"] = batch["rows"].unique(return_inverse=True)
                # Few distinct shapes let the CPU's kernels be reused.
                distinct = functional.pad(distinct, (0, -len(distinct) % 64))
                yield {**batch, "pieces": pieces[distinct], "characters": characters[distinct]}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        tags, kinds = self.network(batch["pieces"], batch["characters"], batch["rows"])
        return tagging_losses(tags, kinds, batch, self._config["data"]["tokens_per_batch"])

    def export(self, folder: Path) -> None:
        pieces, characters = map(torch.from_numpy, spell(["a", " b"], self._word_pieces))
        encoder = to_onnx(
            self.network.encoder,
            {"pieces": (pieces, [0]), "characters": (characters, [0])},
            ["vectors"],
        )
        vectors = torch.zeros(3, 1, self._config["model"]["width"])
        context = to_onnx(self.network.context, {"vectors": (vectors, [0, 1])}, ["tags", "kinds"])
        files = {
            # Only stored weights are int8 here: an activation scale would be shared between texts.
            "tokens.onnx": quantise_dynamic(encoder, ["Gather"]),
            "context.onnx": quantise_dynamic(context, ["LSTM"]),
            "word_pieces.json": self._word_pieces.to_str().encode(),
        }
        write_model(folder, model_record(self._config), files)


def _principal_embeddings(table: Tensor, width: int) -> Tensor:
    table = functional.normalize(table - table.mean(0)).detach()
    _, directions = torch.linalg.eigh(table.T @ table)
    reduced: Tensor = table @ directions[:, -width:]
    return reduced / reduced.std() * 0.5


def _collate(group: list[Example], token_rows: dict[str, int]) -> Batch:
    shape = (len(group[-1].tokens) + 2, len(group))
    rows = np.full(shape, token_rows[EDGE])
    tags = np.zeros((*shape, len(TAGS)), np.float32)
    kinds = np.full(shape, NO_KIND)
    for column, passage in enumerate(group):
        inner = slice(1, len(passage.tokens) + 1)
        rows[inner, column] = [token_rows[token] for token in passage.tokens]
        tags[inner, column] = passage.tags
        kinds[inner, column] = passage.kinds
    arrays: dict[str, Any] = {"rows": rows, "tags": tags, "kinds": kinds}
    return {name: torch.from_numpy(values) for name, values in arrays.items()}
