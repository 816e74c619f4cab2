"""From a molecule to a sketch with bonds of length 1, laid out as chemists do."""

import cmath
import math
import random
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdCoordGen, rdDepictor

from chemner.chemistry.functional_groups import LABEL
from chemner.chemistry.sketch import Edge, Node, Sketch, Stroke

_STROKES = {2.0: Stroke.DOUBLE, 3.0: Stroke.TRIPLE}
_WEDGES = {Chem.BondDir.BEGINWEDGE: Stroke.WEDGE, Chem.BondDir.BEGINDASH: Stroke.HASH}


def lay_out(molecule: Chem.Mol, rng: random.Random, *, coordgen_share: float = 0.08) -> Chem.Mol:
    """Give a copy in Kekulé form, with coordinates and wedges."""
    molecule = Chem.Mol(molecule)
    fused_centres = [
        atom.GetIdx()
        for atom in molecule.GetAtoms()
        if atom.GetChiralTag()
        and (rng.random() < 0.1 or all(b.IsInRing() for b in atom.GetBonds()))
    ]
    if fused_centres:
        molecule = Chem.AddHs(molecule, onlyOnAtoms=fused_centres)
    Chem.Kekulize(molecule)
    if rng.random() < coordgen_share and molecule.GetNumAtoms() < 40:
        rdCoordGen.AddCoords(molecule)
    if not _is_laid_out(molecule):
        rdDepictor.Compute2DCoords(molecule, useRingTemplates=True)
    Chem.WedgeMolBonds(molecule, molecule.GetConformer())
    return molecule


def _is_laid_out(molecule: Chem.Mol) -> bool:
    """CoordGen now and then puts atoms on one spot, or nowhere."""
    if not molecule.GetNumConformers():
        return False
    points = molecule.GetConformer().GetPositions()
    return bool(np.isfinite(points).all()) and len(np.unique(points, axis=0)) == len(points)


def to_sketch(molecule: Chem.Mol, *, circles: bool = False) -> Sketch:
    """Label each atom but neutral carbon, hydrogens rightwards."""
    points = molecule.GetConformer().GetPositions()[:, :2] * (1, -1)
    edges = []
    for bond in molecule.GetBonds():
        stroke = _STROKES.get(float(bond.GetBondType()), Stroke.SINGLE)
        if circles and bond.GetIsAromatic():
            stroke = Stroke.AROMATIC
        stroke = _WEDGES.get(bond.GetBondDir(), stroke)
        edges.append(Edge(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), stroke))
    if edges:
        points /= np.median([math.dist(points[e.first], points[e.second]) for e in edges])
    nodes = []
    for atom, (x, y) in zip(molecule.GetAtoms(), points.tolist(), strict=True):
        is_plain = atom.GetAtomicNum() == 6 and not atom.GetIsotope() and atom.GetDegree()
        nodes.append(Node(x, y, "" if is_plain else atom_label(atom), atom.GetFormalCharge()))
    return Sketch(nodes, edges)


def atom_label(atom: Chem.Atom) -> str:
    if atom.HasProp(LABEL):
        return str(atom.GetProp(LABEL))
    hydrogens = atom.GetTotalNumHs()
    written = "" if not hydrogens else "H" if hydrogens == 1 else f"H{hydrogens}"
    return f"{atom.GetIsotope() or ''}{atom.GetSymbol()}{written}"


def point(node: Node) -> complex:
    return complex(node.x, node.y)


def direction(sketch: Sketch, start: int, end: int) -> complex:
    step = point(sketch.nodes[end]) - point(sketch.nodes[start])
    return step / (abs(step) or 1)


def move(
    sketch: Sketch, nodes: set[int], *, turn: complex = 1, about: complex = 0, shift: complex = 0
) -> None:
    for index in nodes:
        node = sketch.nodes[index]
        moved = (point(node) - about) * turn + about + shift
        node.x, node.y = moved.real, moved.imag


