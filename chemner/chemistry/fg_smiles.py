"""FG-SMILES: SMILES in which a functional group or an R-group is one pseudo-atom."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rdkit import Chem

from chemner.chemistry.elements import ELEMENTS
from chemner.chemistry.functional_groups import (
    LABEL,
    condensed,
    occurrences,
    pseudo_atom,
    without_overlaps,
)
from chemner.chemistry.label_units import MIRRORINGS, UNLIKELY_ELEMENTS, join, mirror, split_label
from chemner.chemistry.labels import Attachment
from chemner.chemistry.meaning import Meaning, label_meaning
from chemner.chemistry.quiet import quiet_rdkit
from chemner.chemistry.tables import FUNCTIONAL_GROUPS
from chemner.errors import InputError

MAX_LENGTH = 2000
_BRACKETED = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")
_SYMBOLS = "|".join([*ELEMENTS, *"b c n o p s se te as".split()])
_PLAIN_ATOM = re.compile(rf"\d*(?:{_SYMBOLS}|\*)(?:@@?)?(?:H\d?)?(?:[+-]\d?|\++|-+)?(?::\d+)?")
_VARIABLE = re.compile(r"v(?!inyl)(.+)")
_PRIMES = str.maketrans({"’": "'", "′": "'", "″": "''", "“": "''", "”": "''", '"': "''"})
_LABEL_ISOTOPES = 500

NUMBER = "number"
"""The property that names an atom as it was written or drawn, since its index may change."""
HEAD = "head"
"""On a pseudo-atom between two atoms: the number of the one at its label's first character."""


class Expanded(NamedTuple):
    molecule: Chem.Mol
    is_markush: bool
    unknown_labels: list[str]


def to_fg_smiles(smiles: str, *, groups: Iterable[str] | None = None) -> str:
    """Write each functional group as its label, the largest first. `groups` limits which."""
    wanted = set(FUNCTIONAL_GROUPS if groups is None else groups)
    if unknown := wanted - FUNCTIONAL_GROUPS.keys():
        raise ValueError(f"expected groups among chemner.FUNCTIONAL_GROUPS, got {sorted(unknown)}")
    with quiet_rdkit():
        molecule = Chem.MolFromSmiles(_checked(smiles))
        if molecule is None:
            raise InputError(repr(smiles), "not a valid SMILES")
        ranks = list(Chem.CanonicalRankAtoms(molecule))
        found = sorted(
            (found for found in occurrences(molecule) if found.group in wanted),
            key=lambda found: (-len(found.atoms), found.group, ranks[found.atoms[0]]),
        )
        return write(condensed(molecule, {kept: kept.group for kept in without_overlaps(found)}))


def from_fg_smiles(fg_smiles: str) -> str:
    """Give canonical SMILES, with groups expanded and R-groups as `*`."""
    molecule, _, unknown_labels = expand(parse(fg_smiles), repr(fg_smiles))
    if unknown_labels:
        raise InputError(repr(fg_smiles), f"cannot expand the label {unknown_labels[0]!r}")
    return str(Chem.MolToSmiles(molecule))


def parse(fg_smiles: str) -> Chem.Mol:
    """Give the molecule as written: its atoms in order, and a pseudo-atom for each label."""
    labels: list[str] = []

    def numbered(match: re.Match[str]) -> str:
        # Ac, Ts and Ar are far more often labels than elements.
        if _PLAIN_ATOM.fullmatch(match[1]) and match[1] not in UNLIKELY_ELEMENTS:
            return match[0]
        labels.append(match[1])
        return f"[{_LABEL_ISOTOPES + len(labels) - 1}*]"

    smiles = _BRACKETED.sub(numbered, _checked(fg_smiles).translate(_PRIMES))
    with quiet_rdkit():
        parsed = Chem.MolFromSmiles(smiles, sanitize=False) if smiles.isascii() else None
    if parsed is None:
        raise InputError(repr(fg_smiles), "not valid FG-SMILES")
    molecule = Chem.RWMol(parsed)
    for atom in parsed.GetAtoms():
        number = atom.GetIsotope() - _LABEL_ISOTOPES
        if not atom.GetAtomicNum() and 0 <= number < len(labels):
            molecule.ReplaceAtom(atom.GetIdx(), pseudo_atom(labels[number]))
    for atom in molecule.GetAtoms():
        atom.SetIntProp(NUMBER, atom.GetIdx())
        if atom.HasProp(LABEL) and atom.GetDegree() == 2:
            atom.SetIntProp(HEAD, min(other.GetIdx() for other in atom.GetNeighbors()))
    return molecule


