"""The NER paper's three variants: fine-tuned, frozen with a biLSTM, and that with characters."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from chemner.networks.crf import Crf
from chemner.networks.pretrained import fastest_type
from chemner.networks.word_encoder import Sentence, WordEncoder
from chemner.text.sentences import BIO
from chemner.text.words import CHARACTER_COUNT, character_ids

Vectors = Callable[[Sequence[Sentence]], list[Tensor]]
_ENCODER_SETTINGS = ("encoder", "revision", "layers", "window")


class FrozenEncoder:
    """Models over the same encoder share one, and the last text's vectors with it."""

    def __init__(self, settings: str, device: torch.device) -> None:
        self.encoder = WordEncoder(json.loads(settings)).eval().to(device, fastest_type(device))
        self._last: tuple[Sequence[Sentence], list[Tensor]] = ([], [])

    def __call__(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        last = self._last
        if last[0] != sentences:
            with torch.no_grad(), torch.autocast("cpu", enabled=False):
                self._last = last = sentences, self.encoder(sentences)
        return last[1]


frozen_encoder = lru_cache(2)(FrozenEncoder)


def encoder_settings(settings: dict[str, Any]) -> str:
    return json.dumps({name: settings[name] for name in _ENCODER_SETTINGS})


class CharacterCnn(nn.Module):
    def __init__(self, *, embedding_width: int, filters: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(CHARACTER_COUNT, embedding_width, padding_idx=0)
        self.filters = nn.Linear(size * embedding_width, filters)
        self._size = size

    def forward(self, words: list[str]) -> Tensor:
        """Give [words, filters]."""
        rows = {word: row for row, word in enumerate(dict.fromkeys(words))}
        ids = torch.from_numpy(character_ids(list(rows))).to(self.embedding.weight.device)
        stretches = self.embedding(ids).unfold(1, self._size, 1).flatten(2)
        strongest: Tensor = self.filters(stretches).amax(1).relu()
        return strongest[[rows[word] for word in words]]


class SciBertTagger(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self._settings = encoder_settings(settings)
        lstm, characters = settings.get("lstm"), settings.get("characters")
        self.tuned = None if settings["is_frozen"] else WordEncoder(settings)
        self.stored_vectors: Vectors | None = None
        """Training sets this, so that a frozen encoder reads each sentence only once."""
        width = (self.tuned or frozen_encoder(self._settings, torch.device("cpu")).encoder).width
        self.characters = CharacterCnn(**characters) if characters else None
        width += characters["filters"] if characters else 0
        self.dropout = nn.Dropout(settings["dropout"])
        self.lstm = None
        if lstm:
            self.lstm = nn.LSTM(
                width, lstm["hidden"], lstm["layers"], batch_first=True, bidirectional=True
            )
            width = 2 * lstm["hidden"]
        self.head = nn.Linear(width, len(BIO))
        self.crf = Crf(BIO)

    def frozen_vectors(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        return frozen_encoder(self._settings, self.head.weight.device)(sentences)

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """Give the tags' scores, [batch, time, tags], and which places hold a word."""
        device, lengths = self.head.weight.device, [len(sentence) for sentence in sentences]
        vectors = torch.cat((self.tuned or self.stored_vectors or self.frozen_vectors)(sentences))
        vectors = vectors.to(device, torch.float32)
        if self.characters:
            spelled = self.characters([word for sentence in sentences for word in sentence])
            vectors = torch.cat([vectors, spelled], 1)
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)
        states = vectors.new_zeros(*mask.shape, vectors.shape[1])
        states[mask] = self.dropout(vectors)
        if self.lstm and min(lengths) == max(lengths):
            states = self.dropout(self.lstm(states)[0])
        elif self.lstm:
            packed = rnn.pack_padded_sequence(states, lengths, True, enforce_sorted=False)
            states = self.dropout(rnn.pad_packed_sequence(self.lstm(packed)[0], True)[0])
        return self.head(states).float(), mask

    def loss(self, sentences: Sequence[Sentence], tags: Sequence[Sequence[int]]) -> Tensor:
        scores, mask = self(sentences)
        padded = rnn.pad_sequence([torch.tensor(row) for row in tags], batch_first=True)
        return self.crf.loss(scores, padded.to(mask.device), mask)

    def tags(self, sentences: Sequence[Sentence]) -> list[list[int]]:
        with torch.no_grad():
            return self.crf.best(*self(sentences))
