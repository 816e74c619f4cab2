"""From a sketch to a molecule, with its stereochemistry."""

import cmath
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Geometry import Point2D

from chemner.chemistry import stereo
from chemner.chemistry.identity import Identity
from chemner.chemistry.markush import fold_repeats, fold_squiggles, variable_positions
from chemner.chemistry.meaning import Meaning, node_meaning
from chemner.chemistry.quiet import quiet_rdkit
from chemner.chemistry.sketch import Edge, Sketch, Stroke

_BOND_LENGTH = 1.5
_BOND_TYPES = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}
_LABEL_ISOTOPES = 500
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


@lru_cache(maxsize=1024)
def _fragment(smiles: str) -> Chem.Mol:
    fragment = Chem.MolFromSmiles(smiles)
    if fragment is None:
        raise ValueError(f"a label stands for {smiles}")
    Chem.Kekulize(fragment, clearAromaticFlags=True)
    return fragment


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
        self._labels = sorted({m.text for m in meanings} | {f"v{m.text}" for m in meanings})
        scale = _BOND_LENGTH / sketch.bond_length()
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
        for edge in sketch.edges:
            for inner in {edge.first, edge.second} & variable.keys():
                side = variable[inner]
                ring_atoms = atoms[side.first, side.second], atoms[side.second, side.first]
                self._attach_variable(atoms[edge.other(inner), inner], ring_atoms)
        for smiles in counter_ions:
            self._add_fragment(smiles, max(p.real for p in points) + 2 * _BOND_LENGTH, 1)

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
        molecule = Chem.RWMol(self.finish())
        # The paper's notation puts a group of variable position into the ring's own path.
        for atom in list(molecule.GetAtoms()):
            if atom.HasProp("variable"):
                self._move_into_ring(molecule, atom)
        # Starting there would open the ring on the group, rather than on one of its atoms.
        inserted = [atom for atom in molecule.GetAtoms() if atom.HasProp("variable")]
        avoided = {a.GetIdx() for atom in inserted for a in (atom, *atom.GetNeighbors())}
        ranks = list(Chem.CanonicalRankAtoms(molecule))
        root = (
            min(set(range(len(ranks))) - avoided, key=ranks.__getitem__, default=-1)
            if avoided
            else -1
        )
        smiles = Chem.MolToSmiles(molecule, rootedAtAtom=root)
        return re.sub(
            r"\[(\d+)\*\]", lambda m: f"[{self._labels[int(m[1]) - _LABEL_ISOTOPES]}]", smiles
        ).replace(":", "")

    def molblock(self, molecule: Chem.Mol) -> str:
        molecule = Chem.Mol(molecule)
        drawn = (atom for atom in molecule.GetAtoms() if atom.HasProp("drawn"))
        places = {atom.GetIdx(): self._places[atom.GetIntProp("drawn")] for atom in drawn}
        fixed = {index: Point2D(place.real, place.imag) for index, place in places.items()}
        if len(fixed) < molecule.GetNumAtoms():
            rdDepictor.Compute2DCoords(molecule, canonOrient=False, coordMap=fixed)
        return stereo.faithful_molblock(molecule)

    def _add_node(self, meaning: Meaning, place: complex, neighbours: list[complex]) -> list[int]:
        if meaning.kind == "group" and self._expands:
            away = place - sum(neighbours) / len(neighbours) if len(neighbours) != 2 else 0
            way = away / abs(away) if abs(away) > 1e-3 else cmath.rect(1, 1.0)
            heads = self._add_fragment(meaning.smiles, place, way * cmath.rect(1, 0.5))
            for head, neighbour in zip(heads, neighbours, strict=True):
                is_alone = len(set(heads)) == 1
                self._fix(head, place if is_alone else place + (neighbour - place) * 0.3)
            return heads
        atom = Chem.Atom(meaning.smiles if meaning.kind == "atom" else 0)
        if meaning.kind == "atom":
            atom.SetIsotope(meaning.isotope)
            atom.SetFormalCharge(meaning.charge)
            if meaning.hydrogens is not None:
                atom.SetNumExplicitHs(meaning.hydrogens)
                atom.SetNoImplicit(True)
        elif not self._expands:
            atom.SetIsotope(_LABEL_ISOTOPES + self._labels.index(meaning.text))
        index = self._molecule.AddAtom(atom)
        self._fix(index, place)
        return [index] * len(neighbours)

    def _fix(self, index: int, place: complex) -> None:
        self._places[index] = place
        self._drawn.add(index)
        self._molecule.GetAtomWithIdx(index).SetIntProp("drawn", index)

    def _add_fragment(self, smiles: str, place: complex, way: complex) -> list[int]:
        """Add a group's atoms, and give the one that each of its attachments reaches."""
        fragment = _fragment(smiles)
        added: dict[int, int] = {}
        heads: dict[int, int] = {}
        for atom in fragment.GetAtoms():
            if atom.GetAtomMapNum():
                heads[atom.GetAtomMapNum()] = atom.GetNeighbors()[0].GetIdx()
            else:
                added[atom.GetIdx()] = index = self._molecule.AddAtom(atom)
                self._places[index] = place + way * _BOND_LENGTH * len(added)
        for bond in fragment.GetBonds():
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            if ends[0] in added and ends[1] in added:
                self._molecule.AddBond(added[ends[0]], added[ends[1]], bond.GetBondType())
        return [added[heads[number]] for number in sorted(heads)]

    def _add_bond(self, first: int, second: int, stroke: Stroke) -> None:
        kind = Chem.BondType.AROMATIC if stroke == Stroke.AROMATIC else _BOND_TYPES[stroke.order]
        self._molecule.AddBond(first, second, kind)
        self._strokes.append((first, second, stroke))

    def _attach_variable(self, group: int, side: tuple[int, int]) -> None:
        """A SMILES has no variable position, so the group goes to the nearest free one."""
        self._molecule.UpdatePropertyCache(strict=False)
        nearest = [self._molecule.GetAtomWithIdx(index) for index in sorted(side)]
        nearest += [n for atom in nearest for n in atom.GetNeighbors() if n.GetDegree() > 1]
        host = next((atom for atom in nearest if atom.GetNumImplicitHs()), nearest[0])
        if self._expands or self._molecule.GetAtomWithIdx(group).GetAtomicNum():
            self._molecule.AddBond(host.GetIdx(), group, Chem.BondType.SINGLE)
        else:
            self._molecule.GetAtomWithIdx(group).SetProp("variable", f"{side[0]} {side[1]}")

    def _move_into_ring(self, molecule: Chem.RWMol, group: Chem.Atom) -> None:
        now = {a.GetIntProp("drawn"): a.GetIdx() for a in molecule.GetAtoms() if a.HasProp("drawn")}
        first, second = (now[int(index)] for index in group.GetProp("variable").split())
        bond = molecule.GetBondBetweenAtoms(first, second)
        if bond is None:
            raise ValueError("two bonds of variable position cross one side of a ring")
        kind, is_aromatic = bond.GetBondType(), bond.GetIsAromatic()
        molecule.RemoveBond(first, second)
        molecule.AddBond(first, group.GetIdx(), kind)
        molecule.AddBond(group.GetIdx(), second, kind if is_aromatic else Chem.BondType.SINGLE)
        molecule.UpdatePropertyCache(strict=False)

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