def write(molecule: Chem.Mol) -> str:
    """Give the canonical FG-SMILES of a molecule whose pseudo-atoms have labels."""
    molecule = Chem.RWMol(molecule)
    labelled = [atom for atom in molecule.GetAtoms() if atom.HasProp(LABEL)]
    labels = sorted({atom.GetProp(LABEL) for atom in labelled})
    # Starting near a group of variable position would open its ring on it.
    inserted = [atom for atom in labelled if _VARIABLE.match(atom.GetProp(LABEL))]
    avoided = {a.GetIdx() for atom in inserted for a in (atom, *atom.GetNeighbors())}
    for atom in labelled:
        atom.SetIsotope(_LABEL_ISOTOPES + labels.index(atom.GetProp(LABEL)))
    molecule.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(molecule)
    Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
    ranks = list(Chem.CanonicalRankAtoms(molecule)) if inserted else []
    root = min(set(range(len(ranks))) - avoided, key=ranks.__getitem__, default=-1)
    smiles = Chem.MolToSmiles(molecule, rootedAtAtom=root).replace(":", "" if inserted else ":")
    order = list(molecule.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"])
    texts = (
        _as_written(atom, order) for atom in sorted(labelled, key=lambda a: order.index(a.GetIdx()))
    )
    marks = {f"[{_LABEL_ISOTOPES + number}*]" for number in range(len(labels))}
    return re.sub(r"\[\d+\*\]", lambda m: f"[{next(texts)}]" if m[0] in marks else m[0], smiles)


def _as_written(atom: Chem.Atom, order: list[int]) -> str:
    """Turn a label such as CONH round where the SMILES reaches it from its far end."""
    label = str(atom.GetProp(LABEL))
    if not atom.HasProp(HEAD) or atom.GetDegree() != 2:
        return label
    first, second = sorted(
        atom.GetBonds(), key=lambda b: order.index(b.GetOtherAtomIdx(atom.GetIdx()))
    )
    if first.GetOtherAtom(atom).GetIntProp(NUMBER) == atom.GetIntProp(HEAD):
        return label
    orders = [int(bond.GetBondTypeAsDouble()) for bond in (first, second)]
    meaning = _meaning(label, orders[::-1])
    if meaning.kind != "group":
        return label
    wanted = Chem.CanonSmiles(re.sub(r":([12])\]", lambda m: f":{3 - int(m[1])}]", meaning.smiles))
    units = next(split_label(label))
    for text in (label, *(join(mirror(units, kept)) for kept in reversed(MIRRORINGS))):
        turned = _meaning(text, orders)
        if turned.kind == "group" and Chem.CanonSmiles(turned.smiles) == wanted:
            return text
    return label


def canonical(fg_smiles: str) -> str:
    """One spelling for all the ways to write one drawing."""
    molecule = Chem.RWMol(parse(fg_smiles))
    sides = _open_rings(molecule, repr(fg_smiles))
    return write_with_positions(_sanitised(molecule, repr(fg_smiles)), sides)


def write_with_positions(molecule: Chem.Mol, sides: dict[int, tuple[int, int]]) -> str:
    """`sides` gives, for each unbonded pseudo-atom, the side of a ring that its bond crosses.

    The paper's notation puts such a group into the ring's own path.
    """
    molecule = Chem.RWMol(molecule)
    for group, (first, second) in sides.items():
        bond = molecule.GetBondBetweenAtoms(first, second)
        if bond is None:
            raise ValueError("two bonds of variable position cross one side of a ring")
        kind, is_aromatic = bond.GetBondType(), bond.GetIsAromatic()
        _reroute(molecule, first, second, group)
        _reroute(molecule, second, first, group)
        molecule.GetBondBetweenAtoms(first, group).SetBondType(kind)
        molecule.GetBondBetweenAtoms(second, group).SetBondType(
            kind if is_aromatic else Chem.BondType.SINGLE
        )
    molecule.UpdatePropertyCache(strict=False)
    with quiet_rdkit():
        return write(Chem.RemoveHs(molecule, sanitize=False))


def expand(written: Chem.Mol, source: str) -> Expanded:
    """Put atoms in place of the labels. The written atoms keep their properties."""
    molecule = Chem.RWMol(written)
    sides = _open_rings(molecule, source)
    molecule = _sanitised(molecule, source)
    for group, side in sides.items():
        molecule.AddBond(free_position(molecule, side), group, Chem.BondType.SINGLE)
    unknown_labels = []
    for index in [atom.GetIdx() for atom in molecule.GetAtoms() if atom.HasProp(LABEL)]:
        atom = molecule.GetAtomWithIdx(index)
        label = atom.GetProp(LABEL)[index in sides :]
        atom.ClearProp(LABEL)
        bonds = sorted(atom.GetBonds(), key=lambda bond: bond.GetOtherAtomIdx(index))
        meaning = _meaning(label, [int(bond.GetBondTypeAsDouble()) for bond in bonds])
        if meaning.kind == "unknown":
            unknown_labels.append(label)
        elif meaning.kind != "placeholder":
            _replace(molecule, index, [bond.GetOtherAtomIdx(index) for bond in bonds], meaning)
    with quiet_rdkit():
        Chem.AssignStereochemistry(_sanitised(molecule, source), cleanIt=True, force=True)
        full = Chem.RemoveHs(molecule)
    stars = sum(not atom.GetAtomicNum() for atom in full.GetAtoms())
    return Expanded(full, bool(sides) or stars > len(unknown_labels), unknown_labels)


def free_position(molecule: Chem.Mol, side: tuple[int, int]) -> int:
    """A SMILES has no variable position, so the group goes to the nearest free one."""
    molecule.UpdatePropertyCache(strict=False)
    nearest = [molecule.GetAtomWithIdx(index) for index in sorted(side)]
    nearest += [n for atom in nearest for n in atom.GetNeighbors() if n.GetDegree() > 1]
    return int(next((atom for atom in nearest if atom.GetNumImplicitHs()), nearest[0]).GetIdx())


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"<{type(text).__name__}>", "expected a string")
    if len(text) > MAX_LENGTH:
        raise InputError(f"{text[:20]!r}…", f"longer than the limit of {MAX_LENGTH:,} characters")
    # RDKit would take what follows a space for a name.
    if len(text.split()) != 1 or not text.strip().isprintable():
        raise InputError(repr(text), "expected one word of SMILES")
    return text.strip()


