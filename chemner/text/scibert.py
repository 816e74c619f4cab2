"""Running the NER paper's networks, on PyTorch."""

from collections.abc import Iterator

import safetensors.torch
import torch

from chemner.model_folder import ModelFolder
from chemner.networks.pretrained import checked_device, fastest_type
from chemner.networks.scibert import SciBertTagger
from chemner.text.decoding import Candidate
from chemner.text.sentences import Word, split_sentences, tagged_spans
from chemner.text.words import Tokens

_WORDS_AT_ONCE = 4000


class SciBertEngine:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        place = checked_device(device)
        self._network = SciBertTagger(folder.record["architecture"])
        self._network.load_state_dict(safetensors.torch.load(folder.read("weights.safetensors")))
        self._network.eval().to(place)
        if self._network.tuned:
            self._network.tuned.to(fastest_type(place))

    def spans(self, tokens: Tokens) -> Iterator[Candidate]:
        """Those of the CRF's likeliest sequence. Each is as sure as its least sure word."""
        for batch in _batches(split_sentences(tokens.text)):
            with torch.no_grad():
                scores, mask = self._network([[word.text for word in words] for words in batch])
                paths = self._network.crf.best(scores, mask)
            chances = self._network.crf.chances(scores, mask).tolist()
            for words, path, rows in zip(batch, paths, chances, strict=True):
                for first, stop in tagged_spans(path):
                    chance = min(1.0, *(rows[index][path[index]] for index in range(first, stop)))
                    yield Candidate(
                        *tokens.covering(words[first].start, words[stop - 1].end), chance
                    )


def _batches(sentences: Iterator[list[Word]]) -> Iterator[list[list[Word]]]:
    batch: list[list[Word]] = []
    longest = 0
    for sentence in sentences:
        if batch and (len(batch) + 1) * max(longest, len(sentence)) > _WORDS_AT_ONCE:
            yield batch
            batch, longest = [], 0
        batch.append(sentence)
        longest = max(longest, len(sentence))
    if batch:
        yield batch
