"""Writing a sketch as FG-SMILES tokens, in an order that the picture alone decides.

The walk keeps to the left, so it goes round the outside of a ring system. No token then depends
on a part of the drawing that lies far ahead, and a decoder learns from far fewer samples.
"""

import cmath
import math
from itertools import count
from typing import NamedTuple

import numpy as np

from chemner.chemistry.markush import variable_positions
from chemner.chemistry.meaning import node_meaning
from chemner.chemistry.sketch import Edge, Sketch, Stroke
from chemner.image.trail import END, START
from chemner.training.image2smiles.substitution import R_GROUPS, SPELLINGS, VARIABLE_GROUPS

_ORGANIC = "B C N O P S F Cl Br I".split()
_AROMATIC = "c n o s".split()
_BRACKETED = """
    C@H C@@H C@ C@@ S@ S@@ S@+ S@@+ P@ P@@ N@+ N@@+ H 2H N+ NH+ NH2+ NH3+ N- NH- O- O+ S+ S- P+ C-
    B- Si Se Te As Sn Ge 11C 13C 14C 18F 123I 125I nH n+
    """.split()
_LABELS = [*SPELLINGS, *R_GROUPS, *(f"v{group}" for group in VARIABLE_GROUPS)]
TOKENS = [
    *(START, END, *"()=#-/\\123456789", *_ORGANIC, *_AROMATIC),
    *(f"[{text}]" for text in _BRACKETED + _LABELS),
]
_HEIGHTS = {Stroke.WEDGE: 1.0, Stroke.HASH: -1.0}


class Step(NamedTuple):
    token: str
    node: int
    """What the token is about: its atom, the atom that it leads to, or the one that it ends on."""


