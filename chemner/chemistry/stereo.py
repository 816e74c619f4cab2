"""Stereochemistry from a drawing's wedges and geometry."""

from rdkit import Chem

from chemner.chemistry.sketch import Stroke

_DIRECTIONS = {
    Stroke.WEDGE: Chem.BondDir.BEGINWEDGE,
    Stroke.BOLD: Chem.BondDir.BEGINWEDGE,
    Stroke.HASH: Chem.BondDir.BEGINDASH,
    Stroke.DASHED: Chem.BondDir.BEGINDASH,
}
_MACROCYCLE = 8
_NEARLY_STRAIGHT = 0.2
"""The sine of the angle below which a neighbour is on neither side of a double bond."""


def assign(molecule: Chem.RWMol, strokes: list[tuple[int, int, Stroke]], drawn: set[int]) -> bool:
    """Set what the drawing shows, and tell whether every wedge found its centre.

    Atoms outside `drawn` come from labels, so their coordinates mean nothing.
    """
    wavy = {atom for *ends, stroke in strokes if stroke == Stroke.WAVY for atom in ends}
    is_clear = _assign_centres(molecule, strokes)
    for first, second, stroke in strokes:
        bond = molecule.GetBondBetweenAtoms(first, second)
        is_open = stroke == Stroke.DOUBLE and not {first, second} & wavy
        if is_open and bond.GetBondType() == Chem.BondType.DOUBLE:
            _assign_sides(molecule, bond, drawn)
    Chem.SetDoubleBondNeighborDirections(molecule)
    Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
    return is_clear


def _assign_centres(molecule: Chem.RWMol, strokes: list[tuple[int, int, Stroke]]) -> bool:
    marked = [
        (a, b, s) for a, b, s in strokes if s in _DIRECTIONS and molecule.GetBondBetweenAtoms(a, b)
    ]
    if not marked:
        return True
    centres = {
        element.centeredOn
        for element in Chem.FindPotentialStereo(Chem.Mol(molecule))
        if element.type == Chem.StereoType.Atom_Tetrahedral
    }
    is_clear = True
    rings = [_smallest_ring(molecule, molecule.GetBondBetweenAtoms(a, b)) for a, b, _ in marked]
    for (first, second, stroke), ring in zip(marked, rings, strict=True):
        is_tapered = stroke in (Stroke.WEDGE, Stroke.HASH)
        if stroke in (Stroke.BOLD, Stroke.WEDGE) and 0 < ring < _MACROCYCLE:
            # It may only show which side is in front. Stereochemistry by perspective is not read.
            is_clear &= second not in centres and (is_tapered or first not in centres)
            if stroke == Stroke.BOLD:
                continue
        degrees = [molecule.GetAtomWithIdx(atom).GetDegree() for atom in (first, second)]
        # Some publishers draw a hash with its wide end at the centre.
        may_turn = not is_tapered or stroke == Stroke.HASH or degrees[0] == 1
        if first not in centres and second in centres and may_turn:
            first, second = second, first
            molecule.RemoveBond(first, second)
            molecule.AddBond(first, second, Chem.BondType.SINGLE)
            is_clear &= not is_tapered
        is_clear &= is_tapered or not {first, second} <= centres
        molecule.GetBondBetweenAtoms(first, second).SetBondDir(_DIRECTIONS[stroke])
    Chem.SanitizeMol(molecule)
    Chem.AssignChiralTypesFromBondDirs(molecule)
    for first, second, _ in marked:
        bond = molecule.GetBondBetweenAtoms(first, second)
        if bond.GetBondDir() and bond.GetBeginAtomIdx() in centres:
            is_clear &= bool(bond.GetBeginAtom().GetChiralTag())
        bond.SetBondDir(Chem.BondDir.NONE)
    return is_clear


def _assign_sides(molecule: Chem.RWMol, bond: Chem.Bond, drawn: set[int]) -> None:
    conformer = molecule.GetConformer()

    def place(atom: Chem.Atom) -> complex:
        position = conformer.GetAtomPosition(atom.GetIdx())
        return complex(position.x, position.y)

    ends = bond.GetBeginAtom(), bond.GetEndAtom()
    if (
        1 in (ends[0].GetDegree(), ends[1].GetDegree())
        or 0 < _smallest_ring(molecule, bond) < _MACROCYCLE
    ):
        return
    axis = place(ends[1]) - place(ends[0])
    references = []
    for end, partner in (ends, ends[::-1]):
        sines = [
            ((turn := (place(other) - place(end)) / axis).imag / (abs(turn) or 1), other.GetIdx())
            for other in end.GetNeighbors()
            if other.GetIdx() != partner.GetIdx() and other.GetIdx() in drawn
        ]
        sine, atom = max(sines, key=lambda found: abs(found[0]), default=(0, 0))
        if abs(sine) < _NEARLY_STRAIGHT:
            return
        references.append((sine, atom))
    bond.SetStereoAtoms(references[0][1], references[1][1])
    is_cis = references[0][0] * references[1][0] > 0
    bond.SetStereo(Chem.BondStereo.STEREOCIS if is_cis else Chem.BondStereo.STEREOTRANS)


def _smallest_ring(molecule: Chem.Mol, bond: Chem.Bond) -> int:
    return int(molecule.GetRingInfo().MinBondRingSize(bond.GetIdx()))


def faithful_molblock(molecule: Chem.Mol) -> str:
    """Keep the drawing's coordinates, unless they would change a double bond's geometry."""
    molblock: str = Chem.MolToMolBlock(molecule)
    smiles = Chem.MolToSmiles(molecule)
    if any(mark in smiles for mark in "/\\@"):
        again = Chem.MolFromMolBlock(molblock)
        if again is None or Chem.MolToSmiles(again) != smiles:
            molblock = Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))
    return molblock
