"""A BERT encoder that gives one vector for each word of a sentence of any length."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from chemner.networks.pretrained import load_encoder
from chemner.text.sentences import NUMBER
from chemner.text.windows import paper_windows

Sentence = Sequence[str]
_PIECES_AT_ONCE = 2048


class WordEncoder(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        """A word's vector is its first piece's, averaged over the `layers`, counted from 1."""
        super().__init__()
        self.bert, self._word_pieces = load_encoder(settings)
        config = self.bert.config
        self.width: int = config.hidden_size
        self._layers = [min(layer, config.num_hidden_layers) for layer in settings["layers"]]
        del self.bert.encoder.layer[max(self._layers) :]
        self._window = settings["window"]
        if self._window % 4 or not 0 < self._window <= config.max_position_embeddings - 2:
            raise ValueError(
                f"expected a window divisible by 4 and of at most "
                f"{config.max_position_embeddings - 2} word pieces, got {self._window}"
            )
        self._marks = [self._word_pieces.token_to_id(mark) for mark in ("[CLS]", "[SEP]")]
        self.pieces = lru_cache(100_000)(self._pieces)

    def _pieces(self, word: str) -> list[int]:
        # The encoder never saw the mark, and would spell it in five pieces.
        return [p.id for p in self._word_pieces.model.tokenize("1" if word == NUMBER else word)]

    def forward(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        """Give [words, width] for each sentence."""
        spelled = [list(map(self.pieces, sentence)) for sentence in sentences]
        rows: list[list[int]] = []
        plans = []
        for words in spelled:
            pieces = list(chain.from_iterable(words))
            plans.append(list(enumerate(paper_windows(len(pieces), self._window), len(rows))))
            rows += [pieces[window.seen] for _, window in plans[-1]]
        states = dict(self._encode(rows))
        vectors = []
        for words, plan in zip(spelled, plans, strict=True):
            whole = torch.cat([states[row][window.kept] for row, window in plan])
            vectors.append(whole[[0, *accumulate(map(len, words[:-1]))]])
        return vectors

    def _encode(self, rows: list[list[int]]) -> Iterator[tuple[int, Tensor]]:
        """Rows of like length go through together, so that little is padding."""
        waiting = sorted(range(len(rows)), key=lambda row: -len(rows[row]))
        while waiting:
            longest = len(rows[waiting[0]])
            likes = waiting[: max(1, _PIECES_AT_ONCE // longest)]
            group = [row for row in likes if len(rows[row]) > 0.75 * longest - 4]
            waiting = waiting[len(group) :]
            marked = [torch.tensor([self._marks[0], *rows[row], self._marks[1]]) for row in group]
            ids = pad_sequence(marked, batch_first=True, padding_value=-1).to(self.bert.device)
            layers = self.bert(ids.clamp(min=0), ids >= 0, output_hidden_states=True).hidden_states
            mixed = torch.stack([layers[number][:, 1:] for number in self._layers]).float().mean(0)
            yield from zip(group, mixed.unbind(0), strict=True)
