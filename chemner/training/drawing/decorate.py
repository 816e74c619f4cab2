"""Giving a molecule's sketch what real drawings have: groups, placeholders, unusual strokes."""

import random
from dataclasses import dataclass

from rdkit import Chem

from chemner.chemistry.sketch import SQUIGGLE, Edge, Node, Sketch, Stroke
from chemner.training.drawing import layout, vocabulary


@dataclass(frozen=True)
class Habits:
    """How often one drawing uses each device."""

    groups: float = 0.0
    placeholders: float = 0.0
    written_methyls: float = 0.0
    written_carbons: float = 0.0
    links: float = 0.0
    odd_strokes: float = 0.0
    nonsense: float = 0.0
    """Labels that mean nothing, and so can only be spelled."""
    circles: bool = False
    loose_bonds: int = 0
    squarely: bool = False
    flattens_a_ring: bool = False
    is_tight: bool = False
    omits_hydrogens: bool = False

    @classmethod
    def draw(cls, rng: random.Random) -> "Habits":
        squarely = rng.random() < 0.2
        return cls(
            groups=rng.choice([0, 0.2, 0.4, 0.7]),
            placeholders=rng.choice([0, 0, 0.1, 0.3, 0.5]),
            written_methyls=rng.choice([0, 0, 0.5, 1]),
            written_carbons=rng.choice([0.5, 1, 1] if squarely else [0] * 12 + [0.2, 1]),
            links=rng.choice([0.3, 0.6] if squarely else [0, 0, 0, 0.15]),
            odd_strokes=rng.choice([0, 0.03, 0.08, 0.2]),
            nonsense=0.1,
            circles=rng.random() < 0.1,
            loose_bonds=20 if squarely else rng.choice([0, 0, 2, 3, 6]),
            squarely=squarely,
            flattens_a_ring=rng.random() < 0.3,
            is_tight=rng.random() < 0.3,
            omits_hydrogens=rng.random() < 0.12,
        )


def decorated_sketch(molecule: Chem.Mol, habits: Habits, rng: random.Random) -> Sketch:
    laid_out = layout.lay_out(molecule, rng)
    sketch = layout.to_sketch(laid_out, circles=habits.circles)
    layout.orient(sketch, rng)
    layout.loosen(sketch, rng, count=habits.loose_bonds, squarely=habits.squarely)
    if habits.flattens_a_ring:
        layout.flatten_a_ring(sketch, rng)
    layout.draw_together(sketch, rng)
    if habits.is_tight:
        layout.crowd(sketch, rng)
    rings_too = habits.written_carbons == 1 and rng.random() < 0.15
    for atom, edges in zip(laid_out.GetAtoms(), sketch.edges_by_node(), strict=True):
        _relabel(sketch, atom, edges, habits, rng, rings_too=rings_too)
    for edge, bond in zip(sketch.edges, laid_out.GetBonds(), strict=False):
        if rng.random() < habits.odd_strokes * (0.35 if bond.IsInRing() else 1):
            _restyle(edge, rng)
    if rng.random() < 1.2 * habits.placeholders:
        _add_variable_position(sketch, laid_out, rng)
    if rng.random() < 0.6 * habits.placeholders + 0.2 * habits.links:
        _add_repeat(sketch, rng)
    if habits.flattens_a_ring and rng.random() < 0.8:
        layout.add_bridge(sketch, rng)
    for node in sketch.nodes if habits.omits_hydrogens else ():
        node.label = node.label[0] if node.label in ("OH", "NH", "NH2", "SH") else node.label
    return sketch


