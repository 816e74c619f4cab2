"""What the graph networks see in a picture, before chemistry has its say."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from chemner.image import symbols
from chemner.image.geometry import (
    Ink,
    join_strips,
    label_strip,
    nearby_pairs,
    resize,
    snapped,
    window,
)
from chemner.image.spelling import Spelling
from chemner.image.symbols import STRIDE, Mark
from chemner.model_folder import ModelFolder
from chemner.results import Box
from chemner.runtime import Network

_FAINTEST_PEAK = 0.22
_MARGIN = 16
_GRID = 16
_MOST_POINTS = 2000
SURELY_A_WORD = 0.995

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Detection:
    """Places are pixels of `ink`, which is the picture at the network's scale."""

    ink: Ink
    scale: float
    points: Floats
    strengths: Floats
    marks: Floats
    charges: Floats
    pairs: NDArray[np.int64]
    strokes: Floats
    """[pairs, classes] probabilities."""
    brackets: Floats
    distances: Floats
    """[rows, columns, 4]: from each cell to the sides of its label."""

    def bond_length(self) -> float | None:
        """The median length of the clear bonds, in the picture's own pixels, if there are any."""
        clear = self.pairs[(self.strokes[:, 0] < 0.1) & (self.strengths[self.pairs].min(1) > 0.55)]
        if not len(clear):
            return None
        lengths = np.hypot(*(self.points[clear[:, 0]] - self.points[clear[:, 1]]).T)
        return float(np.median(lengths)) / self.scale

    def to_picture(self, box: Box) -> Box:
        left, top, right, bottom = ((side - _MARGIN) / self.scale for side in box)
        return left, top, right, bottom

    def label_box(self, index: int) -> Box:
        """Walk along the label to each end, since a cell is exact only about the sides near it."""
        x, y = self.points[index].tolist()
        ends, tops, bottoms = [], [], []
        for side, way in ((0, -1), (2, 1)):
            at = x
            for _ in range(40):
                distances = self._distances_at(at, y)
                tops.append(y - distances[1])
                bottoms.append(y + distances[3])
                if distances[side] < 11:
                    break
                at += way * (distances[side] - 7)
            ends.append(at + way * distances[side])
        top, bottom = sum(tops) / len(tops), sum(bottoms) / len(bottoms)
        return ends[0], top, max(ends[1], ends[0] + 1), max(bottom, top + 1)

    def _distances_at(self, x: float, y: float) -> list[float]:
        rows, columns, _ = self.distances.shape
        across = min(max(x / STRIDE - 0.5, 0), columns - 1.001)
        down = min(max(y / STRIDE - 0.5, 0), rows - 1.001)
        column, row = int(across), int(down)
        across, down = across - column, down - row
        weights = np.array(
            [(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across]
        )
        cells = self.distances[row : row + 2, column : column + 2].reshape(4, 4)
        found: list[float] = (weights @ cells * symbols.BOX_UNIT).tolist()
        return found


class Atoms(NamedTuple):
    """The trunk's view of a picture. Places are pixels of `ink`."""

    ink: Ink
    scale: float
    points: Floats
    strengths: Floats
    cells: Floats
    """The rows of `maps` at the points."""
    maps: Floats
    features: Floats

    def in_picture(self) -> Floats:
        return (self.points - _MARGIN) / np.float32(self.scale)


def find_atoms(trunk: Network, picture: Ink, bond_length: float) -> Atoms:
    scale = symbols.BOND_LENGTH / bond_length
    height, width = (max(1, round(extent * scale)) for extent in picture.shape)
    bottom, right = (
        math.ceil((n + 2 * _MARGIN) / _GRID) * _GRID - _MARGIN for n in (height, width)
    )
    ink = window(resize(picture, width, height), -_MARGIN, -_MARGIN, right, bottom)
    maps, features = (output[0] for output in trunk(ink=_input(ink)))
    rows, columns, strengths = _peaks(maps[..., symbols.PEAK], ink)
    cells = maps[rows, columns]
    points = (np.stack([columns, rows], 1) + 0.5 + cells[:, symbols.OFFSET]) * STRIDE
    points = points.clip(STRIDE, np.array(ink.shape[::-1]) - STRIDE).astype(np.float32)
    return Atoms(ink, scale, points, strengths, cells, maps, features)


class Detector:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        self._atoms = Network(folder.read("atoms.onnx"), device=device)
        self._bonds = Network(folder.read("bonds.onnx"), device=device)
        self._reader = Network(folder.read("reader.onnx"), device=device)

    def detect(self, picture: Ink, bond_length: float) -> Detection:
        ink, scale, points, strengths, cells, maps, features = find_atoms(
            self._atoms, picture, bond_length
        )
        marks = softmax(cells[:, symbols.MARK])
        bondable = np.flatnonzero(marks[:, Mark.WORD] < SURELY_A_WORD)
        pairs = bondable[nearby_pairs(points[bondable])]
        scores = np.zeros((0, len(symbols.PAIR_CLASSES) + 1), np.float32)
        if len(pairs):
            starts, ends = points[pairs[:, 0]], points[pairs[:, 1]]
            scores = self._bonds(features=features, starts=starts, ends=ends)[0]
        return Detection(
            ink,
            scale,
            points,
            strengths,
            marks,
            softmax(cells[:, symbols.CHARGE]),
            pairs,
            softmax(scores[:, :-1]),
            _sigmoid(scores[:, -1]),
            maps[..., symbols.BOX],
        )

    def read(self, picture: Ink, detection: Detection, places: list[Box]) -> list[Spelling]:
        """Read labels from the picture itself, which is often sharper than the network's copy."""
        if not places:
            return []
        boxes = [snapped(picture, detection.to_picture(box)) for box in places]
        strips, columns = zip(*(label_strip(picture, box) for box in boxes), strict=True)
        joined, steps = join_strips(list(strips))
        characters = self._reader(strip=_input(joined))[0][0]
        return [
            Spelling(np.exp(characters[own]), *(x * detection.scale + _MARGIN for x in span))
            for own, span in zip(steps, columns, strict=True)
        ]


def _input(ink: Ink) -> Floats:
    return np.multiply(ink, 1 / 255, dtype=np.float32)[None, None]


def _peaks(scores: Floats, ink: Ink) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    heat = _sigmoid(scores)
    is_peak = (heat > _FAINTEST_PEAK) & (heat >= cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    # Training's crops end anywhere, so near an edge the network may imagine what lies beyond.
    inked = resize(cv2.dilate(ink, np.ones((7, 7), np.uint8)), *heat.shape[::-1]) > 8  # type: ignore[arg-type]
    rows, columns = np.nonzero(is_peak & inked)
    # A peak's height depends on where in its cell the atom lies; the sum around it does not.
    strengths = np.asarray(cv2.blur(heat, (3, 3)))[rows, columns] * 9 / 2.6
    kept = np.sort(np.argsort(-strengths)[:_MOST_POINTS])
    return rows[kept], columns[kept], strengths[kept].astype(np.float32)


def softmax(scores: NDArray[Any]) -> Floats:
    powers: Floats = np.exp(scores - scores.max(1, keepdims=True))
    powers /= powers.sum(1, keepdims=True)
    return powers


def _sigmoid(scores: NDArray[Any]) -> Floats:
    values: Floats = 1 / (1 + np.exp(-scores.clip(-30, 30)))
    return values
