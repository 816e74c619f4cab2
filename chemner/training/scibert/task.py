"""Training the NER paper's variants."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from chemner.errors import InputError
from chemner.evaluation.spans import span_scores
from chemner.model_folder import write_model
from chemner.networks.scibert import SciBertTagger
from chemner.text.sentences import BIO, tagged_spans
from chemner.training.formats import read_files
from chemner.training.loop import Batch, describe
from chemner.training.scibert.features import FeatureStore
from chemner.training.scibert.merge import Tagged, tagged_sentences
from chemner.training.text.examples import group_by_length


def read_sentences(paths: Sequence[str], labels: Sequence[str] | None) -> list[Tagged]:
    for path in map(Path, paths):
        if path.parent.name == "merged" and not path.exists():
            raise InputError(str(path), "no such file; run `chemner data fetch` and `data merge`")
    return list(tagged_sentences(read_files(paths, labels)))


def network_for_training(settings: dict[str, Any], features: str) -> SciBertTagger:
    network = SciBertTagger(settings)
    if settings["is_frozen"]:
        network.stored_vectors = FeatureStore(Path(features), settings, network.frozen_vectors)
    return network


def tag_scores(found: Sequence[Sequence[int]], gold: Sequence[Sequence[int]]) -> dict[str, float]:
    return span_scores(map(tagged_spans, found), map(tagged_spans, gold))


def write_tagger(folder: Path, weights: dict[str, Tensor], record: dict[str, Any]) -> None:
    stored = safetensors.torch.save({name: values.contiguous() for name, values in weights.items()})
    own = {"task": "text", "labels": {"tags": BIO}, "preprocessing": {"words": "bert"}}
    write_model(folder, own | record, {"weights.safetensors": stored})


class SciBertTask:
    def __init__(self, config: dict[str, Any]) -> None:
        self._config, data = config, config["data"]
        self._train = read_sentences(data["train"], data.get("labels"))
        self._dev = read_sentences(data["dev"], data.get("labels")) if data["dev"] else []
        self.network = network_for_training(config["model"], data["features"])
        self.steps_per_epoch = len(self._groups(self._train, random.Random(0)))

    def batches(self, seed: int) -> Iterator[Batch]:
        if isinstance(store := self.network.stored_vectors, FeatureStore):
            store.fill([sentence.words for sentence in self._train + self._dev])
        rng = random.Random(seed)
        while True:
            for rows in self._groups(self._train, rng):
                yield {"rows": torch.tensor(rows)}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        words, tags = zip(*(self._train[row] for row in batch["rows"].tolist()), strict=True)
        return {"tags": self.network.loss(words, tags) / self._config["data"]["tokens_per_batch"]}

    def scores(self) -> dict[str, float] | None:
        """Exact mentions, on the development sentences."""
        found, gold = [], []
        for rows in self._groups(self._dev, random.Random(0)):
            found += self.network.tags([self._dev[row].words for row in rows])
            gold += [self._dev[row].tags for row in rows]
        return tag_scores(found, gold) if gold else None

    def export(self, folder: Path) -> None:
        write_tagger(folder, self.network.state_dict(), describe(self._config))

    def _groups(self, sentences: list[Tagged], rng: random.Random) -> list[list[int]]:
        """An LSTM's time goes by words, and an encoder's by pieces."""
        encoder = self.network.tuned
        lengths = [
            sum(len(encoder.pieces(word)) for word in words) if encoder else len(words)
            for words, _ in sentences
        ]
        sized = list(zip(lengths, range(len(lengths)), strict=True))
        return group_by_length(sized, self._config["data"]["tokens_per_batch"], rng)