def _relabel(
    sketch: Sketch,
    atom: Chem.Atom,
    edges: list[Edge],
    habits: Habits,
    rng: random.Random,
    *,
    rings_too: bool,
) -> None:
    index = atom.GetIdx()
    node = sketch.nodes[index]
    orders = [edge.stroke.order for edge in edges]
    ways = [layout.direction(sketch, index, edge.other(index)) for edge in edges]
    is_straight = len(ways) == 2 and abs(ways[0] + ways[1]) < 0.3
    if node.charge or not edges:
        return
    if orders == [1] and rng.random() < habits.placeholders:
        is_cut = edges[0].stroke == Stroke.SINGLE and rng.random() < 0.15
        node.label = SQUIGGLE if is_cut else vocabulary.placeholder(rng)
    elif orders == [1] and rng.random() < habits.groups:
        is_nonsense = rng.random() < habits.nonsense
        node.label = vocabulary.scramble(rng) if is_nonsense else vocabulary.end_group(rng)
    elif orders == [1] and not node.label and rng.random() < 0.1 * habits.groups:
        _add_triple_bond(sketch, index, -ways[0], rng)
    elif orders == [2] and rng.random() < 0.1 * habits.groups:
        node.label = rng.choice(["NOH", "NH", "S", "CH2", "NOMe", "CF2", "NNH2", "CHCH3", "PPh3"])
    elif len(edges) > 1 and rng.random() < 0.12 * habits.placeholders:
        node.label = vocabulary.placeholder(rng).strip("*#") or "X"
    elif len(edges) > 1 and rng.random() < 0.1 * habits.nonsense * habits.groups:
        node.label = vocabulary.rare_atom(rng)
    elif node.label in ("N", "S") and rng.random() < 0.5 * habits.nonsense * habits.groups:
        node.charge = rng.choice([1, 1, -1])
    elif orders == [1, 1] and not atom.IsInRing() and rng.random() < habits.links:
        is_level = ways[0].real * ways[1].real < -0.5
        node.label = vocabulary.link(rng) if is_level else rng.choice(["CH2", "SO2", "CO", "CF2"])
    elif orders == [1, 1] and node.label == "NH" and rng.random() < 0.3 * habits.groups:
        node.label = rng.choice(["NMe", "NCH3", "NBoc", "NAc", "NBn", "NTs", "SO2", "N"])
    elif not node.label:
        share = habits.written_carbons if rings_too or not atom.IsInRing() else 0
        if len(edges) == 1:
            share = max(share, habits.written_methyls)
        # A corner in a straight line of like strokes could not be seen.
        if rng.random() < share or (is_straight and orders[0] == orders[1]):
            node.label = layout.atom_label(atom)


def _add_triple_bond(sketch: Sketch, start: int, way: complex, rng: random.Random) -> None:
    end = sketch.point(start) + way * rng.uniform(0.85, 1.1)
    sketch.nodes.append(Node(end.real, end.imag, rng.choice(["N", "N", "N", "", "CH"])))
    sketch.edges.append(Edge(start, len(sketch.nodes) - 1, Stroke.TRIPLE))


def _restyle(edge: Edge, rng: random.Random) -> None:
    """Valence is not kept: a stroke must be told by its look, even where it is drawn bent."""
    if edge.stroke == Stroke.DOUBLE and rng.random() < 0.3:
        edge.stroke = rng.choice([Stroke.CROSSED, Stroke.TRIPLE])
    elif edge.stroke == Stroke.SINGLE:
        stereo = [Stroke.WEDGE, Stroke.HASH]
        edge.stroke = rng.choice([*stereo * 3, Stroke.WAVY, Stroke.BOLD, *[Stroke.DASHED] * 2])
        if rng.random() < 0.5:
            edge.first, edge.second = edge.second, edge.first


def _add_variable_position(sketch: Sketch, molecule: Chem.Mol, rng: random.Random) -> None:
    rings = [ring for ring in molecule.GetRingInfo().AtomRings() if len(ring) in (5, 6)]
    label = vocabulary.placeholder(rng) if rng.random() < 0.8 else vocabulary.end_group(rng)
    if rng.random() < 0.2:
        label = f"({label}){rng.choice('nmp')}"
    if rings:
        layout.cross_ring(sketch, rng.choice(rings), label, rng)


def _add_repeat(sketch: Sketch, rng: random.Random) -> None:
    edges_by_node = sketch.edges_by_node()
    corners = [
        index
        for index, edges in enumerate(edges_by_node)
        if [edge.stroke for edge in edges] == [Stroke.SINGLE] * 2 and not sketch.nodes[index].label
    ]
    if not corners:
        return
    corner = rng.choice(corners)
    index = rng.choice(["n", "n", "m", "p", str(rng.randint(2, 16))])
    if rng.random() < 0.25:
        sketch.nodes[corner].label = f"(CH2){index}"
        return
    for edge in edges_by_node[corner]:
        edge.repeat = index
