"""The compound numbers, such as 3a, that are printed by drawings."""

import math
import re
from dataclasses import replace

import numpy as np

from chemner import boxes
from chemner.image.geometry import Ink, window
from chemner.image.spelling import Word
from chemner.results import Box, Structure

_COMPOUND_LABEL = re.compile(
    r"[(\[]?([1-9]\d{0,3}[a-z]{0,2}'*|[IVX]{1,5}[a-z]?|[A-Z]{1,4}-\d{1,4}[a-z]?|[A-EG-MPS]\d{1,3}[a-z]?"
    r"|[IVX\d]{1,4}-\d{1,3})[)\]]?"
)
_FURTHEST = 2.5
_LONGEST_CAPTION = 15
"""In heights of its type. A longer line is running text."""


def with_labels(
    found: list[tuple[Structure, float]], words: list[Word], ink: Ink
) -> list[Structure]:
    """Give each structure, paired with its bond length, the number that is printed by it."""
    offers = []
    for word in words:
        match = _COMPOUND_LABEL.fullmatch(word.text)
        if match and word.probability > 0.5 and not _is_in_running_text(word.box, ink):
            for index, (structure, bond_length) in enumerate(found):
                distance = _distance(word, structure.box) / bond_length
                if distance < _FURTHEST and word.box[3] - word.box[1] > 0.27 * bond_length:
                    offers.append((distance, index, match[1], word.box))
    labels: dict[int, str] = {}
    used = set()
    for _, index, label, place in sorted(offers):
        if index not in labels and place not in used:
            labels[index] = label
            used.add(place)
    return [replace(structure, label=labels.get(i)) for i, (structure, _) in enumerate(found)]


def _distance(word: Word, drawing: Box) -> float:
    """Labels stand below their drawing, or less often beside it."""
    left, top, right, bottom = drawing
    x, y = (word.box[0] + word.box[2]) / 2, (word.box[1] + word.box[3]) / 2
    gap = boxes.gap(word.box, drawing)
    if gap == 0 and y < top + 0.7 * (bottom - top) and word.text[0] not in "([":
        return math.inf  # An atom's number.
    is_below = y > (top + bottom) / 2 and left < x < right
    return (
        gap + 0.1 * abs(x - (left + right) / 2)
        if is_below
        else 1.5 * gap + word.box[3] - word.box[1]
    )


def _is_in_running_text(word: Box, ink: Ink) -> bool:
    """Whether its own line is long, or it is the short last line under a long one."""
    height = max(word[3] - word[1], 2)
    reach = round(2 * _LONGEST_CAPTION * height)
    x = round((word[0] + word[2]) / 2)
    for rise in (0, 1.7 * height):
        line = (
            window(ink, x - reach, round(word[1] - rise), x + reach, round(word[3] - rise) + 1)
            > 100
        )
        columns = np.flatnonzero(line.any(0))
        for run in np.split(columns, np.flatnonzero(np.diff(columns) > height) + 1):
            is_long = (
                len(run)
                and run[0] - height < reach < run[-1] + height
                and np.ptp(run) > _LONGEST_CAPTION * height
            )
            # A rule or a drawing is as long, but not as black.
            if (
                is_long
                and line[:, run[0] : run[-1]].mean() > 0.13
                and len(run) < 0.95 * np.ptp(run)
            ):
                return True
    return False
