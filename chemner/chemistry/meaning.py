"""What a node of a sketch stands for, given the bonds that reach it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from rdkit import Chem

from chemner.chemistry.label_units import split_label
from chemner.chemistry.labels import Attachment, expand_label
from chemner.chemistry.sketch import SQUIGGLE, Edge, Stroke

_OPEN_COUNT = re.compile(r"(?<=[)\]])(?:[a-z]\d?|\d+-\d+)(?![a-z])")
_ATOM_NUMBER = re.compile(r"[1-9]\d?'*")
_HALOGENS = ("F", "Cl", "Br", "I")
_COMMON_ELEMENTS = {"C", "H", "N", "O", "S", "P", "B", "Si", *_HALOGENS}
_USUAL_VALENCES = {"H": (1,), "C": (4,), "N": (3,), "O": (2,), "S": (2, 4, 6), "P": (3, 5)} | {
    "B": (3,),
    "Si": (4,),
    "Se": (2, 4, 6),
    **dict.fromkeys(_HALOGENS, (1,)),
}

IMPOSSIBLE = 9.0


@dataclass(frozen=True)
class Meaning:
    kind: Literal["atom", "group", "placeholder", "unknown"]
    text: str
    """The label, written rightwards."""
    oddness: float = 0.0
    """How seldom chemists draw this, in nats. It decides between close readings."""
    smiles: str = ""
    """An atom's symbol, or a group with `[*:k]` for its k-th bond."""
    isotope: int = 0
    charge: int = 0
    hydrogens: int | None = None
    is_assumed: bool = False

    def atom(self) -> Chem.Atom:
        atom = Chem.Atom(self.smiles)
        atom.SetIsotope(self.isotope)
        atom.SetFormalCharge(self.charge)
        if self.hydrogens is not None:
            atom.SetNumExplicitHs(self.hydrogens)
            atom.SetNoImplicit(True)
        return atom

    def fragment(self) -> tuple[Chem.Mol, list[int]]:
        """A group's atoms, and the one that each of its bonds reaches."""
        return _fragment(self.smiles)


@lru_cache(maxsize=1024)
def _fragment(smiles: str) -> tuple[Chem.Mol, list[int]]:
    fragment = Chem.MolFromSmiles(smiles)
    if fragment is None:
        raise ValueError(f"a label stands for {smiles}")
    Chem.Kekulize(fragment, clearAromaticFlags=True)
    marks = sorted(
        (a for a in fragment.GetAtoms() if a.GetAtomMapNum()), key=Chem.Atom.GetAtomMapNum
    )
    return fragment, [mark.GetNeighbors()[0].GetIdx() for mark in marks]


def attachments(node: int, edges: list[Edge]) -> tuple[Attachment, ...]:
    found = [Attachment(edge.stroke.order, edge.positions[edge.second == node]) for edge in edges]
    return tuple(found)


def node_meaning(label: str, charge: int, node: int, edges: list[Edge]) -> Meaning:
    is_aromatic = any(edge.stroke == Stroke.AROMATIC for edge in edges)
    return label_meaning(label, charge, attachments(node, edges), is_aromatic)


@lru_cache(maxsize=8192)
def label_meaning(
    label: str, charge: int, bonds: tuple[Attachment, ...], is_aromatic: bool
) -> Meaning:
    used = sum(bond.order for bond in bonds)
    if _ATOM_NUMBER.fullmatch(label):
        return replace(
            label_meaning("", 0, bonds, is_aromatic), oddness=2.0 + IMPOSSIBLE * (used > 4)
        )
    if not label:
        oddness = IMPOSSIBLE * max(0, used + abs(charge) - 4) + 2.0 * abs(charge)
        return Meaning("atom", "", oddness, "C", charge=charge)
    if label == SQUIGGLE:
        return Meaning("placeholder", "*", IMPOSSIBLE * (len(bonds) > 1))
    if label == "B" and used < 3 and not charge:
        return Meaning("placeholder", label, 1.5)
    if atom := _lone_atom(label, charge, bonds, is_aromatic):
        return atom
    units = next(split_label(label), ())
    if len(units) == 1 and units[0].kind == "placeholder" and units[0].count == 1:
        is_usual = label[0] == "R" or label in ("X", "Y", "Z", "Ar")
        return Meaning("placeholder", label, (0.3 if is_usual else 1.5) + 3.0 * (used > 3))
    if expansion := expand_label(label, bonds):
        oddness = 0.3 + 1.5 * expansion.is_assumed + 1.0 * ("[*]" in expansion.smiles)
        return Meaning(
            "group", expansion.forward, oddness, expansion.smiles, is_assumed=expansion.is_assumed
        )
    if (numbered := _ATOM_NUMBER.match(label)) and (
        atom := _lone_atom(label[numbered.end() :], charge, bonds, is_aromatic)
    ):
        return replace(atom, oddness=atom.oddness + 2.0)
    counted = _OPEN_COUNT.sub("", label)
    if counted != label and expand_label(counted, bonds):
        return Meaning("placeholder", label, 1.0)
    return Meaning("unknown", label, IMPOSSIBLE - 3)


def _lone_atom(
    label: str, charge: int, bonds: tuple[Attachment, ...], is_aromatic: bool
) -> Meaning | None:
    """One atom and its hydrogens. Drawings often leave hydrogens and charges out."""
    degree, used = len(bonds), sum(bond.order for bond in bonds)
    if signs := re.search(r"(?<![H\d])\d[+-]$|[+-]+$|^[+-]", label):
        size = signs[0].strip("+-")
        charge = int(size or len(signs[0])) * (1 if "+" in signs[0] else -1)
        label = label[: signs.start()] + label[signs.end() :]
    units = next(split_label(label), ())
    heavy = [unit for unit in units if unit.smiles != "H"] or list(units)
    if len(heavy) != 1 or len(units) > 2 or heavy[0].kind != "atom" or heavy[0].count > 1:
        return None
    symbol = heavy[0].smiles.lstrip("0123456789")
    isotope = int(heavy[0].smiles.removesuffix(symbol) or 0)
    written = sum(unit.count for unit in units if unit is not heavy[0])
    oddness = (
        (0.0 if symbol in _COMMON_ELEMENTS else 2.5) + 1.5 * bool(isotope) + 1.0 * bool(charge)
    )
    if not charge and used + written == 4 and symbol in ("N", "B"):
        charge, oddness = (1 if symbol == "N" else -1), 2.0
    if symbol not in _USUAL_VALENCES:
        return Meaning("atom", label, oddness, symbol, isotope, charge, written)
    shift = -abs(charge) if symbol in ("C", "Si", "H") else -charge if symbol == "B" else charge
    spare = [v + shift - used for v in _USUAL_VALENCES[symbol] if v + shift >= used]
    hydrogens: int | None = written
    if is_aromatic:
        hydrogens = written or None
    elif not spare:
        oddness += 4.0 if symbol in ("I", "N", "P") else IMPOSSIBLE
    elif written not in spare:
        # Hydrogens may be stacked above an atom in a chain, but at its end they are written.
        oddness += 4.0 if written else 0.2 if degree > 1 else 1.5 * used
        hydrogens = None
    return Meaning("atom", label, oddness, symbol, isotope, charge, hydrogens)
