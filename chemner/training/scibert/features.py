"""A frozen encoder's vectors, kept on disk for every run that uses the same encoder."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from chemner.networks.scibert import Vectors, encoder_settings
from chemner.networks.word_encoder import Sentence

_AT_ONCE = 400


class FeatureStore:
    def __init__(self, folder: Path, settings: dict[str, Any], compute: Vectors) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(encoder_settings(settings).encode()).hexdigest()[:16]
        self._database = sqlite3.connect(folder / f"{name}.sqlite", timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (words TEXT PRIMARY KEY, data)")
        self._compute = compute

    def __call__(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        self._add(self._missing(sentences))
        query = "SELECT data FROM vectors WHERE words = ?"
        stored = (self._database.execute(query, [" ".join(s)]).fetchone()[0] for s in sentences)
        return [
            torch.frombuffer(bytearray(data), dtype=torch.float16).view(len(sentence), -1).float()
            for data, sentence in zip(stored, sentences, strict=True)
        ]

    def fill(self, sentences: Sequence[Sentence]) -> None:
        """The encoder is quicker on many sentences at once than on a training batch."""
        missing = sorted(self._missing(sentences), key=len)
        for start in tqdm(range(0, len(missing), _AT_ONCE), "encoding", disable=not missing):
            self._add(missing[start : start + _AT_ONCE])

    def _missing(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        query = "SELECT 1 FROM vectors WHERE words = ?"
        return [s for s in sentences if not self._database.execute(query, [" ".join(s)]).fetchone()]

    def _add(self, sentences: Sequence[Sentence]) -> None:
        if sentences:
            blobs = [vectors.half().cpu().numpy().tobytes() for vectors in self._compute(sentences)]
            with self._database:
                rows = zip(map(" ".join, sentences), blobs, strict=True)
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
