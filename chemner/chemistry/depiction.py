"""Redrawing a molecule."""

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from chemner.chemistry.quiet import quiet_rdkit


def to_molecule(smiles: str | None, molblock: str | None = None) -> Chem.Mol | None:
    with quiet_rdkit():
        drawn = Chem.MolFromMolBlock(molblock) if molblock else None
        return drawn or (Chem.MolFromSmiles(smiles) if smiles else None)


def molecule_svg(
    smiles: str | None, molblock: str | None = None, *, size: tuple[int, int] = (320, 220)
) -> str | None:
    """With a molblock, the atoms stand where they stood in the drawing."""
    molecule = to_molecule(smiles, molblock)
    if molecule is None:
        return None
    drawer = rdMolDraw2D.MolDraw2DSVG(*size, -1, -1, True)
    drawer.drawOptions().fixedBondLength = 24
    with quiet_rdkit():
        rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule)
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())
