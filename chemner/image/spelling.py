"""From the reader's scores for one label to its likely texts."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from chemner.image.symbols import ALPHABET
from chemner.results import Box

_BEAM = 10
_FAINTEST = 0.002
_SENTENCE_MARKS = ".,:"


@dataclass(frozen=True)
class Word:
    """Text that no bond reaches."""

    text: str
    box: Box
    readings: dict[str, float]
    """Every likely text, with its probability."""

    @property
    def probability(self) -> float:
        return self.readings[self.text]


class Spelling:
    def __init__(self, probabilities: NDArray[np.float32], left: float, right: float) -> None:
        """`probabilities` is [steps, characters], for the picture's columns `left` to `right`."""
        self._probabilities = probabilities
        self._left = left
        self._step = (right - left) / len(probabilities)

    @cached_property
    def texts(self) -> dict[str, float]:
        """Each reading's probability, the likeliest first, by CTC prefix search."""
        options: list[list[tuple[str, float]]] = [[] for _ in self._probabilities]
        steps, characters = np.nonzero(self._probabilities > _FAINTEST)
        chances = self._probabilities[steps, characters].tolist()
        for step, character, chance in zip(
            steps.tolist(), characters.tolist(), chances, strict=True
        ):
            options[step].append((ALPHABET[character], chance))
        # A path is its text and its last character, since a repeat needs a blank between.
        paths = {("", ALPHABET[0]): 1.0}
        for choices in options:
            grown: dict[tuple[str, str], float] = defaultdict(float)
            for (text, last), before in paths.items():
                for letter, chance in choices:
                    is_silent = letter in (ALPHABET[0], last)
                    grown[text if is_silent else text + letter, letter] += before * chance
            paths = grown
            if len(paths) > 2 * _BEAM:
                paths = dict(sorted(grown.items(), key=lambda path: -path[1])[: 2 * _BEAM])
        totals: dict[str, float] = defaultdict(float)
        for (text, _), chance in paths.items():
            totals[text.rstrip(_SENTENCE_MARKS).replace("″", "''")] += chance
        return dict(sorted(totals.items(), key=lambda total: -total[1])[:_BEAM])

    @property
    def text(self) -> str:
        return next(iter(self.texts))

    @cached_property
    def centres(self) -> list[float]:
        """The column at which each character of the plainest reading stands."""
        best = self._probabilities.argmax(1)
        begins = np.flatnonzero((best > 0) & (best != np.r_[0, best[:-1]]))
        centres: list[float] = (self._left + (begins + 0.5) * self._step).tolist()
        return centres
