"""What every reader gives: passages, figures and notes, in reading order."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chemner.image.geometry import Ink
from chemner.results import BlockKind

MAX_PAGES = 5000
SYMBOL_FONT = dict(zip(map(ord, "abgdehkmpswD×¢-"), "αβγδεηκμπσωΔ·′−", strict=True))
"""What the Symbol font shows for these codes."""

_CITATION = re.compile(r"\[?\d{1,3}[a-z]?(?: ?[,–−-] ?\d{0,3}[a-z]?)*\]?")
_TAKES_AN_INDEX = re.compile(r"(?:^|[\s(\[,/-])(?:[A-Za-zηκμ]|Ar|[cdkmn]m|sp|10|)$|[A-Z]R$")
_CAPTION = re.compile(
    r"(?i)(?:fig(?:ure)?\.?|table|scheme|chart) ?S?\d+[a-z]?(?:[.:|]|$| +(?-i:[A-Z(]))"
)


@dataclass(frozen=True)
class Passage:
    text: str
    kind: BlockKind = "paragraph"
    page: int | None = None
    boxes: NDArray[np.float32] | None = None
    """[characters, 4], or NaN for a character that is not on the page."""


@dataclass(frozen=True)
class Figure:
    """A picture that may hold drawings. It comes before the passages of its page."""

    ink: Ink
    name: str | None = None
    page: int | None = None
    unit: float = 1.0
    """The size of a pixel in the units that boxes are given in."""
    is_scan: bool = False
    """No passage gives the text that the picture holds."""


@dataclass(frozen=True)
class Note:
    """Something that could not be read."""

    text: str


Part = Passage | Figure | Note


def is_citation(before: str, raised: str, after: str) -> bool:
    """Tell the 12 of a cited "aspirin¹²" from the superscripts of Ca²⁺, ¹³C, R¹ and 10³."""
    if not _CITATION.fullmatch(raised) or raised[-1] in "–−-":
        return False
    return not (
        _TAKES_AN_INDEX.search(before[-4:]) or after[:1].isalnum() or after[:1] in ("]", "+")
    )


def is_caption(text: str) -> bool:
    return _CAPTION.match(text) is not None