def _meaning(label: str, orders: list[int]) -> Meaning:
    """A label between atoms reads from the one written before it to those written after it."""
    ends = [0] + [len(label) - 1] * (len(orders) - 1)
    through = label_meaning(label, 0, tuple(map(Attachment, orders, ends)), False)
    at_head = label_meaning(label, 0, tuple(map(Attachment, orders)), False)
    return at_head if at_head.oddness < through.oddness else through


def _open_rings(molecule: Chem.RWMol, source: str) -> dict[int, tuple[int, int]]:
    """Take each group of variable position out of its ring's path, and give the side it was on."""
    sides = {}
    for atom in molecule.GetAtoms():
        if not (atom.HasProp(LABEL) and _VARIABLE.match(atom.GetProp(LABEL))):
            continue
        ends = atom.GetNeighbors()
        if len(ends) != 2 or any(end.HasProp(LABEL) for end in ends):
            raise InputError(source, f"[{atom.GetProp(LABEL)}] must stand between two ring atoms")
        first, second = (end.GetIdx() for end in ends)
        if molecule.GetBondBetweenAtoms(first, second):
            raise InputError(source, f"[{atom.GetProp(LABEL)}] stands in a ring of two atoms")
        kind = max(bond.GetBondType() for bond in atom.GetBonds())
        _reroute(molecule, first, atom.GetIdx(), second)
        _reroute(molecule, second, atom.GetIdx(), first)
        is_aromatic = all(end.GetIsAromatic() for end in ends)
        bond = molecule.GetBondBetweenAtoms(first, second)
        bond.SetBondType(Chem.BondType.AROMATIC if is_aromatic else kind)
        bond.SetIsAromatic(is_aromatic)
        Chem.FastFindRings(molecule)
        if not molecule.GetRingInfo().NumBondRings(bond.GetIdx()):
            raise InputError(source, f"[{atom.GetProp(LABEL)}] must stand between two ring atoms")
        sides[atom.GetIdx()] = first, second
    return sides


def _reroute(molecule: Chem.RWMol, centre: int, old: int, new: int) -> None:
    """Move an atom's bond from one neighbour to another, keeping the atom's handedness."""
    atom = molecule.GetAtomWithIdx(centre)
    before = [bond.GetOtherAtomIdx(centre) for bond in atom.GetBonds()]
    bond = molecule.GetBondBetweenAtoms(centre, old)
    ends = (centre, new) if bond is None or bond.GetBeginAtomIdx() == centre else (new, centre)
    if not molecule.GetBondBetweenAtoms(centre, new):
        molecule.AddBond(*ends, bond.GetBondType() if bond else Chem.BondType.SINGLE)
        if bond:
            molecule.GetBondBetweenAtoms(centre, new).SetBondDir(bond.GetBondDir())
    if bond:
        molecule.RemoveBond(centre, old)
    before = [new if other == old else other for other in before if other != new]
    order = [bond.GetOtherAtomIdx(centre) for bond in atom.GetBonds()]
    places = [order.index(other) for other in before]
    if sum(a > b for at, a in enumerate(places) for b in places[at:]) % 2:
        atom.InvertChirality()


def _replace(molecule: Chem.RWMol, index: int, neighbours: list[int], meaning: Meaning) -> None:
    if meaning.kind == "atom":
        molecule.ReplaceAtom(index, meaning.atom(), preserveProps=True)
        return
    fragment, heads = meaning.fragment()
    added = {heads[0]: index}
    molecule.ReplaceAtom(index, fragment.GetAtomWithIdx(heads[0]), preserveProps=True)
    for atom in fragment.GetAtoms():
        if not atom.GetAtomMapNum() and atom.GetIdx() not in added:
            added[atom.GetIdx()] = molecule.AddAtom(atom)
    for head, neighbour in zip(heads, neighbours, strict=True):
        if added[head] != index:
            _reroute(molecule, neighbour, index, added[head])
    for bond in fragment.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        if ends[0] in added and ends[1] in added:
            molecule.AddBond(added[ends[0]], added[ends[1]], bond.GetBondType())


def _sanitised(molecule: Chem.RWMol, source: str) -> Chem.RWMol:
    with quiet_rdkit():
        try:
            Chem.SanitizeMol(molecule)
            return molecule
        except (ValueError, RuntimeError) as error:
            cause = f"not a valid molecule: {str(error).splitlines()[0]}"
            raise InputError(source, cause) from error
