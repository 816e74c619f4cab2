"""Putting functional groups, R-groups and variable positions into a molecule's sketch."""

import random

from rdkit import Chem

from chemner.chemistry.functional_groups import (
    LABEL,
    Occurrence,
    condensed,
    occurrences,
    without_overlaps,
)
from chemner.chemistry.sketch import Sketch
from chemner.chemistry.tables import FUNCTIONAL_GROUPS
from chemner.training.drawing import layout

R_GROUPS = {
    # The paper's Table 1 lists R1 twice, at 0.15 and at 0.05.
    "R": 0.2,
    "R1": 0.2,
    "R2": 0.1,
    "R3": 0.1,
    "R4": 0.05,
    "R5": 0.05,
    "R6": 0.05,
    "R7": 0.025,
    "R8": 0.025,
    "R9": 0.025,
    "R10": 0.025,
    "R'": 0.1,
    "R''": 0.05,
}
SPELLINGS = [spelling for group in FUNCTIONAL_GROUPS.values() for spelling in group]
VARIABLE_GROUPS = ("R", "R1", "R2", "R'", "R''")
VARIABLE_SHARE = 0.2
_MOST_VARIABLE = 2
_COORDGEN_SHARE = 0.2


def choose_labels(molecule: Chem.Mol, rng: random.Random) -> dict[Occurrence, str]:
    """One group is left of any that overlap. Half get their label, and half the methyls an R."""
    found = list(occurrences(molecule))
    rng.shuffle(found)
    labels = {}
    for occurrence in without_overlaps(found):
        if occurrence.group == "Me" and rng.random() < 0.5:
            labels[occurrence] = rng.choices(list(R_GROUPS), list(R_GROUPS.values()))[0]
        elif rng.random() < 0.5:
            labels[occurrence] = rng.choice(FUNCTIONAL_GROUPS[occurrence.group])
    return labels


def labelled_sketch(
    molecule: Chem.Mol,
    labels: dict[Occurrence, str],
    rng: random.Random,
    *,
    circles: bool = False,
    variable_share: float = VARIABLE_SHARE,
) -> Sketch:
    edited = Chem.RWMol(condensed(molecule, labels))
    variable = _free_groups(edited, variable_share, rng)
    laid_out = layout.lay_out(edited, rng, coordgen_share=_COORDGEN_SHARE)
    sketch = layout.to_sketch(laid_out, circles=circles)
    for ring in laid_out.GetRingInfo().AtomRings() if variable else ():
        hosts = [atom for atom in map(laid_out.GetAtomWithIdx, ring) if atom.HasProp("variable")]
        if hosts:
            layout.cross_ring(sketch, ring, hosts[0].GetProp("variable"), rng)
    for atom in laid_out.GetAtoms():
        ways = [layout.direction(sketch, atom.GetIdx(), n.GetIdx()) for n in atom.GetNeighbors()]
        is_cumulated = sum(b.GetBondType() == Chem.BondType.DOUBLE for b in atom.GetBonds()) == 2
        # A corner in a straight line of like strokes could not be seen.
        if len(ways) == 2 and abs(sum(ways)) < 0.3 and is_cumulated:
            sketch.nodes[atom.GetIdx()].label = layout.atom_label(atom)
    return sketch


def _free_groups(molecule: Chem.RWMol, share: float, rng: random.Random) -> bool:
    """Take some R-groups off rings with at most two substituents, and note them on their hosts."""
    freed: list[int] = []
    rings = molecule.GetRingInfo()
    for ring in rings.AtomRings():
        atoms = [molecule.GetAtomWithIdx(index) for index in ring]
        pairs = [(a, n) for a in atoms for n in a.GetNeighbors() if n.GetIdx() not in ring]
        movable = [
            (host, group)
            for host, group in pairs
            if group.HasProp(LABEL) and group.GetProp(LABEL) in VARIABLE_GROUPS
            if host.GetIsAromatic() and host.GetAtomicNum() == 6
        ]
        has_room = len(pairs) <= 2 and len(freed) < _MOST_VARIABLE
        if movable and has_room and rng.random() < share:
            host, group = rng.choice(movable)
            host.SetProp("variable", group.GetProp(LABEL))
            freed.append(group.GetIdx())
    for index in sorted(freed, reverse=True):
        molecule.RemoveAtom(index)
    Chem.SanitizeMol(molecule)
    return bool(freed)
