"""Reading one part of a picture at the right scale."""

import math
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from chemner import boxes
from chemner.chemistry.sketch import Stroke
from chemner.image.assembly import Fragment, assemble
from chemner.image.detection import Detection, Detector, Floats
from chemner.image.geometry import Ink
from chemner.image.spelling import Word
from chemner.image.symbols import BOND_LENGTH
from chemner.results import Box

_SCALE_TOLERANCE = 1.2
_MOST_PIXELS = 4_000_000
_INK_LEVEL = 70


@dataclass(frozen=True)
class Drawn:
    """A fragment with its place in the picture, and the evidence that it is a molecule."""

    fragment: Fragment
    box: Box
    points: list[complex]
    bond_length: float
    stray_ink: float
    """Ink that touches the drawing and that nothing in the sketch explains, in bond lengths."""


@dataclass(frozen=True)
class Scene:
    drawings: list[Drawn]
    words: list[Word]


def read_scene(
    detector: Detector, ink: Ink, region: Box, bond_length: float, *, settle: bool = True
) -> Scene:
    """With `settle`, look again where the bonds turn out longer or shorter than was guessed."""
    left, top = (max(0, math.floor(side)) for side in region[:2])
    picture = ink[top : math.ceil(region[3]), left : math.ceil(region[2])]
    shortest = BOND_LENGTH * math.sqrt(picture.size / _MOST_PIXELS)
    detection = detector.detect(picture, max(bond_length, shortest))
    for _ in range(2 * settle):
        measured = detection.bond_length()
        if measured is None or abs(math.log(measured / bond_length)) < math.log(_SCALE_TOLERANCE):
            break
        bond_length = measured
        detection = detector.detect(picture, max(bond_length, shortest))

    if detection.bond_length() is None:
        return Scene([], [])

    def placed(box: Box) -> Box:
        return boxes.moved(detection.to_picture(box), left, top)

    fragments, words = assemble(detection, partial(detector.read, picture, detection))
    mask = (detection.ink > _INK_LEVEL).astype(np.uint8)
    marks = cv2.connectedComponentsWithStats(mask)[2][1:, :4].astype(np.float32)
    marks[:, 2:] += marks[:, :2]
    drawings = [
        Drawn(
            fragment,
            placed(boxes.grown(boxes.union([fragment.box, *_satellites(fragment, marks)]), 1.5)),
            [complex(*placed((n.x, n.y, n.x, n.y))[:2]) for n in fragment.sketch.nodes],
            fragment.sketch.bond_length() / detection.scale,
            _stray_ink(detection, fragment, fragments, words),
        )
        for fragment in fragments
    ]
    return Scene(drawings, [replace(word, box=placed(word.box)) for word in words])


def _satellites(fragment: Fragment, marks: Floats) -> list[Box]:
    """The marks that stand right above or below a label: its hydrogens and its charge."""
    if not fragment.label_boxes:
        return []
    labels = np.array(fragment.label_boxes)
    reach = (labels[:, 3] - labels[:, 1])[:, None] * [-0.4, -1.6, 0.9, 1.6] + labels
    is_within = (marks[:, None, :2] >= reach[:, :2]) & (marks[:, None, 2:] <= reach[:, 2:])
    return [tuple(box) for box in marks[is_within.all(2).any(1)].tolist()]


def _stray_ink(
    detection: Detection, fragment: Fragment, others: list[Fragment], words: list[Word]
) -> float:
    left, top, right, bottom = (
        max(0, round(side)) for side in boxes.grown(fragment.box, BOND_LENGTH)
    )
    mask = (detection.ink[top:bottom, left:right] > _INK_LEVEL).astype(np.uint8)
    near, explained = np.zeros_like(mask), np.zeros_like(mask)

    def cover(canvas: Ink, drawn: Fragment, width: int) -> None:
        for edge in drawn.sketch.edges:
            ends = (
                drawn.sketch.point(end) - complex(left, top) for end in (edge.first, edge.second)
            )
            start, end = ((round(at.real), round(at.imag)) for at in ends)
            extra = {Stroke.SINGLE: 0, Stroke.AROMATIC: 14}.get(edge.stroke, 9)
            cv2.line(canvas, start, end, 1, width + extra)
        blot(canvas, drawn.label_boxes, width / 3)

    def blot(canvas: Ink, places: list[Box], margin: float) -> None:
        for box in places:
            x1, y1, x2, y2 = map(round, boxes.moved(boxes.grown(box, margin), -left, -top))
            cv2.rectangle(canvas, (x1, y1), (x2, y2), 1, cv2.FILLED)

    cover(near, fragment, 22)
    for other in others:
        if boxes.gap(other.box, fragment.box) < BOND_LENGTH:
            cover(explained, other, 6)
    blot(explained, [word.box for word in words], 2)
    for node in fragment.sketch.nodes:
        # Stacked hydrogens, charges and squiggles have no box of their own.
        if node.label or node.charge:
            blot(
                explained,
                [(node.x - 4, node.y - 15, node.x + 4, node.y + 15)],
                3 + 9 * bool(node.charge),
            )
    own = int(np.count_nonzero(mask & near & explained))
    per_bond = max(own, 1) / max(len(fragment.sketch.edges), 1)
    return int(np.count_nonzero(mask & near & ~explained)) / per_bond
