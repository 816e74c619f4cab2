"""Cutting the network's inputs from an image, the same way in training and in inference."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from chemner import boxes
from chemner.image.symbols import LONGEST_BOND, STRIP_HEIGHT, STRIP_STRIDE
from chemner.results import Box

Ink = NDArray[Any]
"""A picture of bytes, in which 0 is paper and 255 is full ink."""

STRIP_GAP = 8
_WIDEST_STRIP = 640
_LARGEST_SNAPSHOT = 520


def window(ink: Ink, left: int, top: int, right: int, bottom: int) -> Ink:
    """A copy of a rectangle, with paper where it passes the picture's edge."""
    part = np.zeros((bottom - top, right - left), np.uint8)
    inside = ink[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    part[max(0, -top) :, max(0, -left) :][: inside.shape[0], : inside.shape[1]] = inside
    return part


def resize(ink: Ink, width: int, height: int) -> Ink:
    method = cv2.INTER_AREA if height < ink.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(ink, (width, height), interpolation=method))


def nearby_pairs(points: NDArray[np.float32]) -> NDArray[np.int64]:
    """[points, 2] to the [pairs, 2] indices that a bond could join, the upper point first."""
    steps = points[None] - points[:, None]
    is_below = (steps[..., 1] > 0) | ((steps[..., 1] == 0) & (steps[..., 0] > 0))
    return np.argwhere(is_below & (np.hypot(steps[..., 0], steps[..., 1]) < LONGEST_BOND))


def snapped(ink: Ink, box: Box) -> Box:
    """Take in a subscript or a prime that the network's box cuts or only just misses."""
    height = box[3] - box[1]
    left, top, right, bottom = map(round, boxes.grown(box, 0.8 * height))
    part = cv2.threshold(window(ink, left, top, right, bottom), 80, 1, cv2.THRESH_BINARY)[1]
    for x, y, width, tall, area in sorted(cv2.connectedComponentsWithStats(part)[2][1:].tolist()):
        mark = (left + x, top + y, left + x + width, top + y + tall)
        # A bond runs on out of the window, or is a thin line.
        is_whole = boxes.holds((left + 1, top + 1, right - 1, bottom - 1), mark)
        is_glyph = (
            0.25 * height < tall < 1.2 * height
            and width < 1.2 * tall
            and area > 0.25 * width * tall
        )
        is_level = min(mark[3], box[3]) - max(mark[1], box[1]) > 0.3 * tall
        if is_whole and is_glyph and is_level and boxes.gap(mark, box) < 0.12 * height:
            box = boxes.union([box, mark])
    return box


def label_strip(ink: Ink, box: Box) -> tuple[Ink, tuple[int, int]]:
    """Give a label at the reader's height, and the columns of the picture that it covers."""
    left, top, right, bottom = box
    height = max(bottom - top, 4)
    bottom = top + height
    edges = (left - 0.3 * height, top - 0.2 * height, right + 0.3 * height, bottom + 0.2 * height)
    part = window(ink, *(corners := [round(edge) for edge in edges]))
    # A little wider than true, so that narrow letters each get a step of their own.
    steps = round(1.1 * STRIP_HEIGHT * part.shape[1] / part.shape[0] / STRIP_STRIDE)
    strip = resize(part, min(max(steps, 4) * STRIP_STRIDE, _WIDEST_STRIP), STRIP_HEIGHT)
    strip = np.asarray(cv2.convertScaleAbs(strip, alpha=255 / max(int(strip.max()), 64)))
    return strip, (corners[0], corners[2])


def join_strips(strips: list[Ink]) -> tuple[Ink, list[slice]]:
    """Lay labels side by side, to read them in one pass. Also give the steps of each."""
    gap = np.zeros((STRIP_HEIGHT, STRIP_GAP), np.uint8)
    parts, places, width = [gap], [], STRIP_GAP
    for strip in strips:
        parts += strip, gap
        places.append(slice(width // STRIP_STRIDE, (width + strip.shape[1]) // STRIP_STRIDE))
        width += strip.shape[1] + STRIP_GAP
    return np.hstack(parts), places


def snapshot(ink: Ink, box: Box) -> bytes:
    """A PNG of a part of the picture, black on white and no larger than a report needs."""
    margin = 0.04 * max(box[2] - box[0], box[3] - box[1]) + 2
    part = window(ink, *map(round, boxes.grown(box, margin)))
    if (scale := _LARGEST_SNAPSHOT / max(part.shape)) < 1:
        part = resize(part, *(max(1, round(extent * scale)) for extent in part.shape[::-1]))
    return cv2.imencode(".png", 255 - part)[1].tobytes()
