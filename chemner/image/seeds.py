"""Where a picture may hold drawings, and at what size, judged from its outlines alone."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from chemner.image.geometry import Ink, resize
from chemner.results import Box

_INK_LEVEL = 90
SHORTEST_BOND = 5.0
_MOST_SEEDS = 3000
_MOST_MARKS = 600
"""With more separate marks, a picture is a page rather than a drawing."""


@dataclass(frozen=True)
class Seed:
    """A connected stroke of ink with straight, slanting sides, as a skeleton has."""

    box: Box
    bond_length: float
    weight: float
    """The length of its straight sides."""


def find_seeds(ink: Ink, *, among_text: bool) -> list[Seed]:
    """The weightiest come first. `among_text` leaves out all that is no taller than a word."""
    mask = cv2.threshold(ink, _INK_LEVEL, 255, cv2.THRESH_BINARY)[1]
    outlines: Any
    outlines, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return []
    parents = hierarchy[0, :, 3]
    outer = np.flatnonzero(parents < 0)
    rectangles = np.array([cv2.boundingRect(outlines[index]) for index in outer])
    sizes = rectangles[:, 2:].max(1)
    if among_text:
        heights = rectangles[rectangles[:, 3] > 3, 3]
        letter = float(np.median(heights)) if len(heights) > 60 else 0.0
        is_large = rectangles[:, 2:].min(1) > max(0.7 * letter, 3)
        is_large &= (rectangles[:, 3] > 1.9 * letter) & (sizes > 2 * SHORTEST_BOND)
    else:
        is_large = sizes > max(SHORTEST_BOND, 0.02 * sizes.max())
    if not among_text and is_large.sum() > _MOST_MARKS:
        return []
    seeds = []
    for index in np.flatnonzero(is_large)[np.argsort(-sizes[is_large], kind="stable")][
        :_MOST_SEEDS
    ]:
        left, top, width, height = rectangles[index].tolist()
        own = [
            outlines[outer[index]],
            *(outlines[i] for i in np.flatnonzero(parents == outer[index])),
        ]
        if measured := _measure(own, must_slant=among_text):
            seeds.append(Seed((left, top, left + width, top + height), *measured))
    return sorted(seeds, key=lambda seed: -seed.weight)


def _measure(outlines: list[Any], *, must_slant: bool) -> tuple[float, float] | None:
    perimeter = sum(cv2.arcLength(outline, True) for outline in outlines)
    area = cv2.contourArea(outlines[0]) - sum(map(cv2.contourArea, outlines[1:]))
    thickness = 2 * area / max(perimeter, 1) + 1
    polygons = [cv2.approxPolyDP(o, 0.7 + 0.6 * thickness, True)[:, 0] for o in outlines]
    sides = np.abs(np.concatenate([p - np.roll(p, 1, 0) for p in polygons]))
    lengths = np.hypot(*sides.T)
    is_long = lengths > max(3.2 * thickness, 0.7 * SHORTEST_BOND)
    is_slanting = is_long & (sides.min(1) > 0.17 * lengths)
    if is_slanting.sum() >= 3:
        # Rules, frames and arrows are level or upright, and may be of any length.
        is_long &= lengths < 2.2 * _weighted_quantile(lengths[is_slanting], 0.7)
    elif must_slant:
        return None
    if not is_long.any():
        return None
    return _weighted_quantile(lengths[is_long], 0.7) + 0.3 * thickness, float(
        lengths[is_long].sum()
    )


def may_be_sideways(ink: Ink) -> bool:
    """Letters run together into words along their lines, so see which way they do."""
    if (scale := 1100 / max(ink.shape)) < 1:
        ink = resize(ink, *(max(1, round(extent * scale)) for extent in ink.shape[::-1]))
    mask = cv2.threshold(ink, 50, 255, cv2.THRESH_BINARY)[1]
    across, down = (
        cv2.connectedComponents(cv2.dilate(mask, np.ones(shape, np.uint8)))[0]
        for shape in ((1, 4), (4, 1))
    )
    return across > 40 and across > 1.2 * down


def likely_bond_lengths(ink: Ink, seeds: list[Seed]) -> list[float]:
    """By the straight strokes and, since a chain may be nearly all text, by the letters' size."""
    by_strokes = max(_typical_bond_length(seeds), SHORTEST_BOND)
    letters = [
        bottom - top
        for seed in seeds
        for left, top, right, bottom in [seed.box]
        if 0.6 < (bottom - top) / (right - left) < 2.5
        and np.count_nonzero(ink[int(top) : int(bottom), int(left) : int(right)] > _INK_LEVEL)
        > 0.17 * (bottom - top) * (right - left)
    ]
    if len(letters) < 2:
        return [by_strokes]
    by_letters = 2.3 * float(np.quantile(letters, 0.75))
    if by_strokes < 0.55 * by_letters:
        return [by_letters, by_strokes]
    return [by_strokes] if 0.75 < by_strokes / by_letters < 1.3 else [by_strokes, by_letters]


def _typical_bond_length(seeds: list[Seed]) -> float:
    lengths = np.array([seed.bond_length for seed in seeds])
    return _weighted_quantile(lengths, 0.55, np.array([seed.weight for seed in seeds]) ** 1.5)


def _weighted_quantile(
    values: NDArray[Any], share: float, weights: NDArray[Any] | None = None
) -> float:
    order = np.argsort(values)
    running = (values if weights is None else weights)[order].cumsum()
    return float(values[order[running.searchsorted(share * running[-1])]])