def orient(sketch: Sketch, rng: random.Random, *, aligned_share: float = 0.85) -> None:
    """Most drawings have their bonds at multiples of 30 degrees."""
    turn = cmath.rect(1, rng.uniform(0, math.tau))
    if sketch.edges and rng.random() < aligned_share:
        edge = rng.choice(sketch.edges)
        turn = cmath.rect(1, rng.randrange(12) * math.pi / 6)
        turn /= direction(sketch, edge.first, edge.second) or 1
    move(sketch, set(range(len(sketch.nodes))), turn=turn)


def branch_of(sketch: Sketch, edge: Edge) -> tuple[int, set[int]] | None:
    """The node that an edge outside any ring leaves, and the smaller side that it leads to."""
    side = sketch.reachable(edge.second, without=(edge,))
    if edge.first in side:
        return None
    if 2 * len(side) <= len(sketch.nodes):
        return edge.first, side
    return edge.second, sketch.reachable(edge.first, without=(edge,))


def loosen(sketch: Sketch, rng: random.Random, *, count: int, squarely: bool) -> None:
    """Stretch and swing some bonds, as in drawings made by hand or on a typewriter's grid."""
    for edge in rng.sample(sketch.edges, min(count, len(sketch.edges))):
        if (branch := branch_of(sketch, edge)) is None:
            continue
        pivot, side = branch
        old = direction(sketch, pivot, edge.other(pivot))
        angle = cmath.phase(old) + rng.uniform(-0.5, 0.5) * rng.choice([1, 1, 3])
        new = cmath.rect(1, round(angle / (math.pi / 2)) * math.pi / 2 if squarely else angle)
        stretch = rng.choice([0, rng.uniform(-0.3, 0.5), rng.uniform(-0.3, 1.5)])
        before = [(node.x, node.y) for node in sketch.nodes]
        about = point(sketch.nodes[pivot])
        move(sketch, side, turn=new / (old or 1), about=about, shift=new * stretch)
        if is_crowded(sketch, rng.choice([0.62, 0.42])):
            for node, (x, y) in zip(sketch.nodes, before, strict=True):
                node.x, node.y = x, y


def flatten_a_ring(sketch: Sketch, rng: random.Random) -> None:
    """Bend a saturated ring out of shape, as chairs, Haworth rings and cages are drawn."""
    if not (ring := _saturated_ring(sketch, rng)):
        return
    centre = sum(map(sketch.point, ring)) / len(ring)
    sides = tuple(edge for edge in sketch.edges if edge.first in ring and edge.second in ring)
    squash, pucker = rng.uniform(0.4, 0.8), rng.choice([0, rng.uniform(0.1, 0.3)])
    before = sketch.copy()
    for place, node in enumerate(ring):
        old = sketch.point(node) - centre
        new = complex(old.real * (1.6 - 0.6 * squash), old.imag * squash + pucker * (-1) ** place)
        branch = sketch.reachable(node, without=sides)
        move(sketch, branch if len(branch & set(ring)) == 1 else {node}, shift=new - old)
    if is_crowded(sketch, 0.42):
        sketch.nodes = before.nodes


def crowd(sketch: Sketch, rng: random.Random) -> None:
    """Swing a branch until it nearly touches another part, as in a tightly packed drawing."""
    for edge in rng.sample(sketch.edges, min(4, len(sketch.edges))):
        if (branch := branch_of(sketch, edge)) is None:
            continue
        pivot, side = branch
        turn, about = cmath.rect(1, rng.choice([-0.17, 0.17])), sketch.point(pivot)
        gap = rng.uniform(0.45, 0.7)
        for _ in range(6):
            if is_crowded(sketch, gap):
                return
            move(sketch, side, turn=turn, about=about)
        move(sketch, side, turn=turn**-6, about=about)


