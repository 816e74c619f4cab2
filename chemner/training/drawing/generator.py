"""An endless, seeded supply of drawings."""

import random
from pathlib import Path

import cv2
import numpy as np
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from chemner.chemistry.quiet import quiet_rdkit
from chemner.chemistry.sketch import Sketch
from chemner.chemistry.tables import COUNTER_IONS
from chemner.files import decode
from chemner.image.symbols import Mark
from chemner.training.compressed import read_unpacked
from chemner.training.drawing import clutter, layout
from chemner.training.drawing.decorate import Habits, decorated_sketch
from chemner.training.drawing.pen import BOND
from chemner.training.drawing.render import Picture, Renderer, Spot, Style
from chemner.training.drawing.wear import wear

_LONGEST_SMILES = 90
_LEGIBLE_CAPITAL = 10
_HELD_OUT = 50
"""One molecule in this many is kept from training."""


def read_smiles(path: Path) -> list[str]:
    """The first word of each line."""
    lines = decode(read_unpacked(path), str(path)).splitlines()
    return [line.split()[0] for line in lines if line.strip()]


def read_molecules(
    folder: Path, name: str, *, held_out: bool = False, longest: int | None = _LONGEST_SMILES
) -> list[str]:
    lines = read_smiles(folder / "molecules" / f"{name}.smi.xz")
    return [
        smiles
        for index, smiles in enumerate(lines)
        if len(smiles) <= (longest or len(smiles)) and (index % _HELD_OUT == 0) == held_out
    ]


def draw(
    smiles: str, habits: Habits, rng: random.Random, *, is_legible: bool = False
) -> tuple[Picture, Sketch] | None:
    """Give a worn, cluttered picture and its sketch, or None where atoms run into each other.

    With `is_legible`, also give None where letters come out too small to read, or where a stray
    word could be taken for a counter-ion.
    """
    with quiet_rdkit():
        molecule = Chem.MolFromSmiles(smiles)
        if molecule is None or molecule.GetNumBonds() == 0:
            return None
        sketch = decorated_sketch(molecule, habits, rng)
    style = Style.draw(rng)
    picture = Renderer(sketch, style, rng).render()
    if picture is None:
        return None
    clutter.contaminate(picture, style, rng)
    picture = wear(picture, rng, line_width=style.thinnest_line, line_gap=style.narrowest_gap)
    if rng.random() < 0.05:
        clutter.highlight(picture, rng)
    if is_legible:
        words = {(s.text or "").lstrip("·23") for s in picture.spots if s.mark == Mark.WORD}
        is_small = style.face.capital_height * picture.bond_length / BOND < _LEGIBLE_CAPITAL
        if is_small or words & COUNTER_IONS.keys():
            return None
    return picture, sketch


def draw_with_rdkit(smiles: str, rng: random.Random) -> Picture | None:
    """RDKit does not tell where its labels end, so these pictures teach only atoms and bonds."""
    with quiet_rdkit():
        molecule = Chem.MolFromSmiles(smiles)
        if molecule is None or molecule.GetNumBonds() == 0 or "." in smiles:
            return None
        molecule = layout.lay_out(molecule, rng)
    sketch = layout.to_sketch(molecule)
    if layout.is_crowded(sketch, 0.5):
        return None
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = drawer.drawOptions()
    options.prepareMolsBeforeDrawing = False
    options.scalingFactor = rng.uniform(14, 28)
    options.bondLineWidth = rng.choice([1, 2, 2])
    options.baseFontSize = rng.uniform(0.5, 0.9)
    options.rotate = rng.choice([0, rng.uniform(0, 360)])
    drawer.DrawMolecule(molecule)
    drawer.FinishDrawing()
    colours = cv2.imdecode(np.frombuffer(drawer.GetDrawingText(), np.uint8), cv2.IMREAD_COLOR)
    ink = 255 - np.minimum.reduce(cv2.split(np.asarray(colours)))
    spots = []
    for index, node in enumerate(sketch.nodes):
        at = drawer.GetDrawCoords(index)
        mark = Mark.LABEL if node.label or node.charge else Mark.CORNER
        spots.append(Spot(complex(at.x, at.y), mark, max(-1, min(1, node.charge))))
    length = np.median([abs(spots[e.first].at - spots[e.second].at) for e in sketch.edges])
    return Picture(ink, spots, sketch.edges, float(length))


class Generator:
    def __init__(self, sources: list[tuple[list[str], float]], rng: random.Random) -> None:
        """`sources` are lists of SMILES, each with its share."""
        self._lists = [molecules for molecules, _ in sources]
        self._shares = [share for _, share in sources]
        self._rng = rng

    def picture(self) -> Picture:
        rng = self._rng
        kind = rng.random()
        if kind < 0.05:
            return wear(clutter.picture_without_drawing(rng), rng, line_width=2, line_gap=8)
        while True:
            smiles = rng.choice(rng.choices(self._lists, self._shares)[0])
            if kind > 0.93:
                smiles += "." + rng.choice(rng.choices(self._lists, self._shares)[0])
            if kind < 0.08 and (picture := draw_with_rdkit(smiles, rng)):
                return picture
            if kind >= 0.08 and (drawn := draw(smiles, Habits.draw(rng), rng)):
                return drawn[0]
