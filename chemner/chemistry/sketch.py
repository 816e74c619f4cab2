"""A drawing as it stands on the page: what the generator renders and the recognizer reads."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from statistics import median

SQUIGGLE = "~"
"""The label of an attachment point that is drawn as a wavy line across the bond's end."""
_LARGEST_RING = 8


class Stroke(IntEnum):
    """How a bond is drawn. A wedge and a hash widen from the edge's first node."""

    NONE = 0
    SINGLE = 1
    DOUBLE = 2
    TRIPLE = 3
    AROMATIC = 4
    WAVY = 5
    BOLD = 6
    DASHED = 7
    CROSSED = 8
    WEDGE = 9
    HASH = 10

    @property
    def order(self) -> int:
        return {Stroke.DOUBLE: 2, Stroke.CROSSED: 2, Stroke.TRIPLE: 3}.get(self, 1)


@dataclass
class Node:
    """A corner, or a label. The y axis points down."""

    x: float
    y: float
    label: str = ""
    charge: int = 0
    """A sign that floats beside the atom, rather than standing in its label."""


@dataclass
class Edge:
    first: int
    second: int
    stroke: Stroke = Stroke.SINGLE
    positions: tuple[int, int] = (0, 0)
    """The character of each node's label that the bond points at."""
    repeat: str | None = None
    """Where a bracket crosses the bond: the index of its repeat, such as `3` or `n`."""

    def other(self, node: int) -> int:
        return self.first + self.second - node


@dataclass
class Sketch:
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def copy(self) -> "Sketch":
        return Sketch([replace(node) for node in self.nodes], [replace(e) for e in self.edges])

    def part(self, nodes: list[int]) -> "Sketch":
        new = {old: index for index, old in enumerate(nodes)}
        edges = [
            replace(edge, first=new[edge.first], second=new[edge.second])
            for edge in self.edges
            if edge.first in new and edge.second in new
        ]
        return Sketch([self.nodes[index] for index in nodes], edges)

    def point(self, node: int) -> complex:
        return complex(self.nodes[node].x, self.nodes[node].y)

    def bond_length(self) -> float:
        lengths = [abs(self.point(edge.first) - self.point(edge.second)) for edge in self.edges]
        return median(lengths or [1.0])

    def ring_through(self, edge: Edge) -> list[int]:
        """The nodes of the smallest ring that holds the edge, or none."""
        edges = self.edges_by_node()
        paths, seen = [[edge.first]], {edge.first}
        for path in paths:
            for node in (step.other(path[-1]) for step in edges[path[-1]] if step is not edge):
                if node == edge.second:
                    return [*path, node]
                if node not in seen and len(path) + 1 < _LARGEST_RING:
                    seen.add(node)
                    paths.append([*path, node])
        return []

    def edges_by_node(self) -> list[list[Edge]]:
        found: list[list[Edge]] = [[] for _ in self.nodes]
        for edge in self.edges:
            found[edge.first].append(edge)
            found[edge.second].append(edge)
        return found

    def reachable(self, start: int, *, without: tuple[Edge, ...] = ()) -> set[int]:
        edges = self.edges_by_node()
        seen, waiting = {start}, [start]
        while waiting:
            node = waiting.pop()
            for edge in edges[node]:
                if edge.other(node) not in seen and not any(edge is cut for cut in without):
                    seen.add(edge.other(node))
                    waiting.append(edge.other(node))
        return seen
