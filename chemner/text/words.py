"""Cutting normalised text into tokens, and spelling tokens out for the network."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# A token keeps the space before it, so "Fe O" and "FeO" differ and offsets are a running sum.
# Cutting where the case turns upper takes a formula apart into its elements.
_TOKEN = re.compile(r" ?(?:[A-Z]*[a-z]+|[A-Z]+|[0-9]+|.)|\n")

EDGE = ""
"""The token that stands before and after a sequence."""

PIECES_PER_TOKEN = 12
CHARACTERS_PER_TOKEN = 20
_ALPHABET = "".join(map(chr, range(32, 127))) + "αβγδεκλμπσωηΔ·°±×→≡≤≥®Å"
_CHARACTER_IDS = {character: index for index, character in enumerate(_ALPHABET, start=4)}
_UNKNOWN, _BEGIN, _END = 1, 2, 3
CHARACTER_COUNT = len(_ALPHABET) + 4


def split_tokens(text: str) -> list[str]:
    """Split text as `normalise` leaves it. The tokens, joined, are the text."""
    return _TOKEN.findall(text)


def token_ends(tokens: Sequence[str]) -> NDArray[np.int64]:
    return np.fromiter(map(len, tokens), np.int64, len(tokens)).cumsum()


class Tokens:
    """A normalised text's tokens, with the way between their indices and its offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = split_tokens(text)
        self._ends = array("q", accumulate(map(len, self.tokens)))

    def offsets(self, first: int, stop: int) -> tuple[int, int]:
        return self._ends[first] - len(self.tokens[first].lstrip()), self._ends[stop - 1]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        return bisect_right(self._ends, start), bisect_left(self._ends, end) + 1

    def spelling(self, first: int, stop: int) -> str:
        start, end = self.offsets(first, stop)
        return self.text[start:end]

    @staticmethod
    def shapes(names: Iterable[Sequence[str]]) -> dict[str, set[int]]:
        """For each token that begins one of these names, how many tokens the name may have."""
        lengths: dict[str, set[int]] = defaultdict(set)
        for tokens in names:
            lengths[tokens[0].lstrip()].add(len(tokens))
            lengths[" " + tokens[0].lstrip()].add(len(tokens))
        return dict(lengths)

    def find(
        self, names: Container[str], shapes: dict[str, set[int]]
    ) -> dict[str, list[tuple[int, int]]]:
        """Every place where one of the names stands as whole words."""
        found = defaultdict(list)
        text, count = self.text, len(self.tokens)
        for first in [index for index, token in enumerate(self.tokens) if token in shapes]:
            for length in shapes[self.tokens[first]]:
                start, end = self.offsets(first, min(first + length, count))
                is_whole = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
                if is_whole and first + length <= count and text[start:end] in names:
                    found[text[start:end]].append((first, first + length))
        return found


def spell(
    tokens: Sequence[str], word_pieces: Tokenizer
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Give the tokens' word pieces and characters, each [tokens, slots] and padded with 0."""
    pieces = np.zeros((len(tokens), PIECES_PER_TOKEN), np.int32)
    split_word = word_pieces.model.tokenize
    for row, token in enumerate(tokens):
        word = token.lstrip()
        ids = [piece.id for piece in split_word(word)]
        if word != word.lower():
            # The lower-case form ties a word in a title to the same word in running text.
            ids = ids[: PIECES_PER_TOKEN // 2] + [piece.id for piece in split_word(word.lower())]
        ids = ids[:PIECES_PER_TOKEN]
        pieces[row, : len(ids)] = ids
    return pieces, character_ids(tokens)


def character_ids(tokens: Sequence[str]) -> NDArray[np.int32]:
    """[tokens, slots], padded with 0. A long token shows only its two ends."""
    characters = np.zeros((len(tokens), CHARACTERS_PER_TOKEN), np.int32)
    half = (CHARACTERS_PER_TOKEN - 2) // 2
    for row, token in enumerate(tokens):
        shown = token if len(token) <= 2 * half else token[:half] + token[-half:]
        characters[row, : len(shown) + 2] = [
            _BEGIN,
            *(_CHARACTER_IDS.get(character, _UNKNOWN) for character in shown),
            _END,
        ]
    return characters
