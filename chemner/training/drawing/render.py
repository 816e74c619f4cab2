"""From a sketch to a picture, with the place of everything in it."""

import cmath
import math
import random
import re
from dataclasses import dataclass, field, replace

import numpy as np

from chemner.chemistry.sketch import SQUIGGLE, Edge, Sketch, Stroke
from chemner.image.geometry import Ink
from chemner.image.symbols import Mark
from chemner.results import Box
from chemner.training.drawing import layout, vocabulary
from chemner.training.drawing.lettering import Face, Line
from chemner.training.drawing.pen import BOND, Pen

_MARGIN = 1.6 * BOND
_WITH_HYDROGENS = re.compile(r"(\d*[A-Z][a-z]?)(H\d?)")


@dataclass(frozen=True)
class Spot:
    """Something that the network should find."""

    at: complex
    mark: Mark
    charge: int = 0
    text: str | None = None
    box: Box | None = None


@dataclass
class Picture:
    ink: Ink
    spots: list[Spot] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    """Between spots."""
    bond_length: float = BOND

    def write(self, line: Line, origin: complex) -> None:
        """Add text that no bond reaches."""
        line.stamp(self.ink, origin)
        box = _moved(line.box, origin)
        at = complex(origin.real + line.centres[0], (box[1] + box[3]) / 2)
        self.spots.append(Spot(at, Mark.WORD, text=line.text, box=box))


@dataclass(frozen=True)
class Style:
    pen: Pen
    face: Face
    label_gap: float
    stacks_hydrogens: bool
    rings_charges: bool
    colours_atoms: bool

    @classmethod
    def draw(cls, rng: random.Random) -> "Style":
        capital_height = BOND * rng.choice(
            [rng.uniform(0.33, 0.52)] * 3 + [rng.uniform(0.22, 0.64)]
        )
        return cls(
            Pen.draw(rng),
            Face.draw(capital_height, rng),
            label_gap=rng.uniform(0.01, 0.13) * BOND,
            stacks_hydrogens=rng.random() < 0.75,
            rings_charges=rng.random() < 0.3,
            colours_atoms=rng.random() < 0.1,
        )

    @property
    def thinnest_line(self) -> float:
        return min(self.pen.width, self.pen.hash_width, self.face.size / 12)

    @property
    def narrowest_gap(self) -> float:
        return self.pen.double_gap - self.pen.width - 1


@dataclass
class _Label:
    line: Line
    anchors: list[int]
    """The characters that bonds point at: one, or one at each end of a long label."""
    stacked: str = ""

    def origin(self, node_at: complex) -> complex:
        return node_at - self.line.centres[self.anchors[0]]


