"""From a molecule to a picture, with every augmentation of the paper."""

import random
from dataclasses import dataclass, replace

import numpy as np
from rdkit import Chem

from chemner.chemistry.quiet import quiet_rdkit
from chemner.chemistry.sketch import Sketch
from chemner.image.geometry import Ink
from chemner.image.symbols import SQUARE
from chemner.training.drawing import clutter, layout, wear
from chemner.training.drawing.lettering import Face
from chemner.training.drawing.pen import BOND
from chemner.training.drawing.render import Picture, Renderer, Style
from chemner.training.image2smiles.substitution import (
    SPELLINGS,
    VARIABLE_SHARE,
    choose_labels,
    labelled_sketch,
)

_ATTEMPTS = 8
SMALLEST_CAPITAL = 7
"""In pixels. As in RDKit, letters stop shrinking with the molecule."""


@dataclass(frozen=True)
class Departures:
    """What training may add to the paper's recipe. Each is a share of the drawings."""

    other_groups: float = 0.0
    """Groups are swapped for any in the dictionary, so that the rare ones are learned."""
    variable_positions: float = VARIABLE_SHARE
    """Of the rings that could have one."""
    print_habits: float = 0.0
    """Bonds at multiples of 30 degrees, methyls written out, some loose bonds and circles."""


def draw(
    molecule: Chem.Mol,
    rng: random.Random,
    departures: Departures = Departures(),
) -> tuple[Picture, Sketch] | None:
    """Give a square picture whose first spots are the sketch's nodes.

    Give None where every attempt makes labels run into other atoms.
    """
    for _ in range(_ATTEMPTS):
        with quiet_rdkit():
            sketch = _sketch(molecule, departures, rng)
        style = _style(sketch, rng)
        picture = Renderer(sketch, style, rng).render() if sketch.edges else None
        ends = [(edge.first, edge.second) for edge in sketch.edges]
        if picture and ends == [(edge.first, edge.second) for edge in picture.edges]:
            return _augmented(picture, style, rng), sketch
    return None


def _sketch(molecule: Chem.Mol, departures: Departures, rng: random.Random) -> Sketch:
    is_printed = rng.random() < departures.print_habits
    labels = choose_labels(molecule, rng) if not is_printed or rng.random() < 0.5 else {}
    if rng.random() < departures.other_groups:
        labels = {occurrence: rng.choice(SPELLINGS) for occurrence in labels}
    circles = is_printed and rng.random() < 0.12
    sketch = labelled_sketch(
        molecule, labels, rng, circles=circles, variable_share=departures.variable_positions
    )
    layout.orient(sketch, rng, aligned_share=float(is_printed))
    if is_printed:
        layout.loosen(sketch, rng, count=rng.choice([0, 0, 3]), squarely=False)
        if rng.random() < 0.6:
            _write_out_methyls(sketch)
    return sketch


def _style(sketch: Sketch, rng: random.Random) -> Style:
    extent = max(np.ptp([(node.x, node.y) for node in sketch.nodes], axis=0)) + 3
    least = min(SMALLEST_CAPITAL * max(2, extent * BOND / SQUARE), 0.45 * BOND)
    style = Style.draw(rng)
    return (
        style if style.face.capital_height >= least else replace(style, face=Face.draw(least, rng))
    )


def _write_out_methyls(sketch: Sketch) -> None:
    for index, (node, edges) in enumerate(zip(sketch.nodes, sketch.edges_by_node(), strict=True)):
        is_end = len(edges) == 1 and not node.label and not node.charge
        # The inner end of a bond of variable position is no atom.
        if is_end and len(sketch.reachable(index)) > 2:
            node.label = ("CH3", "CH2", "CH")[edges[0].stroke.order - 1]


def _augmented(picture: Picture, style: Style, rng: random.Random) -> Picture:
    structure = picture.ink.copy()
    clutter.contaminate(picture, style, rng)
    if rng.random() < 0.3:
        clutter.add_neighbour(picture, structure, rng)
    height, width = picture.ink.shape
    left, top, right, bottom = (round(BOND * rng.uniform(-0.3, 1.2)) for _ in range(4))
    picture = wear.cut(picture, left, top, width - right, height - bottom)

    height, width = picture.ink.shape
    stretch = rng.uniform(0.85, 1.18) if rng.random() < 0.3 else 1.0
    scale = min(rng.uniform(0.5, 0.9), (SQUARE - 1) / max(height, width * stretch))
    picture = wear.rescale(picture, scale * stretch, scale)
    if rng.random() < 0.4:
        picture = wear.distort(picture, rng)
    height, width = picture.ink.shape
    left, top = -rng.randint(0, SQUARE - width), -rng.randint(0, SQUARE - height)
    picture = wear.cut(picture, left, top, left + SQUARE, top + SQUARE)
    return replace(picture, ink=spoiled(picture, style, scale, rng))


def spoiled(picture: Picture, style: Style, scale: float, rng: random.Random) -> Ink:
    """The pixel augmentations, for a picture that was reduced by `scale`."""
    is_scan = picture.bond_length > 24 and scale * style.narrowest_gap > 1.7 and rng.random() < 0.5
    ink = wear.spoil(
        picture.ink,
        rng,
        scale,
        line_width=style.thinnest_line,
        line_gap=style.narrowest_gap,
        is_scan=is_scan,
    )
    return wear.sharpen(ink, rng) if rng.random() < 0.15 else ink
