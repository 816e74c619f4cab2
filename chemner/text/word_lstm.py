"""Running the `fast` network."""

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chemner.model_folder import ModelFolder
from chemner.runtime import Network
from chemner.text.windows import Scores
from chemner.text.words import EDGE, spell

_CACHED_TOKENS = 80_000


class WordLstmEngine:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        self._word_pieces = Tokenizer.from_buffer(folder.read("word_pieces.json"))
        self._encoder = Network(folder.read("tokens.onnx"), device=device)
        self._context = Network(folder.read("context.onnx"), device=device)
        self._vectors: dict[str, bytes] = {}

    def __call__(self, tokens: list[str]) -> Scores:
        # One sequence a call: int8 scales its activations by all that a call holds.
        tags, kinds = self._context(vectors=self._encode([EDGE, *tokens, EDGE]))
        return tags[1:-1, 0], kinds[1:-1, 0]

    def _encode(self, tokens: list[str]) -> NDArray[np.float32]:
        # A full cache is replaced, not emptied, so that other threads need no lock.
        if len(self._vectors) > _CACHED_TOKENS:
            self._vectors = {}
        vectors = self._vectors
        if new := list(set(tokens).difference(vectors)):
            pieces, characters = spell(new, self._word_pieces)
            encoded = self._encoder(pieces=pieces, characters=characters)[0]
            vectors.update(zip(new, map(np.ndarray.tobytes, encoded), strict=True))
        joined = b"".join(map(vectors.__getitem__, tokens))
        return np.frombuffer(joined, np.float32).reshape(len(tokens), 1, -1)