class Renderer:
    def __init__(self, sketch: Sketch, style: Style, rng: random.Random) -> None:
        self._sketch = sketch.copy()
        self._edges = self._sketch.edges_by_node()
        self._style = style
        self._rng = rng
        self._labels = {
            index: self._set_label(index)
            for index, node in enumerate(sketch.nodes)
            if node.label not in ("", SQUIGGLE)
        }
        for index, label in self._labels.items():
            self._make_room(index, label)
        self._points = [layout.point(node) * BOND for node in self._sketch.nodes]
        corners = [*self._points]
        for index in self._labels:
            left, top, right, bottom = self._box(index)
            corners += complex(left, top), complex(right, bottom)
        low = complex(min(p.real for p in corners), min(p.imag for p in corners))
        size = complex(max(p.real for p in corners), max(p.imag for p in corners)) - low
        self._points = [point - low + complex(_MARGIN, _MARGIN) for point in self._points]
        self._shape = (int(size.imag + 2 * _MARGIN), int(size.real + 2 * _MARGIN))

    def render(self) -> Picture | None:
        """Give None where labels run into other atoms, so that no one could read the drawing."""
        if self._is_illegible():
            return None
        picture = Picture(np.zeros(self._shape, np.uint8))
        spots = [self._draw_node(picture, index) for index in range(len(self._points))]
        for edge in self._sketch.edges:
            first, second = (
                spots[node][-1 if self._ways(node, [edge])[0].real > 0 else 0]
                for node in (edge.first, edge.second)
            )
            picture.edges.append(replace(edge, first=first, second=second))
            if not self._draw_edge(picture.ink, edge, picture.spots[first], picture.spots[second]):
                return None
        self._draw_circles(picture.ink)
        for index, edges in enumerate(self._edges):
            if len(edges) == 2 and all(edge.repeat for edge in edges):
                self._draw_brackets(picture, index)
        return picture

    def _ways(self, node: int, edges: list[Edge] | None = None) -> list[complex]:
        edges = edges or self._edges[node]
        return [layout.direction(self._sketch, node, edge.other(node)) for edge in edges]

    def _set_label(self, index: int) -> _Label:
        node, rng, ways = self._sketch.nodes[index], self._rng, self._ways(index)
        text, stacked = node.label, ""
        pull = sum(ways)
        is_between = any(w.real > 0.4 for w in ways) and any(w.real < -0.4 for w in ways)
        with_hydrogens = _WITH_HYDROGENS.fullmatch(text)
        is_leftwards = not is_between and pull.real > rng.choice([0.05, 0.3])
        if text == "SO2" and is_between and len(ways) == 2 and rng.random() < 0.3:
            text, stacked = "S", "O2"
        elif with_hydrogens and is_between and self._style.stacks_hydrogens and len(ways) == 2:
            text, stacked = with_hydrogens.groups()
        elif is_leftwards and rng.random() < 0.94:
            text = vocabulary.leftwards(text, rng)
        if not ways:
            text = {"ClH": "HCl", "BrH": "HBr", "OH2": "H2O"}.get(text, text)
        capitals = [m.start() for m in re.finditer(r"[A-GI-Z]|H(?=[a-z])", text)] or [0]
        anchors = capitals[:1]
        if is_leftwards:
            anchors = [max(capitals[-1], len(text.rstrip("0123456789+-')")) - 2)]
            anchors = capitals[-1:] if text[-1] == "H" or text[-2:-1] == "H" else anchors
        elif is_between and len(ways) == 2 and len(text) > 3:
            last = len(text) - 1 if ")" in text else capitals[-1]
            anchors += [last] * (last - anchors[0] > 1)
        if node.charge and (not ways or abs(node.charge) > 1 or rng.random() < 0.45):
            sign = f"{node.charge:+}"[::-1].lstrip("1")
            is_before = is_leftwards and len(sign) == 1 and rng.random() < 0.6
            text = sign + text if is_before else text + sign
            anchors = [anchor + is_before for anchor in anchors]
        if signed := re.fullmatch(r"[A-Z]H?\d?([+-])", node.label):
            node.charge = int(signed[1] + "1")
        return _Label(self._style.face.set(text), anchors, stacked)

    def _make_room(self, index: int, label: _Label) -> None:
        """Push what is bonded to a label's side clear of its text."""
        anchor = label.line.centres[label.anchors[0]]
        for edge, way in zip(self._edges[index], self._ways(index), strict=True):
            reach = label.line.box[2] - anchor if way.real > 0 else anchor - label.line.box[0]
            excess = reach / BOND - 0.3
            is_in_the_way = abs(way.imag) < 0.3 or (len(label.anchors) > 1 and way.real > 0)
            if excess > 0 and is_in_the_way:
                side = self._sketch.reachable(edge.other(index), without=(edge,))
                if index not in side:
                    shift = math.copysign(max(0, excess - self._rng.uniform(0, 0.2)), way.real)
                    layout.move(self._sketch, side, shift=shift)

    def _box(self, index: int) -> Box:
        label = self._labels[index]
        return _moved(label.line.box, label.origin(self._points[index]))

    def _is_illegible(self) -> bool:
        if layout.is_crowded(self._sketch, 0.34) or layout.has_hidden_corner(self._sketch):
            return True
        boxes = np.array(
            [
                self._box(index) if index in self._labels else (p.real, p.imag) * 2
                for index, p in enumerate(self._points)
            ]
        )
        before = (boxes[:, None, :2] < boxes[None, :, 2:] + 1).all(2)
        return bool((before & before.T).sum() > len(boxes))

    def _strength(self, index: int) -> float:
        label = self._sketch.nodes[index].label
        is_coloured = self._style.colours_atoms and label
        return 0.55 + (ord(label[0]) * self._style.face.size % 10) / 20 if is_coloured else 1.0

    def _draw_node(self, picture: Picture, index: int) -> list[int]:
        node, at, ways = self._sketch.nodes[index], self._points[index], self._ways(index)
        height = self._style.face.capital_height
        spots = [
            Spot(
                at,
                Mark.SQUIGGLE if node.label == SQUIGGLE else Mark.CORNER,
                max(-1, min(1, node.charge)),
            )
        ]
        if node.label == SQUIGGLE:
            self._draw_squiggle(picture.ink, at, ways[0])
        elif label := self._labels.get(index):
            origin = label.origin(at)
            if not ways:
                picture.write(label.line, origin)
                return []
            label.line.stamp(picture.ink, origin, self._strength(index))
            spots = [
                Spot(
                    origin + label.line.centres[anchor],
                    Mark.LABEL,
                    max(-1, min(1, node.charge)),
                    label.line.text,
                    self._box(index),
                )
                for anchor in label.anchors
            ]
            if label.stacked:
                hydrogens = self._style.face.set(label.stacked)
                rise = height * self._rng.uniform(1.1, 1.35) + 1
                ways.append(-1j if sum(ways).imag >= 0 else 1j)
                where = at - hydrogens.centres[0] + ways[-1] * rise
                if label.stacked == "O2":
                    picture.write(hydrogens, where)
                else:
                    hydrogens.stamp(picture.ink, where, self._strength(index))
            elif len(label.line.text) > 1:
                ways.append(-1 if label.anchors[0] else 1)
        if node.charge and not re.search("[+-]", spots[0].text or ""):
            self._draw_charge(picture.ink, at, ways, node.charge, has_label=index in self._labels)
        picture.spots += spots
        return list(range(len(picture.spots) - len(spots), len(picture.spots)))

    def _draw_squiggle(self, canvas: Ink, at: complex, way: complex) -> None:
        rng = self._rng
        pen = replace(
            self._style.pen,
            wedge_width=BOND * rng.uniform(0.1, 0.3),
            wave_length=max(BOND * rng.uniform(0.15, 0.45), 4 * self._style.pen.width),
        )
        across = cmath.rect(BOND * rng.uniform(0.3, 0.9), rng.gauss(math.pi / 2, 0.2)) * way
        pen.wave(canvas, at - across, at + across)
        if rng.random() < 0.4:
            pen.line(canvas, at, at - way * BOND * rng.uniform(0.1, 0.8))

    def _draw_charge(
        self, canvas: Ink, at: complex, taken: list[complex], charge: int, *, has_label: bool
    ) -> None:
        pen, height, rng = self._style.pen, self._style.face.capital_height, self._rng
        # Straight to one side, a minus would look like a bond.
        ways = [cmath.rect(1, k * math.pi / 4) for k in (1, 2, 3, 5, 5, 6, 6, 7, 7, 7)]
        way = max(rng.sample(ways, 4), key=lambda w: min(abs(w - other) for other in taken))
        arm = height * rng.uniform(0.18, 0.3)
        centre = at + way * (height * rng.uniform(0.65, 0.85) * has_label + arm * 1.6)
        width = min(pen.width, 3)
        pen.line(canvas, centre - arm, centre + arm, width=width)
        if charge > 0:
            pen.line(canvas, centre - 1j * arm, centre + 1j * arm, width=width)
        if self._style.rings_charges:
            pen.circle(canvas, centre, arm * rng.uniform(1.1, 1.6), width=min(width, 2))

    def _draw_edge(self, canvas: Ink, edge: Edge, first: Spot, second: Spot) -> bool:
        step = second.at - first.at
        gap = self._style.label_gap + self._style.pen.width / 2
        start, end = _exit(first, step, gap), 1 - _exit(second, -step, gap)
        if (end - start) * abs(step) < BOND * (0.17 if edge.stroke <= Stroke.AROMATIC else 0.3):
            return False
        ends = first.at + step * start, first.at + step * end
        if self._style.pen.hash_width % 2 and not (first.box or second.box):
            self._clear_behind(canvas, edge, *ends)
        self._style.pen.bond(
            canvas,
            *ends,
            edge.stroke,
            side=self._double_side(edge) if edge.stroke == Stroke.DOUBLE else 0,
            insets=(self._is_corner(edge.first), self._is_corner(edge.second)),
            ink=round(255 * (self._strength(edge.first) + self._strength(edge.second)) / 2),
        )
        return True

    def _is_corner(self, index: int) -> bool:
        return index not in self._labels and len(self._edges[index]) > 1

    def _clear_behind(self, canvas: Ink, edge: Edge, start: complex, end: complex) -> None:
        """A bond that passes in front of another leaves a gap in it."""
        if edge.stroke == Stroke.SINGLE and len(self._edges[edge.first]) > 1:
            step, pen = end - start, self._style.pen
            pen.line(canvas, start + 0.35 * step, end - 0.35 * step, ink=0, width=pen.width + 8)

    def _double_side(self, edge: Edge) -> int:
        way = self._ways(edge.first, [edge])[0]
        ring = self._sketch.ring_through(edge)
        if ring:
            centre = sum(self._points[node] for node in ring) / len(ring)
            return 1 if ((centre - self._points[edge.first]) / way).imag > 0 else -1
        degrees = sorted(len(self._edges[node]) for node in (edge.first, edge.second))
        if degrees[0] == 1 and (degrees[1] != 2 or self._rng.random() < 0.3):
            return 0
        if self._rng.random() < 0.3:
            return 0
        lean = sum((w / way).imag for w in self._ways(edge.first) + self._ways(edge.second))
        return 1 if lean + self._rng.uniform(-0.1, 0.1) > 0 else -1

    def _draw_circles(self, canvas: Ink) -> None:
        aromatic = [edge for edge in self._sketch.edges if edge.stroke == Stroke.AROMATIC]
        share = self._rng.uniform(0.5, 0.86)
        for ring in {frozenset(self._sketch.ring_through(edge)) for edge in aromatic} - {
            frozenset()
        }:
            sides = [edge for edge in aromatic if edge.first in ring and edge.second in ring]
            if len(sides) == len(ring):
                centre = sum(self._points[node] for node in ring) / len(ring)
                radius = BOND / 2 / math.tan(math.pi / len(ring))
                self._style.pen.circle(canvas, centre, radius * share)

    def _draw_brackets(self, picture: Picture, index: int) -> None:
        pen, rng, at = self._style.pen, self._rng, self._points[index]
        ways = sorted(self._ways(index), key=lambda way: way.real)
        axis = (ways[1] - ways[0]) / abs(ways[1] - ways[0])
        half, reach = BOND * rng.uniform(0.22, 0.45), BOND * rng.uniform(0.3, 0.5)
        is_round = rng.random() < 0.7
        for way, outward in zip(ways, (-axis, axis), strict=True):
            along = np.array([-1, -1, 1, 1]) if not is_round else np.linspace(-1, 1, 9)
            back = np.array([1, 0, 0, 1]) if not is_round else along**2
            arc = at + way * reach + outward * half * (1j * along - 0.3 * back)
            pen.line(picture.ink, *arc, width=min(pen.width, 3))
        face = replace(self._style.face, size=round(self._style.face.size * 0.8))
        corner = at + ways[1] * reach + axis * (4 + 1j * (half + 3))
        picture.write(face.set(self._edges[index][0].repeat or "", as_formula=False), corner)


def _moved(box: Box, by: complex) -> Box:
    return box[0] + by.real, box[1] + by.imag, box[2] + by.real, box[3] + by.imag


def _exit(spot: Spot, step: complex, gap: float) -> float:
    """The share of a step from the spot that lies within its label."""
    if spot.box is None:
        return 0.0
    left, top, right, bottom = spot.box
    sideways = (right - spot.at.real if step.real > 0 else spot.at.real - left) + gap
    upright = (bottom - spot.at.imag if step.imag > 0 else spot.at.imag - top) + gap
    share = min(sideways / (abs(step.real) + 1e-6), upright / (abs(step.imag) + 1e-6))
    corner = math.hypot(sideways, upright) / abs(step)
    is_rounded = len(spot.text or "") == 1 and share > 0.85 * corner
    return share * (0.88 if is_rounded and abs(step.imag) > 0.4 * abs(step) else 1)
