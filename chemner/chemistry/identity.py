"""What identifies a molecule."""

from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from chemner.chemistry.quiet import quiet_rdkit


class Identity(NamedTuple):
    smiles: str | None = None
    inchikey: str | None = None
    formula: str | None = None

    @classmethod
    def from_molecule(cls, molecule: Chem.Mol) -> "Identity":
        smiles = Chem.MolToSmiles(molecule)
        if "*" in smiles:
            return cls(smiles)
        with quiet_rdkit():
            inchikey = Chem.MolToInchiKey(molecule)
        return cls(smiles, inchikey or None, rdMolDescriptors.CalcMolFormula(molecule))

    @classmethod
    def from_smiles(cls, smiles: str) -> "Identity":
        with quiet_rdkit():
            molecule = Chem.MolFromSmiles(smiles) if smiles else None
        return cls() if molecule is None else cls.from_molecule(molecule)


def is_small_part(part: str | None, whole: str | None) -> bool:
    """Whether one SMILES lies within another that has more than twice its atoms."""
    if not (part and whole) or part == whole:
        return False
    small, large = Chem.MolFromSmiles(part), Chem.MolFromSmiles(whole)
    is_small = small and large and 2 * small.GetNumAtoms() < large.GetNumAtoms()
    return bool(is_small and large.HasSubstructMatch(small))