def draw_together(sketch: Sketch, rng: random.Random) -> None:
    """Slide a separate part, a counter-ion or a neighbour, until it nearly touches the rest."""
    part = sketch.reachable(len(sketch.nodes) - 1)
    points = np.array([point(node) for node in sketch.nodes])
    own, rest = points[list(part)], np.delete(points, list(part))
    if len(rest):
        step, gap = rest.mean() - own.mean(), rng.uniform(0.7, 1.5)
        shifts = step * np.linspace(0, 1, 40)
        is_clear = np.abs(own[:, None, None] + shifts - rest[:, None]).min((0, 1)) > gap
        move(sketch, part, shift=complex(shifts[max(0, int(is_clear.argmin()) - 1)]))


def add_bridge(sketch: Sketch, rng: random.Random) -> None:
    """Span a saturated ring with a bridge that rises out of it, and so crosses its far side."""
    ring = _saturated_ring(sketch, rng)
    if len(ring) < 5:
        return
    start = rng.randrange(len(ring))
    feet = ring[start], ring[(start + rng.choice([2, 3, 3])) % len(ring)]
    one, other = map(sketch.point, feet)
    rise = cmath.rect(rng.uniform(0.8, 1.5), rng.gauss(-math.pi / 2, 0.4))
    places = rng.choice(
        [
            [(one + other) / 2],
            [one + (other - one) * t for t in (rng.uniform(0, 0.3), rng.uniform(0.7, 1))],
        ]
    )
    path = [feet[0], *range(len(sketch.nodes), len(sketch.nodes) + len(places)), feet[1]]
    bridged = sketch.copy()
    bridged.nodes += [Node((place + rise).real, (place + rise).imag) for place in places]
    bridged.edges += [Edge(a, b) for a, b in pairwise(path)]
    if not is_crowded(bridged, 0.42):
        sketch.nodes, sketch.edges = bridged.nodes, bridged.edges


def cross_ring(sketch: Sketch, ring: Sequence[int], label: str, rng: random.Random) -> bool:
    """Draw a bond from inside a ring out across one of its sides, if it has a bare one."""
    degrees = [len(edges) for edges in sketch.edges_by_node()]
    sides = [
        (a, b)
        for a, b in pairwise([*ring, ring[0]])
        if degrees[a] == degrees[b] == 2 and not sketch.nodes[a].label + sketch.nodes[b].label
    ]
    if not sides:
        return False
    a, b = map(sketch.point, rng.choice(sides))
    centre = sum(map(sketch.point, ring)) / len(ring)
    crossing = a + (b - a) * rng.uniform(0.4, 0.6)
    outward = (crossing - centre) / abs(crossing - centre)
    inner = centre + (crossing - centre) * rng.uniform(0, 0.5)
    outer = crossing + outward * rng.uniform(0.6, 1.1)
    sketch.nodes += Node(inner.real, inner.imag), Node(outer.real, outer.imag, label)
    sketch.edges.append(Edge(len(sketch.nodes) - 2, len(sketch.nodes) - 1))
    return True


def _saturated_ring(sketch: Sketch, rng: random.Random) -> list[int]:
    single = [edge for edge in sketch.edges if edge.stroke == Stroke.SINGLE]
    rings = map(Sketch(sketch.nodes, single).ring_through, rng.sample(single, min(8, len(single))))
    return next(filter(None, rings), [])


def has_hidden_corner(sketch: Sketch) -> bool:
    """Whether a node lies on another's bond, where no one could tell it from a junction."""
    points = np.array([point(node) for node in sketch.nodes])
    ends = np.array([(edge.first, edge.second) for edge in sketch.edges])
    starts, steps = points[ends[:, :1]], points[ends[:, 1:]] - points[ends[:, :1]]
    along = (points - starts) / steps
    return bool(((abs(along.real - 0.5) < 0.45) & (abs(along.imag * steps) < 0.16)).any())


def is_crowded(sketch: Sketch, gap: float) -> bool:
    points = np.array([point(node) for node in sketch.nodes])
    return bool((np.abs(points[:, None] - points) < gap).sum() > len(points))
