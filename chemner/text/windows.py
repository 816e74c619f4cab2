"""Sliding windows over a sequence that is longer than a network takes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemner.text.labels import KINDS, OUTSIDE, TAGS

Scores = tuple[NDArray[np.float32], NDArray[np.float32]]
"""Log-probabilities of tags and of kinds, each [tokens, classes]."""


class Window(NamedTuple):
    seen: slice
    """What the network is shown."""
    kept: slice
    """The part of that whose labels are kept, counted from the window's start."""


def windows(length: int, size: int, margin: int) -> Iterator[Window]:
    """Drop `margin` tokens at each inner edge."""
    if size <= 2 * margin:
        raise ValueError(f"expected a window longer than its two margins, got {size} and {margin}")
    start = 0
    while start + size < length:
        yield Window(slice(start, start + size), slice(margin if start else 0, size - margin))
        start += size - 2 * margin
    yield Window(slice(start, length), slice(margin if start else 0, length - start))


def paper_windows(length: int, size: int) -> Iterator[Window]:
    """The NER paper's: a quarter is dropped at each inner edge, so neighbours share a half."""
    return windows(length, size, size // 4)


def score_in_windows(
    tokens: list[str], score: Callable[[list[str]], Scores], size: int, margin: int
) -> Scores:
    """Score each passage between line breaks apart, a window at a time."""
    tags = np.full((len(tokens), len(TAGS)), -np.inf, np.float32)
    tags[:, OUTSIDE] = 0
    kinds = np.zeros((len(tokens), len(KINDS)), np.float32)
    marked, start = [*tokens, "\n"], 0
    while start < len(tokens):
        stop = marked.index("\n", start)
        passage = tokens[start:stop]
        for seen, kept in windows(len(passage), size, margin) if passage else ():
            first, *rest = passage[seen]
            scores = score([first.lstrip() or first, *rest])
            for whole, part in zip((tags, kinds), scores, strict=True):
                whole[start:][seen][kept] = part[kept]
        start = stop + 1
    return tags, kinds
