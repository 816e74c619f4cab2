"""Arithmetic on boxes."""

import math
from collections.abc import Iterable

from chemner.results import Box


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def holds(outer: Box, inner: Box) -> bool:
    return union([outer, inner]) == outer


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def intersection(one: Box, other: Box) -> Box:
    return (
        max(one[0], other[0]),
        max(one[1], other[1]),
        min(one[2], other[2]),
        min(one[3], other[3]),
    )


def share_of_smaller(one: Box, other: Box) -> float:
    return area(intersection(one, other)) / max(1e-6, min(area(one), area(other)))


def intersection_over_union(one: Box, other: Box) -> float:
    shared = area(intersection(one, other))
    return shared / max(1e-6, area(one) + area(other) - shared)


def gap(one: Box, other: Box) -> float:
    left, top, right, bottom = intersection(one, other)
    return math.hypot(max(0.0, left - right), max(0.0, top - bottom))


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def moved(box: Box, across: float, down: float, scale: float = 1.0) -> Box:
    """Scale the box about the origin, then shift it."""
    left, top, right, bottom = (side * scale for side in box)
    return left + across, top + down, right + across, bottom + down


def rounded(box: Box) -> Box:
    left, top, right, bottom = (round(float(side), 1) for side in box)
    return left, top, right, bottom
