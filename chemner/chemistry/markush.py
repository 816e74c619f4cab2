"""The devices of generic drawings: repeats in brackets, and bonds drawn into a ring."""

from chemner.chemistry.sketch import SQUIGGLE, Edge, Sketch, Stroke


def fold_repeats(sketch: Sketch) -> tuple[Sketch, bool]:
    """Turn each bracketed corner into a label such as `(CH2)n`. Tell if other brackets remain."""
    if all(edge.repeat is None for edge in sketch.edges):
        return sketch, False
    sketch = sketch.copy()
    for index, edges in enumerate(sketch.edges_by_node()):
        node = sketch.nodes[index]
        if len(edges) == 2 and edges[0].repeat and edges[1].repeat and node.label in ("", "CH2"):
            node.label = f"(CH2){edges[0].repeat}"
            for edge, position in zip(edges, (0, len(node.label) - 1), strict=True):
                positions = list(edge.positions)
                positions[edge.second == index] = position
                edge.positions, edge.repeat = (positions[0], positions[1]), None
    return sketch, any(edge.repeat is not None for edge in sketch.edges)


def fold_squiggles(sketch: Sketch) -> Sketch:
    """A squiggle or a short bar across a bond marks an attachment, and is not two methyls."""
    edges_by_node = sketch.edges_by_node()
    sketch, dropped = sketch.copy(), set()
    for index, edges in enumerate(edges_by_node):
        ends = [
            e
            for e in edges
            if len(edges_by_node[e.other(index)]) == 1 and not sketch.nodes[e.other(index)].label
        ]
        steps = [sketch.point(edge.other(index)) - sketch.point(index) for edge in ends]
        is_wavy = sum(edge.stroke == Stroke.WAVY for edge in ends) == 2
        is_bar = len(ends) == 2 and _is_short_bar(steps, sketch.bond_length())
        if (is_wavy or is_bar) and len(edges) - len(ends) == 1 and not sketch.nodes[index].label:
            sketch.nodes[index].label = SQUIGGLE
            dropped |= {edge.other(index) for edge in ends}
    return sketch.part([index for index in range(len(sketch.nodes)) if index not in dropped])


def _is_short_bar(halves: list[complex], bond_length: float) -> bool:
    return abs(sum(halves)) < 0.2 * bond_length and max(map(abs, halves)) < 0.7 * bond_length


def variable_positions(sketch: Sketch) -> dict[int, Edge]:
    """For each bare line end inside a ring that it is not bonded to: the side that it crosses."""
    found = {}
    for index, edges in enumerate(sketch.edges_by_node()):
        if len(edges) != 1 or sketch.nodes[index].label or edges[0].other(index) in found:
            continue
        crossed = [side for side in sketch.edges if _cross(sketch, edges[0], side)]
        own = sketch.reachable(index) if crossed else set()
        for side in crossed:
            ring = sketch.ring_through(side) if side.first not in own else []
            centre = sum(sketch.point(node) for node in ring) / max(1, len(ring))
            reach = [abs(sketch.point(node) - centre) for node in (index, edges[0].other(index))]
            if ring and reach[0] < reach[1]:
                found[index] = side
    return found


def _cross(sketch: Sketch, one: Edge, other: Edge) -> bool:
    if {one.first, one.second} & {other.first, other.second}:
        return False

    def straddles(line: Edge, ends: Edge) -> bool:
        origin = sketch.point(line.first)
        way = (sketch.point(line.second) - origin).conjugate()
        sides = [((sketch.point(node) - origin) * way).imag for node in (ends.first, ends.second)]
        return sides[0] * sides[1] < 0

    return straddles(one, other) and straddles(other, one)
