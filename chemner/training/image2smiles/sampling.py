"""Choosing molecules, by equations 1 to 3 of the paper."""

import random
from collections.abc import Sequence

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from chemner.chemistry.quiet import quiet_rdkit
from chemner.errors import InputError

MOST_ATOMS = 60
_COMPLEXITY_GAIN = 1.5
_RARE_ATOM = Chem.MolFromSmarts("[!#1;!#6;!#7;!#8;!#15;!#16;!F;!Cl;!Br;!I]")


def chance(molecule: Chem.Mol) -> float:
    """Small molecules are favoured, as are rare rings, bridges and rare atoms."""
    atoms = molecule.GetNumHeavyAtoms()
    if atoms > MOST_ATOMS:
        return 0.0
    basic = 0.1 + 1.2 * ((MOST_ATOMS - atoms) / MOST_ATOMS) ** 3
    conditions = [
        any(len(ring) not in (5, 6) for ring in molecule.GetRingInfo().AtomRings()),
        rdMolDescriptors.CalcNumBridgeheadAtoms(molecule) > 0,
        molecule.HasSubstructMatch(_RARE_ATOM),
    ]
    return float(min(1.0, basic * _COMPLEXITY_GAIN ** sum(conditions)))


def sample(molecules: Sequence[str], rng: random.Random) -> Chem.Mol:
    """As in the paper, a molecule is in one piece."""
    for _ in range(10_000 if molecules else 0):
        smiles = rng.choice(molecules)
        with quiet_rdkit():
            molecule = None if "." in smiles else Chem.MolFromSmiles(smiles)
        if molecule and molecule.GetNumBonds() and rng.random() < chance(molecule):
            return molecule
    raise InputError(
        "the molecules", f"expected SMILES of one piece and at most {MOST_ATOMS} atoms"
    )