class Walker:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        self._points = [sketch.point(node) for node in range(len(sketch.nodes))]
        self.bonds: list[dict[int, Edge]] = [
            {edge.other(node): edge for edge in edges}
            for node, edges in enumerate(sketch.edges_by_node())
        ]
        self._variable: set[int] = set()
        for inner, side in variable_positions(sketch).items():
            self._insert_group(inner, side)

    def starts(self) -> list[int]:
        """The ends of the molecule, leftmost first, or its leftmost atom if it has none."""
        nodes = sorted(
            (node for node, bonds in enumerate(self.bonds) if bonds),
            key=lambda node: self._points[node].real,
        )
        return [node for node in nodes if len(self.bonds[node]) == 1] or nodes[:1]

    def steps(self, start: int) -> list[Step]:
        self._parents: dict[int, int | None] = {start: None}
        self._children: dict[int, list[int]] = {}
        self._partners: dict[int, list[int]] = {}
        self._explore(start, self._points[start] - 1)
        self._slopes = self._double_bond_slopes()
        self._digits: dict[tuple[int, int], int] = {}
        self._steps: list[Step] = []
        self._write(start)
        return [*self._steps, Step(END, self._steps[-1].node)]

    def ring_bonds(self) -> set[tuple[int, int]]:
        """Each bond of a ring, both ways round. Call it after `steps`."""
        found = set()
        order = {node: place for place, node in enumerate(self._parents)}
        for last, partners in self._partners.items():
            for first in (partner for partner in partners if order[partner] < order[last]):
                node = last
                found.add((first, last))
                while node != first and (parent := self._parents[node]) is not None:
                    found.add((node, parent))
                    node = parent
        return found | {(b, a) for a, b in found}

    def _insert_group(self, inner: int, side: Edge) -> None:
        (group,) = self.bonds[inner]
        rest = Stroke.AROMATIC if side.stroke == Stroke.AROMATIC else Stroke.SINGLE
        self.bonds[inner], self.bonds[group] = {}, {}
        for end, stroke in ((side.first, side.stroke), (side.second, rest)):
            del self.bonds[end][side.other(end)]
            self.bonds[end][group] = self.bonds[group][end] = Edge(end, group, stroke)
        self._points[group] = (self._points[side.first] + self._points[side.second]) / 2
        self._variable.add(group)

    def _explore(self, node: int, behind: complex) -> None:
        at = self._points[node]
        self._children[node], self._partners[node] = [], []
        for other in sorted(
            self.bonds[node].keys() - {self._parents[node]},
            key=lambda other: cmath.phase((self._points[other] - at) / (behind - at)) % math.tau,
        ):
            if other in self._parents:
                self._partners[node].append(other)
            else:
                self._parents[other] = node
                self._children[node].append(other)
                self._explore(other, at)

    def _write(self, node: int) -> None:
        self._steps.append(Step(self._atom(node), node))
        for partner in self._partners[node]:
            if (partner, node) in self._digits:
                self._write_bond(node, partner)
                digit = self._digits.pop((partner, node))
            else:
                digit = next(n for n in count(1) if n not in self._digits.values())
                self._digits[node, partner] = digit
            self._steps.append(Step(str(digit), partner))
        for child in self._children[node]:
            is_branch = child != self._children[node][-1]
            self._steps += [Step("(", child)] * is_branch
            self._write_bond(node, child)
            self._write(child)
            self._steps += [Step(")", self._last_atom(child))] * is_branch

    def _last_atom(self, node: int) -> int:
        return self._last_atom(self._children[node][-1]) if self._children[node] else node

    def _write_bond(self, node: int, other: int) -> None:
        stroke = self.bonds[node][other].stroke
        if self._variable & {node, other} and stroke != Stroke.AROMATIC:
            # The double line of a crossed side is written before the group, whichever way it goes.
            orders = [edge.stroke.order for edge in self.bonds[other].values()]
            stroke = Stroke(max(orders)) if other in self._variable else Stroke.SINGLE
        symbol = {2: "=", 3: "#"}.get(stroke.order) or self._slopes.get((node, other))
        if stroke != Stroke.AROMATIC and self._is_aromatic(node) and self._is_aromatic(other):
            symbol = symbol or "-"
        if symbol:
            self._steps.append(Step(symbol, other))

    def _is_aromatic(self, node: int) -> bool:
        return any(edge.stroke == Stroke.AROMATIC for edge in self.bonds[node].values())

    def _atom(self, node: int) -> str:
        drawn, edges = self._sketch.nodes[node], list(self.bonds[node].values())
        if node in self._variable:
            return f"[v{drawn.label}]"
        meaning = node_meaning(drawn.label, drawn.charge, node, edges)
        if meaning.kind != "atom":
            return f"[{drawn.label}]"
        symbol = meaning.smiles.lower() if self._is_aromatic(node) else meaning.smiles
        hydrogens = meaning.hydrogens or 0
        if (hand := self._handedness(node)) and symbol == "C":
            hydrogens = 4 - len(edges)
        is_plain = symbol in _ORGANIC or (symbol in _AROMATIC and not hydrogens)
        if is_plain and not (hand or meaning.charge or meaning.isotope):
            return symbol
        written = {0: "", 1: "H"}.get(hydrogens, f"H{hydrogens}")
        sign = f"{meaning.charge:+}".rstrip("1") if meaning.charge else ""
        return f"[{meaning.isotope or ''}{symbol}{hand}{written}{sign}]"

    def _handedness(self, node: int) -> str:
        bonds, parent = self.bonds[node], self._parents[node]
        heights = {n: _HEIGHTS.get(e.stroke, 0.0) * (e.first == node) for n, e in bonds.items()}
        if len(bonds) not in (3, 4) or parent is None or not any(heights.values()):
            return ""
        corners = []
        for other in (parent, *self._partners[node], *self._children[node]):
            way = self._points[other] - self._points[node]
            corners.append((way.real / abs(way), -way.imag / abs(way), heights[other]))
        if len(corners) == 3:
            corners.insert(1, (0.0, 0.0, 0.0))
        return "@" if np.linalg.det(np.subtract(corners[1:], corners[0])) < 0 else "@@"

    def _double_bond_slopes(self) -> dict[tuple[int, int], str]:
        """For the bonds beside each double bond outside a small ring: `/` or a backslash."""
        rises: dict[tuple[int, int], bool] = {}
        for second, first in self._parents.items():
            if first is None or (edge := self.bonds[first][second]).stroke != Stroke.DOUBLE:
                continue
            before = self._parents[first]
            if before is None or not self._children[second] or self._variable & {first, second}:
                continue
            beside = [(before, first)] + [
                (end, child) for end in (first, second) for child in self._children[end]
            ]
            beside.remove((first, second))
            is_cumulated = any(self.bonds[a][b].stroke.order > 1 for a, b in beside)
            if is_cumulated or self._sketch.ring_through(edge):
                continue
            axis = self._points[second] - self._points[first]
            sides = [((self._points[b] - self._points[a]) / axis).imag > 0 for a, b in beside]
            is_flipped = sides[0] != rises.get(beside[0], True)
            rises |= {bond: side != is_flipped for bond, side in zip(beside, sides, strict=True)}
        return {bond: "/" if rising else "\\" for bond, rising in rises.items()}
