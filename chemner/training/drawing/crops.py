"""Training samples for the graph network: small crops of drawings, and their labels."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemner.chemistry.sketch import Stroke
from chemner.image import symbols
from chemner.image.geometry import (
    STRIP_GAP,
    Ink,
    join_strips,
    label_strip,
    nearby_pairs,
    resize,
    window,
)
from chemner.image.symbols import STRIDE, Mark
from chemner.training.drawing.render import Picture

_BORDER = 7
"""Within this many pixels of a crop's edge, too little is seen to tell what stands there."""
_CHARACTER_IDS = {character: index for index, character in enumerate(symbols.ALPHABET)}

Arrays = dict[str, NDArray[Any]]


@dataclass
class Drawing:
    """A picture with its truth as arrays, ready to be cropped many times."""

    picture: Picture
    points: NDArray[np.float32]
    marks: NDArray[np.int64]
    charges: NDArray[np.int64]
    classes: NDArray[np.int8]
    brackets: NDArray[np.bool_]
    interest: list[float]

    @classmethod
    def from_picture(cls, picture: Picture) -> "Drawing":
        spots = picture.spots
        classes = np.zeros((len(spots), len(spots)), np.int8)
        brackets = np.zeros(classes.shape, bool)
        interest = [0.4 if s.mark == Mark.WORD else 1 + 3 * abs(s.charge) + s.mark for s in spots]
        for edge in picture.edges:
            is_directed = edge.stroke in (Stroke.WEDGE, Stroke.HASH)
            classes[edge.first, edge.second] = edge.stroke
            classes[edge.second, edge.first] = symbols.PAIR_CLASSES.index(
                (edge.stroke, is_directed)
            )
            brackets[edge.first, edge.second] = brackets[edge.second, edge.first] = bool(
                edge.repeat
            )
            length = abs(spots[edge.first].at - spots[edge.second].at) / picture.bond_length
            is_rare = edge.stroke > Stroke.DOUBLE or edge.repeat or not 0.8 < length < 1.25
            interest[edge.first] += 2 * bool(is_rare)
        return cls(
            picture,
            np.array([(s.at.real, s.at.imag) for s in spots], np.float32).reshape(-1, 2),
            np.array([spot.mark for spot in spots], np.int64),
            np.array([symbols.CHARGES.index(spot.charge) for spot in spots], np.int64),
            classes,
            brackets,
            interest,
        )


