"""From a sketch to a molecule, with its stereochemistry."""

import cmath
from dataclasses import dataclass, replace

from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Geometry import Point2D

from chemner.chemistry import stereo
from chemner.chemistry.fg_smiles import HEAD, NUMBER, free_position, write_with_positions
from chemner.chemistry.functional_groups import pseudo_atom
from chemner.chemistry.identity import Identity
from chemner.chemistry.markush import fold_repeats, fold_squiggles, variable_positions
from chemner.chemistry.meaning import Meaning, attachments, node_meaning
from chemner.chemistry.quiet import quiet_rdkit
from chemner.chemistry.sketch import Edge, Sketch, Stroke

BOND_ANGSTROMS = 1.5
_BOND_TYPES = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}
_ALKALI_BOND = Chem.MolFromSmarts("[Li,Na,K,Cs;D1]-[O,N,S]")
_OXIDE_WITHOUT_SIGN = Chem.MolFromSmarts("[N+;!$(N[O-])]-[O;D1;+0]")


@dataclass(frozen=True)
class Reading:
    identity: Identity = Identity()  # noqa: RUF009
    fg_smiles: str | None = None
    molblock: str | None = None
    is_markush: bool = False
    problem: str | None = None
    is_doubtful: bool = False
    """The drawing leaves something open, such as the centre that a wedge belongs to."""


def read_sketch(sketch: Sketch, counter_ions: tuple[str, ...] = ()) -> Reading:
    """`counter_ions` are the SMILES of what is written beside the drawing."""
    sketch, has_open_repeat = fold_repeats(fold_squiggles(sketch))
    variable = variable_positions(sketch)
    meanings = [
        node_meaning(node.label, node.charge, index, edges)
        for index, (node, edges) in enumerate(
            zip(sketch.nodes, sketch.edges_by_node(), strict=True)
        )
    ]
    problems = [f"cannot expand the label {m.text!r}" for m in meanings if m.kind == "unknown"]
    problems += ["a repeat in brackets was not expanded"] * has_open_repeat
    dashed = sum(e.stroke == Stroke.DASHED and bool(sketch.ring_through(e)) for e in sketch.edges)
    problems += ["a dashed ring stands for several, and was read as one"] * (dashed > 2)
    with quiet_rdkit():
        try:
            full = _Builder(sketch, meanings, variable, counter_ions, expands=True)
            molecule = full.finish()
            identity = Identity.from_molecule(molecule)
            fg_smiles = identity.smiles
            if variable or any(meaning.kind != "atom" for meaning in meanings):
                drawn = _Builder(sketch, meanings, variable, counter_ions, expands=False)
                fg_smiles = drawn.fg_smiles()
            molblock = full.molblock(molecule)
        except (ValueError, RuntimeError) as error:
            return Reading(problem=f"not a valid molecule: {str(error).splitlines()[0]}")
    is_markush = (
        bool(variable)
        or has_open_repeat
        or dashed > 2
        or any(m.kind == "placeholder" or "[*]" in m.smiles for m in meanings)
    )
    return Reading(
        Identity(identity.smiles) if is_markush else identity,
        fg_smiles,
        molblock,
        is_markush,
        "; ".join(dict.fromkeys(problems)) or None,
        full.is_doubtful or any(meaning.is_assumed for meaning in meanings),
    )


def molblock_at(molecule: Chem.Mol, places: dict[int, complex]) -> str:
    """Put these atoms at these places, and lay the others out around them."""
    molecule = Chem.Mol(molecule)
    if len(places) < molecule.GetNumAtoms() or not molecule.GetNumConformers():
        fixed = {index: Point2D(place.real, place.imag) for index, place in places.items()}
        rdDepictor.Compute2DCoords(molecule, canonOrient=False, coordMap=fixed)
    return stereo.faithful_molblock(molecule)


