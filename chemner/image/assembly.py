"""From a detection to sketches: marks become nodes, and valence decides between close readings."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from chemner import boxes
from chemner.chemistry.meaning import node_meaning
from chemner.chemistry.sketch import SQUIGGLE, Edge, Node, Sketch, Stroke
from chemner.image import tidying
from chemner.image.detection import Detection, Floats
from chemner.image.spelling import Spelling, Word
from chemner.image.symbols import BOND_LENGTH, CHARGES, PAIR_CLASSES, Mark
from chemner.results import Box

_POSSIBLE = 0.003
_ODD = 1.0
_NO_BOND = [0.9] + [0.0] * (len(PAIR_CLASSES) - 1)
_SHORT = 0.5
_JOINING = 0.04
_WORD_REACH = 4 * BOND_LENGTH
_MOST_WORDS = 60
_REPEAT_INDEX = re.compile(r"[a-z]|[1-9]\d?|\d-\d\d?")


@dataclass(frozen=True)
class Fragment:
    """One connected drawing. Places are pixels at the network's scale."""

    sketch: Sketch
    label_boxes: list[Box]
    doubts: list[float]
    """For each choice that was made, minus the log of its probability."""
    oddness: float
    faintness: float
    """From 0 to 1: the doubt that the corners and bonds are there at all, whatever they mean."""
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
    positions: tuple[int, int] | None = None

    @property
    def cost(self) -> float:
        return -math.log(self.chances[self.choice] + 1e-9)