def crop_batch(drawings: list[Drawing], size: int, rng: random.Random) -> Arrays:
    """Cells and pairs are addressed as if the crops were stacked into one tall picture."""
    noise = np.random.default_rng(rng.getrandbits(32))
    parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for number, drawing in enumerate(drawings):
        ink, origin, scale = _cut(drawing, size, rng)
        points = (drawing.points - origin) * scale
        sample = {"ink": ink[None, None]}
        sample |= _atom_targets(drawing, points, size)
        sample |= _box_targets(drawing, origin, scale, size)
        sample |= _pair_targets(drawing, points, size, noise)
        for name in ("cells", "box_cells"):
            sample[name] += number * (size // STRIDE) ** 2
        sample["pair_points"][..., 1] += number * size
        for name, values in sample.items():
            parts[name].append(values)
    batch = {name: np.concatenate(values) for name, values in parts.items()}
    # Few distinct shapes let the CPU's kernels be reused.
    count = len(batch["pair_classes"])
    order = np.resize(noise.permutation(count), max(64, -(-count // 64) * 64) if count else 0)
    return {name: values[order] if "pair" in name else values for name, values in batch.items()}


def _cut(drawing: Drawing, size: int, rng: random.Random) -> tuple[Ink, NDArray[Any], float]:
    picture = drawing.picture
    bond = symbols.BOND_LENGTH * math.exp(rng.triangular(-0.36, 0.36))
    side = round(size * picture.bond_length / bond)
    centre = np.array([rng.uniform(0, extent) for extent in picture.ink.shape[::-1]])
    if picture.edges and rng.random() < 0.96:
        centre = rng.choices(drawing.points, drawing.interest)[0]  # type: ignore[arg-type]
    left, top = (round(at - side * rng.uniform(0.22, 0.78)) for at in centre)
    ink = resize(window(picture.ink, left, top, left + side, top + side), size, size)
    return ink, np.array([left, top], np.float32), size / side


def _atom_targets(drawing: Drawing, points: NDArray[Any], size: int) -> Arrays:
    count = size // STRIDE
    is_near = ((points > -STRIDE) & (points < size + STRIDE)).all(1)
    is_inner = ((points > _BORDER) & (points < size - _BORDER)).all(1)
    centres = (np.arange(count, dtype=np.float32) + 0.5) * STRIDE
    spread = np.where(drawing.marks[is_near] == Mark.CORNER, 2.6, 3.2)[:, None, None]
    across, down = np.exp(-0.5 * ((points[is_near, :, None] - centres) / spread) ** 2).swapaxes(
        0, 1
    )
    peaks = (down[:, :, None] * across[:, None, :]).max(0, initial=0).astype(np.float32)
    # The four cells around a point all learn its place and its kind.
    corners = np.floor(points[is_inner] / STRIDE - 0.5)[:, None] + [(0, 0), (0, 1), (1, 0), (1, 1)]
    offsets = points[is_inner, None] / STRIDE - (corners + 0.5)
    return {
        "peaks": peaks[None],
        "cells": (corners[..., 1] * count + corners[..., 0]).astype(np.int64).ravel(),
        "offsets": offsets.reshape(-1, 2).astype(np.float32),
        "marks": drawing.marks[is_inner].repeat(4),
        "charges": drawing.charges[is_inner].repeat(4),
    }


def _box_targets(drawing: Drawing, origin: NDArray[Any], scale: float, size: int) -> Arrays:
    count = size // STRIDE
    boxes = np.array([s.box for s in drawing.picture.spots if s.box], np.float32).reshape(-1, 4)
    boxes = (boxes - np.tile(origin, 2)) * scale
    centres = (np.arange(1, count - 1, dtype=np.float32) + 0.5) * STRIDE
    across, down = (
        (centres > boxes[:, axis, None] - 1.5) & (centres < boxes[:, axis + 2, None] + 1.5)
        for axis in (0, 1)
    )
    owners, rows, columns = np.nonzero(down[:, :, None] & across[:, None, :])
    at = np.stack([centres[columns], centres[rows]], 1)
    distances = np.hstack([at - boxes[owners, :2], boxes[owners, 2:] - at])
    is_seen = ((boxes[owners] > 0) & (boxes[owners] < size)).astype(np.float32)
    # A near side must be found to the pixel; a far one only tells which way to walk.
    weights = is_seen / np.maximum(1, distances / 10) ** 2
    return {
        "box_cells": (rows + 1) * count + columns + 1,
        "box_distances": np.minimum(distances, symbols.BOX_REACH) / symbols.BOX_UNIT,
        "box_weights": weights,
    }


def _pair_targets(
    drawing: Drawing, points: NDArray[Any], size: int, noise: np.random.Generator
) -> Arrays:
    inner = np.flatnonzero(((points > _BORDER) & (points < size - _BORDER)).all(1))
    error = np.where(drawing.marks[inner, None] == Mark.CORNER, (0.7, 0.7), (1.6, 0.9))
    found = points[inner] + np.clip(noise.normal(size=error.shape) * error, -4, 4)
    found = found.astype(np.float32)
    pairs = nearby_pairs(found)
    first, second = inner[pairs].T
    lengths = np.hypot(*(points[first] - points[second]).T)
    # Most long pairs are easy.
    is_kept = (drawing.classes[first, second] > 0) | (noise.random(len(pairs)) * lengths**2 < 36**2)
    return {
        "pair_points": found[pairs[is_kept]],
        "pair_classes": drawing.classes[first, second][is_kept].astype(np.int64),
        "pair_brackets": drawing.brackets[first, second][is_kept].astype(np.float32),
    }


def label_batch(drawings: list[Drawing], width: int, rng: random.Random) -> Arrays:
    """Fill a strip with labels, cut a little wrongly, as the network will cut them."""
    strips: list[Ink] = []
    texts: list[str] = []
    filled = 0
    while filled < width:
        picture = rng.choice(drawings).picture
        spot = rng.choice(picture.spots) if picture.spots else None
        if not (spot and spot.box and spot.text):
            continue
        is_common = spot.text in ("O", "N", "OH", "C", "CH2", "CH3")
        if rng.random() > (0.15 if is_common else 0.3 if spot.mark == Mark.WORD else 1):
            continue
        error = picture.bond_length / symbols.BOND_LENGTH * rng.choice([0.3, 0.6, 0.9])
        left, top, right, bottom = (side + rng.gauss(0, error) for side in spot.box)
        if len(spot.text) > 1 and rng.random() < 0.25:
            right -= rng.uniform(0, 0.3) * (bottom - top)
        strips.append(label_strip(picture.ink, (left, top, max(right, left + 1), bottom))[0])
        texts.append(spot.text.replace("''", "″"))
        filled += strips[-1].shape[1] + STRIP_GAP
    joined, places = join_strips(strips)
    kept = sum(place.stop * symbols.STRIP_STRIDE <= width for place in places)
    steps = np.array([place.stop - place.start for place in places[:kept]])
    starts = np.array([place.start for place in places[:kept]])
    unknown = len(symbols.ALPHABET) - 1
    return {
        "strip": window(joined, 0, 0, width, len(joined))[None, None],
        "strip_steps": starts + np.minimum(np.arange(steps.max())[:, None], steps - 1),
        "strip_lengths": steps,
        "characters": np.array([_CHARACTER_IDS.get(c, unknown) for c in "".join(texts[:kept])]),
        "text_lengths": np.array([len(text) for text in texts[:kept]]),
    }
