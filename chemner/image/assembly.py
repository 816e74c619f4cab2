"""From a detection to sketches: marks become nodes, and valence decides between close readings."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from chemner.chemistry.markush import variable_positions
from chemner.chemistry.meaning import node_meaning
from chemner.chemistry.sketch import SQUIGGLE, Edge, Node, Sketch, Stroke
from chemner import boxes
from chemner.image.detection import Detection, Floats
from chemner.image.spelling import Spelling
from chemner.image.symbols import BOND_LENGTH, CHARGES, PAIR_CLASSES, Mark
from chemner.results import Box

_POSSIBLE = 0.002
_ODD = 1.0
_WORD_REACH = 4 * BOND_LENGTH
_MOST_WORDS = 60
_FLOATING = re.compile(r"N|Het|Ar|X|F[45]?")


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    probability: float


@dataclass(frozen=True)
class Fragment:
    """One connected drawing. Places are pixels at the network's scale."""

    sketch: Sketch
    label_boxes: list[Box]
    doubts: list[float]
    """For each choice that was made, minus the log of its probability."""
    oddness: float
    floating_labels: list[str]
    """Such as the N in a ring's middle that stands for any pyridyl."""

    @property
    def box(self) -> Box:
        corners = [(node.x, node.y, node.x, node.y) for node in self.sketch.nodes]
        return boxes.union([*corners, *self.label_boxes])


@dataclass
class _Site:
    """A corner, or a label with all the points that were found in it."""

    x: float
    y: float
    point: int
    box: Box | None = None
    spelling: Spelling | None = None
    links: list["_Link"] = field(default_factory=list)
    options: list[tuple[str, int, float]] = field(default_factory=list)
    """Label, charge, and minus the log of their probability."""


@dataclass
class _Link:
    """A pair of sites that may be bonded."""

    first: int
    second: int
    chances: list[float]
    anchors: tuple[float, float]
    bracket: float
    choice: int

    @property
    def cost(self) -> float:
        return -math.log(self.chances[self.choice] + 1e-9)


def assemble(
    detection: Detection, read: Callable[[list[Box]], list[Spelling]]
) -> tuple[list[Fragment], list[Word]]:
    """`read` spells the text in boxes that are given at the network's scale."""
    graph = _Graph(detection)
    words = graph.spell(read)
    graph.mend()
    return list(graph.fragments(words)), words