def assemble(
    detection: Detection, read: Callable[[list[Box]], list[Spelling]]
) -> tuple[list[Fragment], list[Word]]:
    """`read` spells the text in boxes that are given at the network's scale."""
    graph = _Graph(detection)
    words = graph.spell(read)
    graph.straighten()
    graph.mend()
    graph.join_pieces()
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
        usual = (detection.bond_length() or 0) * detection.scale
        seen = set()
        for pair in possible[np.argsort(detection.strokes[possible, 0], kind="stable")]:
            first, second = (site_of.get(point, -1) for point in detection.pairs[pair].tolist())
            if first == second or -1 in (first, second) or frozenset((first, second)) in seen:
                continue
            seen.add(frozenset((first, second)))
            chances: Floats = detection.strokes[pair]
            ends = self._sites[first], self._sites[second]
            if math.hypot(ends[0].x - ends[1].x, ends[0].y - ends[1].y) < _SHORT * usual:
                # Atoms that nearly touch are far more often crowded than bonded.
                chances = chances * np.array([1] + [0.05] * (len(chances) - 1), np.float32)
                chances /= chances.sum()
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
                # Plain text that means nothing is reported, not passed off as a corner.
                texts = {text: chance for text, chance in texts.items() if chance > 0.03}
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
            site.options.sort(key=lambda option: option[2])
        return [
            Word(site.spelling.text, site.box, site.spelling.texts)
            for site in written
            if site.spelling and site.box and not any(link.choice for link in site.links)
        ]

    def straighten(self) -> None:
        """A straight line is one bond, unless something is seen to stand on it."""
        for index, site in enumerate(self._sites):
            bonds = [link for link in site.links if link.choice]
            for one, other in combinations(bonds, 2):
                ends = [link.first + link.second - index for link in (one, other)]
                ways = [
                    complex(self._sites[end].x - site.x, self._sites[end].y - site.y)
                    for end in ends
                ]
                if not tidying.is_straight(*ways):
                    continue
                through = next(
                    (k for k in self._sites[ends[0]].links if {k.first, k.second} == {*ends}), None
                )
                is_plain = (
                    len(bonds) == 2
                    and site.box is None
                    and one.choice == other.choice == Stroke.SINGLE
                )
                if through and is_plain:
                    through.choice = through.choice or Stroke.SINGLE
                    one.choice = other.choice = 0
                    one.chances = other.chances = _NO_BOND
                elif through:
                    through.choice, through.chances = 0, _NO_BOND

    def mend(self) -> None:
        """Change unsure bonds, the best change first, while that makes their atoms likelier."""
        costs = [self._cost(index) for index in range(len(self._sites))]
        moves = {id(link): self._best_move(link, costs) for link in self._links}
        for _ in self._links:
            gain, link, choice = max(moves.values(), key=lambda move: move[0])
            if gain <= 1e-6:
                return
            link.choice = choice
            costs[link.first], costs[link.second] = self._cost(link.first), self._cost(link.second)
            for near in (*self._sites[link.first].links, *self._sites[link.second].links):
                moves[id(near)] = self._best_move(near, costs)

    def join_pieces(self) -> None:
        """Two drawings a bond apart are more likely one, with a bond that is hard to see."""
        for link in self._links:
            ends = self._sites[link.first], self._sites[link.second]
            if link.choice or link.chances[0] > 1 - _JOINING:
                continue
            if not all(any(other.choice for other in site.links) for site in ends):
                continue
            edges = [Edge(other.first, other.second) for other in self._links if other.choice]
            if link.second not in Sketch([Node(0, 0)] * len(self._sites), edges).reachable(
                link.first
            ):
                costs = {end: self._cost(end) for end in (link.first, link.second)}
                choice = 1 + int(np.argmax(link.chances[1:]))
                if self._try(link, choice, costs)[0] > math.log(_JOINING) - 1:
                    link.choice = choice

    def _best_move(self, link: _Link, costs: list[float]) -> tuple[float, _Link, int]:
        # No change can gain more than the oddness that its atoms now have.
        room = sum(
            max(0, costs[end] - self._sites[end].options[0][2]) for end in (link.first, link.second)
        )
        least = max(_POSSIBLE, math.exp(-link.cost - room)) if room > _ODD else 1
        choices = [
            c for c, chance in enumerate(link.chances) if chance > least and c != link.choice
        ]
        moves = (self._try(link, choice, costs) for choice in choices)
        return max(moves, key=lambda move: move[0], default=(0, link, link.choice))

    def _try(
        self, link: _Link, choice: int, costs: list[float] | dict[int, float]
    ) -> tuple[float, _Link, int]:
        before, old = link.cost + costs[link.first] + costs[link.second], link.choice
        link.choice = choice
        after = link.cost + self._cost(link.first) + self._cost(link.second)
        link.choice = old
        return before - after, link, choice

    def _cost(self, index: int) -> float:
        site = self._sites[index]
        if any(link.choice for link in site.links):
            return min(cost + oddness for _, _, cost, oddness in self._readings(index, within=0))
        # A site without bonds is a word, or was never there.
        is_word = float(self._detection.marks[site.point, Mark.WORD])
        is_nothing = 1 - min(float(self._detection.strengths[site.point]), 0.97)
        return -math.log(min(1.0, is_word + is_nothing))

    def _readings(self, index: int, *, within: float = 6) -> list[tuple[str, int, float, float]]:
        """The site's options that may come `within` nats of the best, with their oddness."""
        edges = [self._edge(link) for link in self._sites[index].links if link.choice]
        readings, best = [], math.inf
        for text, charge, cost in self._sites[index].options:
            if cost > best + within:
                break
            oddness = node_meaning(text, charge, index, edges).oddness
            readings.append((text, charge, cost, oddness))
            best = min(best, cost + oddness)
        return readings

    def _edge(self, link: _Link) -> Edge:
        stroke, is_reversed = PAIR_CLASSES[link.choice]
        link.positions = link.positions or (self._position(link, 0), self._position(link, 1))
        first, second = link.positions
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
        tidying.complete_circles(whole)
        for index in bonded:
            readings = self._readings(index)
            totals = [cost + odd for _, _, cost, odd in readings]
            best = totals.index(min(totals))
            node = whole.nodes[index]
            node.label, node.charge, cost, oddness[index] = readings[best]
            rivals = math.log(sum(math.exp(totals[best] - total) for total in totals))
            strength = float(self._detection.strengths[self._sites[index].point])
            doubts[index] += rivals + 0.25 * cost, 3 * max(0.0, 0.75 - strength)
        tidying.add_stacked_oxygens(whole, words)
        for link in self._links:
            owner = link.first if link.first in bonded else link.second
            doubts[owner] += (
                link.cost,
                -math.log(max(link.bracket, 1 - link.bracket)) * bool(link.choice),
            )
        for nodes in tidying.groups(whole, bonded):
            yield Fragment(
                tidying.uncrossed(whole.part(nodes)),
                [
                    box
                    for index in nodes
                    if whole.nodes[index].label and (box := self._sites[index].box)
                ],
                [doubt for index in nodes for doubt in doubts[index]],
                max(oddness[index] for index in nodes),
                self._faintness(nodes),
                tidying.floating_labels(whole.part(nodes), words),
            )

    def _faintness(self, nodes: list[int]) -> float:
        sites = [self._sites[index] for index in nodes]
        absent = [link.chances[0] for site in sites for link in site.links if link.choice]
        strengths = self._detection.strengths[[site.point for site in sites]]
        return float(np.mean(absent) + np.mean((0.8 - strengths).clip(0)))

    def _with_repeat(self, link: _Link, words: list[Word]) -> Edge:
        edge = self._edge(link)
        if link.bracket < 0.5 or edge.stroke != Stroke.SINGLE:
            return edge
        first, second = self._sites[link.first], self._sites[link.second]
        middle = ((first.x + second.x) / 2, (first.y + second.y) / 2) * 2
        offers = [
            (boxes.gap(word.box, middle) - 2 * math.log(chance), text)
            for word in words
            for text, chance in word.readings.items()
            if _REPEAT_INDEX.fullmatch(text) and boxes.gap(word.box, middle) < 1.5 * BOND_LENGTH
        ]
        return replace(edge, repeat=min(offers)[1] if offers else "n")
