"""Finding common functional groups in a molecule, and putting a label in their place."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from rdkit import Chem

from chemner.chemistry.labels import Attachment, expand_label
from chemner.chemistry.tables import FUNCTIONAL_GROUPS

LABEL = "atomLabel"
"""The property in which a pseudo-atom keeps its text."""


class Occurrence(NamedTuple):
    group: str
    atoms: tuple[int, ...]
    """The first is bonded to the rest of the molecule."""


def occurrences(molecule: Chem.Mol) -> Iterator[Occurrence]:
    """Nested ones too, such as the Me of OMe. A label would hide a stereocentre or an isotope."""
    marked = {a.GetIdx() for a in molecule.GetAtoms() if a.GetChiralTag() or a.GetIsotope()}
    for group, template in _templates().items():
        for _, *atoms in molecule.GetSubstructMatches(template):
            if marked.isdisjoint(atoms):
                yield Occurrence(group, tuple(atoms))


def without_overlaps(found: Iterable[Occurrence]) -> list[Occurrence]:
    """Of those that share an atom, keep the first."""
    taken: set[int] = set()
    kept = []
    for occurrence in found:
        if taken.isdisjoint(occurrence.atoms):
            taken.update(occurrence.atoms)
            kept.append(occurrence)
    return kept


def condensed(molecule: Chem.Mol, labels: dict[Occurrence, str]) -> Chem.Mol:
    """Each pseudo-atom takes its group's bond, so the stereochemistry beside it stays."""
    edited = Chem.RWMol(molecule)
    edited.BeginBatchEdit()
    for (_, (head, *others)), label in labels.items():
        edited.ReplaceAtom(head, pseudo_atom(label))
        for index in others:
            edited.RemoveAtom(index)
    edited.CommitBatchEdit()
    Chem.SanitizeMol(edited)
    return edited.GetMol()


def pseudo_atom(label: str) -> Chem.Atom:
    atom = Chem.Atom(0)
    atom.SetProp(LABEL, label)
    return atom


@cache
def _templates() -> dict[str, Chem.Mol]:
    return {group: _template(group) for group in FUNCTIONAL_GROUPS}


def _template(group: str) -> Chem.Mol:
    """The SMARTS of a group and the atom that holds it, made from what its label means."""
    expansion = expand_label(group, (Attachment(1),))
    assert expansion, group
    molecule = Chem.MolFromSmiles(expansion.smiles)
    symbols = [
        f"[#{a.GetAtomicNum()}D{a.GetDegree()}H{a.GetTotalNumHs()}{a.GetFormalCharge():+}]"
        if a.GetAtomicNum()
        else "*"
        for a in molecule.GetAtoms()
    ]
    smarts = Chem.MolFragmentToSmiles(
        molecule,
        list(range(len(symbols))),
        atomSymbols=symbols,
        rootedAtAtom=symbols.index("*"),
        allBondsExplicit=True,
    )
    return Chem.MolFromSmarts(smarts)