class _Graph:
    def __init__(self, detection: Detection) -> None:
        self._detection = detection
        self._sites: list[_Site] = []
        self._links: list[_Link] = []
        site_of = self._gather_sites()
        self._gather_links(site_of)

    def _gather_sites(self) -> dict[int, int]:
        detection = self._detection
        is_text = detection.marks[:, [Mark.LABEL, Mark.WORD]].sum(1) > 0.5
        bonded = np.unique(detection.pairs[detection.strokes[:, 0] < 0.5])
        if not len(bonded):
            return {}
        gaps = np.abs(detection.points[:, None] - detection.points[bonded]).max(2).min(1)
        nearest = np.argsort(gaps, kind="stable")[: len(bonded) + _MOST_WORDS]
        site_of = {}
        for point in sorted(
            nearest[gaps[nearest] < _WORD_REACH], key=lambda p: -detection.strengths[p]
        ):
            x, y = detection.points[point].tolist()
            box = detection.label_box(point) if is_text[point] else None
            for index, site in enumerate(self._sites):
                is_same_text = box and site.box and boxes.share_of_smaller(box, site.box) > 0.6
                if is_same_text or math.hypot(site.x - x, site.y - y) < 4:
                    site_of[point] = index
                    break
            else:
                site_of[point] = len(self._sites)
                self._sites.append(_Site(x, y, point, box))
        return site_of

    def _gather_links(self, site_of: dict[int, int]) -> None:
        detection = self._detection
        possible = np.flatnonzero(detection.strokes[:, 0] < 1 - _POSSIBLE)
        seen = set()
        for pair in possible[np.argsort(detection.strokes[possible, 0], kind="stable")]:
            first, second = (site_of.get(point, -1) for point in detection.pairs[pair].tolist())
            if first == second or -1 in (first, second) or frozenset((first, second)) in seen:
                continue
            seen.add(frozenset((first, second)))
            chances: Floats = detection.strokes[pair]
            choice = 0 if chances[0] > 0.5 else 1 + int(chances[1:].argmax())
            left, right = detection.points[detection.pairs[pair], 0].tolist()
            link = _Link(
                first, second, chances.tolist(), (left, right), detection.brackets[pair], choice
            )
            self._links.append(link)
            self._sites[first].links.append(link)
            self._sites[second].links.append(link)

    def spell(self, read: Callable[[list[Box]], list[Spelling]]) -> list[Word]:
        written = [site for site in self._sites if site.box]
        for site, spelling in zip(written, read([s.box for s in written if s.box]), strict=True):
            site.spelling = spelling
        for site in self._sites:
            marks = self._detection.marks[site.point].tolist()
            texts = {"": marks[Mark.CORNER], SQUIGGLE: marks[Mark.SQUIGGLE]}
            if site.spelling:
                share = marks[Mark.LABEL] + marks[Mark.WORD]
                texts |= {
                    text: share * chance for text, chance in site.spelling.texts.items() if text
                }
            charges = dict(zip(CHARGES, self._detection.charges[site.point].tolist(), strict=True))
            site.options = [
                (text, charge, -math.log(chance * likelihood + 1e-9))
                for text, chance in texts.items()
                for charge, likelihood in (
                    {0: 1.0} if text.strip("+-") != text else charges
                ).items()
                if chance * likelihood > 1e-4
            ] or [("", 0, 9.0)]
        return [
            Word(site.spelling.text, site.box, site.spelling.texts[site.spelling.text])
            for site in written
            if site.spelling and site.box and not any(link.choice for link in site.links)
        ]

    def mend(self) -> None:
        """Change unsure bonds one at a time, while that makes the atoms at their ends likelier."""
        costs = [self._cost(index) for index in range(len(self._sites))]
        for _ in range(len(self._links)):
            moves = [
                self._try(link, choice, costs)
                for link in self._links
                if costs[link.first] + costs[link.second] > _ODD
                for choice, chance in enumerate(link.chances)
                if chance > _POSSIBLE and choice != link.choice
            ]
            gain, link, choice = max(moves, key=lambda move: move[0], default=(0, None, 0))
            if link is None or gain <= 0:
                return
            link.choice = choice
            costs[link.first], costs[link.second] = self._cost(link.first), self._cost(link.second)

    def _try(self, link: _Link, choice: int, costs: list[float]) -> tuple[float, _Link, int]:
        before, old = link.cost + costs[link.first] + costs[link.second], link.choice
        link.choice = choice
        after = link.cost + self._cost(link.first) + self._cost(link.second)
        link.choice = old
        return before - after, link, choice

    def _cost(self, index: int) -> float:
        site = self._sites[index]
        if any(link.choice for link in site.links):
            return min(cost + oddness for _, _, cost, oddness in self._readings(index))
        # A site without bonds is a word, or was never there.
        is_word = float(self._detection.marks[site.point, Mark.WORD])
        is_nothing = 1 - min(float(self._detection.strengths[site.point]), 0.97)
        return -math.log(min(1.0, is_word + is_nothing))

    def _readings(self, index: int) -> list[tuple[str, int, float, float]]:
        links = [link for link in self._sites[index].links if link.choice]
        edges = [self._edge(link) for link in links]
        return [
            (text, charge, cost, node_meaning(text, charge, index, edges).oddness)
            for text, charge, cost in self._sites[index].options
        ]

    def _edge(self, link: _Link) -> Edge:
        stroke, is_reversed = PAIR_CLASSES[link.choice]
        first, second = self._position(link, 0), self._position(link, 1)
        if is_reversed:
            return Edge(link.second, link.first, stroke, (second, first))
        return Edge(link.first, link.second, stroke, (first, second))

    def _position(self, link: _Link, end: int) -> int:
        """The character that a bond points at. One that arrives from a side points at that end."""
        site = self._sites[(link.first, link.second)[end]]
        if not (site.spelling and site.box) or len(site.spelling.centres) < 2:
            return 0
        centres, far = site.spelling.centres, link.anchors[1 - end]
        if not site.box[0] < far < site.box[2]:
            other = self._sites[(link.second, link.first)[end]]
            is_level = abs(other.y - site.y) < 1.2 * abs(far - link.anchors[end])
            if is_level:
                return 0 if far < site.x else len(centres) - 1
        return min(range(len(centres)), key=lambda i: abs(centres[i] - link.anchors[end]))

    def fragments(self, words: list[Word]) -> Iterator[Fragment]:
        whole = Sketch([Node(site.x, site.y) for site in self._sites])
        whole.edges = [self._with_repeat(link, words) for link in self._links if link.choice]
        doubts: list[list[float]] = [[] for _ in self._sites]
        oddness = [0.0] * len(self._sites)
        bonded = {end for edge in whole.edges for end in (edge.first, edge.second)}
        _complete_circles(whole)
        for index in bonded:
            readings = self._readings(index)
            totals = [cost + odd for _, _, cost, odd in readings]
            best = totals.index(min(totals))
            node = whole.nodes[index]
            node.label, node.charge, cost, oddness[index] = readings[best]
            rivals = math.log(sum(math.exp(totals[best] - total) for total in totals))
            strength = float(self._detection.strengths[self._sites[index].point])
            doubts[index] += rivals + 0.25 * cost, 3 * max(0.0, 0.75 - strength)
        for link in self._links:
            owner = link.first if link.first in bonded else link.second
            doubts[owner] += (
                link.cost,
                -math.log(max(link.bracket, 1 - link.bracket)) * bool(link.choice),
            )
        for nodes in _groups(whole, bonded):
            yield Fragment(
                whole.part(nodes),
                [
                    box
                    for index in nodes
                    if whole.nodes[index].label and (box := self._sites[index].box)
                ],
                [doubt for index in nodes for doubt in doubts[index]],
                max(oddness[index] for index in nodes),
                _floating_labels(whole.part(nodes), words),
            )

    def _with_repeat(self, link: _Link, words: list[Word]) -> Edge:
        edge = self._edge(link)
        if link.bracket < 0.5 or edge.stroke != Stroke.SINGLE:
            return edge
        first, second = self._sites[link.first], self._sites[link.second]
        middle = ((first.x + second.x) / 2, (first.y + second.y) / 2) * 2
        indices = [word for word in words if word.text.isalnum() and len(word.text) <= 2]
        nearest = min(indices, key=lambda word: boxes.gap(word.box, middle), default=None)
        is_near = nearest is not None and boxes.gap(nearest.box, middle) < 1.5 * BOND_LENGTH
        return replace(edge, repeat=nearest.text if nearest and is_near else "n")