class _Builder:
    """Makes the whole molecule or, without `expands`, the one with a pseudo-atom for each label."""

    def __init__(
        self,
        sketch: Sketch,
        meanings: list[Meaning],
        variable: dict[int, Edge],
        counter_ions: tuple[str, ...],
        *,
        expands: bool,
    ) -> None:
        self.is_doubtful = False
        self._molecule = Chem.RWMol()
        self._places: dict[int, complex] = {}
        self._drawn: set[int] = set()
        self._strokes: list[tuple[int, int, Stroke]] = []
        self._expands = expands
        self._labels: dict[str, int] = {}
        self._sides: dict[int, tuple[int, int]] = {}
        scale = BOND_ANGSTROMS / sketch.bond_length()
        points = [complex(node.x, -node.y) * scale for node in sketch.nodes]
        # For each node, the atom that each of its bonds reaches.
        atoms: dict[tuple[int, int], int] = {}
        for index, edges in enumerate(sketch.edges_by_node()):
            others = [edge.other(index) for edge in edges]
            if index in variable:
                continue
            meaning = meanings[index]
            if not expands and len(others) == 1 and others[0] in variable:
                meaning = replace(meaning, kind="placeholder", text=f"v{meaning.text}")
            made = self._add_node(meaning, points[index], [points[other] for other in others])
            atoms.update(zip(((index, other) for other in others), made, strict=True))
        for edge in sketch.edges:
            if edge.first not in variable and edge.second not in variable:
                ends = atoms[edge.first, edge.second], atoms[edge.second, edge.first]
                self._add_bond(*ends, edge.stroke)
        for index, edges in enumerate(sketch.edges_by_node()) if not expands else ():
            reached = [bond.position for bond in attachments(index, edges)]
            if len(edges) == len(set(reached)) == 2:
                other = edges[reached.index(min(reached))].other(index)
                label = self._molecule.GetAtomWithIdx(atoms[index, other])
                label.SetIntProp(HEAD, atoms.get((other, index), -1))
        for edge in sketch.edges:
            for inner in {edge.first, edge.second} & variable.keys():
                side = variable[inner]
                ring_atoms = atoms[side.first, side.second], atoms[side.second, side.first]
                self._attach_variable(atoms[edge.other(inner), inner], ring_atoms)
        for smiles in counter_ions:
            beside = max(p.real for p in points) + 2 * BOND_ANGSTROMS
            self._add_fragment(Meaning("group", "", smiles=smiles), beside, 1)

    def finish(self) -> Chem.Mol:
        molecule = self._molecule
        conformer = Chem.Conformer(molecule.GetNumAtoms())
        conformer.Set3D(False)
        for index, place in self._places.items():
            conformer.SetAtomPosition(index, (place.real, place.imag, 0.0))
        molecule.AddConformer(conformer)
        self._settle_charges()
        Chem.SanitizeMol(molecule)
        self.is_doubtful = not stereo.assign(molecule, self._strokes, self._drawn)
        return Chem.RemoveHs(molecule)

    def fg_smiles(self) -> str:
        molecule = self.finish()
        now = {a.GetIntProp(NUMBER): a.GetIdx() for a in molecule.GetAtoms() if a.HasProp(NUMBER)}
        sides = {now[group]: (now[a], now[b]) for group, (a, b) in self._sides.items()}
        return write_with_positions(molecule, sides)

    def molblock(self, molecule: Chem.Mol) -> str:
        drawn = (atom for atom in molecule.GetAtoms() if atom.HasProp(NUMBER))
        places = {atom.GetIdx(): self._places[atom.GetIntProp(NUMBER)] for atom in drawn}
        return molblock_at(molecule, places)

    def _add_node(self, meaning: Meaning, place: complex, neighbours: list[complex]) -> list[int]:
        if meaning.kind == "group" and self._expands:
            away = place - sum(neighbours) / len(neighbours) if len(neighbours) != 2 else 0
            way = away / abs(away) if abs(away) > 1e-3 else cmath.rect(1, 1.0)
            heads = self._add_fragment(meaning, place, way * cmath.rect(1, 0.5))
            for head, neighbour in zip(heads, neighbours, strict=True):
                is_alone = len(set(heads)) == 1
                self._fix(head, place if is_alone else place + (neighbour - place) * 0.3)
            return heads
        if meaning.kind == "atom":
            atom = meaning.atom()
        elif self._expands:
            atom = Chem.Atom(0)
        else:
            atom = pseudo_atom(meaning.text)
            # Stereochemistry is found only where RDKit can tell the labels apart.
            atom.SetIsotope(1 + self._labels.setdefault(meaning.text, len(self._labels)))
        index = self._molecule.AddAtom(atom)
        self._fix(index, place)
        return [index] * len(neighbours)

    def _fix(self, index: int, place: complex) -> None:
        self._places[index] = place
        self._drawn.add(index)
        self._molecule.GetAtomWithIdx(index).SetIntProp(NUMBER, index)

    def _add_fragment(self, meaning: Meaning, place: complex, way: complex) -> list[int]:
        """Add a group's atoms, and give the one that each of its attachments reaches."""
        fragment, heads = meaning.fragment()
        added: dict[int, int] = {}
        for atom in fragment.GetAtoms():
            if not atom.GetAtomMapNum():
                added[atom.GetIdx()] = index = self._molecule.AddAtom(atom)
                self._places[index] = place + way * BOND_ANGSTROMS * len(added)
        for bond in fragment.GetBonds():
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            if ends[0] in added and ends[1] in added:
                self._molecule.AddBond(added[ends[0]], added[ends[1]], bond.GetBondType())
        return [added[head] for head in heads]

    def _add_bond(self, first: int, second: int, stroke: Stroke) -> None:
        kind = Chem.BondType.AROMATIC if stroke == Stroke.AROMATIC else _BOND_TYPES[stroke.order]
        self._molecule.AddBond(first, second, kind)
        self._strokes.append((first, second, stroke))

    def _attach_variable(self, group: int, side: tuple[int, int]) -> None:
        if self._expands:
            host = free_position(self._molecule, side)
            self._molecule.AddBond(host, group, Chem.BondType.SINGLE)
        else:
            self._sides[group] = side

    def _settle_charges(self) -> None:
        molecule = self._molecule
        molecule.UpdatePropertyCache(strict=False)
        for metal, partner in molecule.GetSubstructMatches(_ALKALI_BOND):
            molecule.RemoveBond(metal, partner)
            molecule.GetAtomWithIdx(metal).SetFormalCharge(1)
            molecule.GetAtomWithIdx(partner).SetFormalCharge(-1)
        for oxygen in dict(molecule.GetSubstructMatches(_OXIDE_WITHOUT_SIGN)).values():
            if not molecule.GetAtomWithIdx(oxygen).GetNumExplicitHs():
                molecule.GetAtomWithIdx(oxygen).SetFormalCharge(-1)
