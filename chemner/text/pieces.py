"""Lining tokens up with a BERT encoder's own word pieces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer

from chemner.text.words import token_ends

PLACES = 4
"""A token does or does not begin its first piece, and does or does not end its last."""


def cased_word_pieces(vocabulary: dict[str, int]) -> Tokenizer:
    """Made from the vocabulary alone, since some cased encoders' tokenizers lower-case."""
    tokenizer = Tokenizer(WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = BertPreTokenizer()
    return tokenizer


def piece_batch(
    sequences: Sequence[Sequence[str]], word_pieces: Tokenizer
) -> dict[str, NDArray[Any]]:
    """The inputs of `AdaptedEncoder` for sequences of tokens."""
    texts = ["".join(tokens) for tokens in sequences]
    encodings = [word_pieces.encode(text) for text in texts]
    length = max(map(len, encodings)) + 2
    pieces = np.zeros((len(texts), length), np.int64)
    spaces = np.zeros(pieces.shape, np.float32)
    marks = word_pieces.token_to_id("[CLS]"), word_pieces.token_to_id("[SEP]")
    ends, places = [], []
    for row, (tokens, text, encoding) in enumerate(zip(sequences, texts, encodings, strict=True)):
        pieces[row, : len(encoding) + 2] = [marks[0], *encoding.ids, marks[1]]
        starts, stops = np.array([*encoding.offsets, (len(text), len(text) + 1)]).T
        spaces[row, 1 : len(encoding) + 1] = [text[s - 1 : s] == " " for s in starts[:-1].tolist()]
        token_stops = token_ends(tokens)
        token_starts = token_stops - [len(token.lstrip()) for token in tokens]
        first, last = stops.searchsorted(token_starts, "right"), stops.searchsorted(token_stops)
        ends.append(np.stack([first, last], 1) + 1 + row * length)
        places.append(2 * (starts[first] == token_starts) + (stops[last] == token_stops))
    return {
        "pieces": pieces,
        "spaces": spaces,
        "ends": np.concatenate(ends),
        "places": np.concatenate(places),
    }
