"""Conventions of drawing that show only once the whole sketch is there."""

import cmath
import re
from collections.abc import Iterator
from itertools import combinations

from chemner.chemistry.markush import variable_positions
from chemner.chemistry.sketch import Edge, Sketch, Stroke
from chemner.image.spelling import Word
from chemner.image.symbols import BOND_LENGTH

_STRAIGHT = 0.17
_LONGEST_CROSSED_BOND = 1.6
_FLOATING = re.compile(r"N|Het|Ar|X|F[45]?")


def is_straight(one: complex, other: complex) -> bool:
    """Whether two steps from one point go opposite ways."""
    return abs(cmath.phase(-one * other.conjugate())) < _STRAIGHT


def uncrossed(sketch: Sketch) -> Sketch:
    """Where two bonds of a cage cross, there seems to be a corner whose bonds are too short."""
    for index, edges in enumerate(sketch.edges_by_node()):
        if [edge.stroke for edge in edges] != [Stroke.SINGLE] * 4 or sketch.nodes[index].label:
            continue
        steps = {e.other(index): sketch.point(e.other(index)) - sketch.point(index) for e in edges}
        lines = [(a, b) for a, b in combinations(steps, 2) if is_straight(steps[a], steps[b])]
        shortest = min((abs(steps[a] - steps[b]) for a, b in lines), default=0)
        bonded = {frozenset((edge.first, edge.second)) for edge in sketch.edges}
        is_new = len(lines) == 2 and bonded.isdisjoint(map(frozenset, lines))
        is_short = shortest < _LONGEST_CROSSED_BOND * sketch.bond_length()
        if is_new and is_short and all(map(sketch.ring_through, edges)):
            joined = Sketch(sketch.nodes, sketch.edges + [Edge(*line) for line in lines])
            return uncrossed(joined.part([i for i in range(len(sketch.nodes)) if i != index]))
    return sketch


def add_stacked_oxygens(sketch: Sketch, words: list[Word]) -> None:
    """SO2 in a chain may have its O2 above or below it, as NH has its H."""
    for word in words:
        for node in sketch.nodes if word.text in ("O2", "02") else ():
            is_near = abs(complex(node.x, node.y) - _centre(word)) < 0.8 * BOND_LENGTH
            node.label = "SO2" if node.label == "S" and is_near else node.label


def _centre(word: Word) -> complex:
    return complex(word.box[0] + word.box[2], word.box[1] + word.box[3]) / 2


def floating_labels(sketch: Sketch, words: list[Word]) -> list[str]:
    found = []
    for word in words:
        if _FLOATING.fullmatch(word.text) and word.probability > 0.5:
            at = _centre(word)
            near = [e for e in sketch.edges if abs(sketch.point(e.first) - at) < 1.4 * BOND_LENGTH]
            rings = [ring for edge in near if (ring := sketch.ring_through(edge))]
            centres = [sum(map(sketch.point, ring)) / len(ring) for ring in rings]
            found += [word.text] * any(abs(centre - at) < 0.3 * BOND_LENGTH for centre in centres)
    return found


def complete_circles(sketch: Sketch) -> None:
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


def groups(sketch: Sketch, bonded: set[int]) -> Iterator[list[int]]:
    """Connected nodes. A bond of variable position belongs to the ring that it enters."""
    ties = [Edge(node, side.first) for node, side in variable_positions(sketch).items()]
    joined = Sketch(sketch.nodes, sketch.edges + ties)
    remaining = set(bonded)
    while remaining:
        group = joined.reachable(min(remaining))
        remaining -= group
        yield sorted(group)
