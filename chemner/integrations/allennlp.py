"""The plugin that lets `allennlp train` run the NER paper's configurations."""

from collections.abc import Iterator
from typing import Any

import torch
from allennlp.data import DatasetReader, Instance, Vocabulary
from allennlp.data.fields import MetadataField, TensorField
from allennlp.models import Model
from torch import Tensor

from chemner.training.scibert.task import network_for_training, read_sentences, tag_scores
from chemner.training.selection import merit


@DatasetReader.register("chemner")
class ChemnerReader(DatasetReader):  # type: ignore[misc]
    def __init__(self, labels: list[str] | None = None) -> None:
        super().__init__()
        self._labels = labels

    def _read(self, file_path: list[str]) -> Iterator[Instance]:
        for words, tags in read_sentences(file_path, self._labels):
            yield Instance({"words": MetadataField(words), "tags": TensorField(torch.tensor(tags))})


@Model.register("chemner")
class ChemnerModel(Model):  # type: ignore[misc]
    def __init__(
        self,
        vocab: Vocabulary,
        settings: dict[str, Any],
        features: str,
        select: str,
        bfloat16: bool,
    ) -> None:
        super().__init__(vocab)
        self.network = network_for_training(settings, features)
        self._merit, self._is_bfloat16 = merit(select), bfloat16
        self._found: list[list[int]] = []
        self._gold: list[list[int]] = []

    def forward(self, words: list[tuple[str, ...]], tags: Tensor) -> dict[str, Tensor]:
        gold = [row[: len(sentence)] for row, sentence in zip(tags.tolist(), words, strict=True)]
        with torch.autocast(tags.device.type, torch.bfloat16, enabled=self._is_bfloat16):
            if not self.training:
                self._found += self.network.tags(words)
                self._gold += gold
            return {"loss": self.network.loss(words, gold) / tags.numel()}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if not (reset and self._gold):
            return {}
        scores = tag_scores(self._found, self._gold)
        self._found, self._gold = [], []
        return scores | {"merit": self._merit(scores)}