def _floating_labels(sketch: Sketch, words: list[Word]) -> list[str]:
    found = []
    for word in words:
        if _FLOATING.fullmatch(word.text) and word.probability > 0.5:
            at = complex(word.box[0] + word.box[2], word.box[1] + word.box[3]) / 2
            near = [e for e in sketch.edges if abs(sketch.point(e.first) - at) < 1.4 * BOND_LENGTH]
            rings = [ring for edge in near if (ring := sketch.ring_through(edge))]
            centres = [sum(map(sketch.point, ring)) / len(ring) for ring in rings]
            found += [word.text] * any(abs(centre - at) < 0.3 * BOND_LENGTH for centre in centres)
    return found


def _complete_circles(sketch: Sketch) -> None:
    """A circle is in a whole ring or in none."""
    circled = [edge for edge in sketch.edges if edge.stroke == Stroke.AROMATIC]
    kept: list[Edge] = []
    for ring in {frozenset(sketch.ring_through(edge)) for edge in circled}:
        sides = [edge for edge in sketch.edges if edge.first in ring and edge.second in ring]
        if sum(side.stroke == Stroke.AROMATIC for side in sides) >= 0.6 * len(sides):
            kept += sides
    for edge in circled:
        edge.stroke = Stroke.SINGLE
    for edge in kept:
        edge.stroke = Stroke.AROMATIC


def _groups(sketch: Sketch, bonded: set[int]) -> Iterator[list[int]]:
    """Connected nodes. A bond of variable position belongs to the ring that it enters."""
    ties = [Edge(node, side.first) for node, side in variable_positions(sketch).items()]
    joined = Sketch(sketch.nodes, sketch.edges + ties)
    remaining = set(bonded)
    while remaining:
        group = joined.reachable(min(remaining))
        remaining -= group
        yield sorted(group)
