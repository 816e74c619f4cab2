"""From a label and the bonds that reach it to atoms, by filling each atom's valence in turn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rdkit import Chem

from chemner.chemistry.label_units import MIRRORINGS, Unit, join, mirror, size, split_label
from chemner.chemistry.tables import GROUPS

_VALENCES = {
    **dict.fromkeys(["H", "F", "Cl", "Br", "I", "Li", "Na", "K", "Cs"], (1,)),
    **dict.fromkeys(["O", "Mg", "Zn", "Hg", "Ca"], (2,)),
    **dict.fromkeys(["N", "B", "Al"], (3,)),
    **dict.fromkeys(["C", "Si", "Ge", "Sn", "Pb"], (4,)),
    **dict.fromkeys(["P", "As", "Sb"], (3, 5)),
    **dict.fromkeys(["S", "Se", "Te"], (2, 4, 6)),
}
_BONDS = {1: "", 2: "=", 3: "#"}
_OXO = re.compile(r"O\d?|\(=?[OS]\)\d?")
_PEROXIDE = Chem.MolFromSmarts("[#8]~[#8]")
_MAX_CUTS = 6
_MAX_UNITS = 160
_MAX_STEPS = 3000
_MAX_PLACINGS = 30


class Attachment(NamedTuple):
    order: int
    position: int = 0
    """The character of the label that the bond points at."""


@dataclass(frozen=True)
class Expansion:
    smiles: str
    """Attachment number k, counted from 1, is the dummy atom `[*:k]`."""
    forward: str
    """The label as it is written to the right of its bond: `OMe` for `MeO`."""
    is_assumed: bool = False
    """The label leaves the isomer open, or is written towards the wrong side."""


@lru_cache(maxsize=8192)
def expand_label(text: str, attachments: tuple[Attachment, ...]) -> Expansion | None:
    """Give the atoms that the label stands for, or None where no reading fits its bonds."""
    if not attachments:
        return None
    cuts = list(islice(split_label(text), _MAX_CUTS))
    may_be_peroxide = re.search(r"^OO[^C]|[^C]OO$", text) is not None
    for is_last_resort in (False, True):
        for units in cuts:
            for reading in _readings(units, attachments, len(text), is_last_resort):
                smiles = reading.solve()
                if smiles and (may_be_peroxide or not _is_peroxide(smiles)):
                    is_leftwards = len(attachments) == 1 and attachments[0].position > 0
                    is_leftwards |= len(attachments) > 1 and not _is_chain(units[0])
                    forward = _forward(units, attachments, smiles) if is_leftwards else text
                    is_assumed = is_last_resort or any(unit.is_assumed for unit in _flat(units))
                    return Expansion(smiles, forward, is_assumed)
    return None


def expand_molecule(text: str) -> str | None:
    """Give the SMILES of a whole molecule in condensed form, such as `EtOAc` or `CH2Cl2`."""
    for units in islice(split_label(text), _MAX_CUTS):
        smiles = _Reading(units).solve()
        if smiles and not re.search(r"\*|\[(?:Li|Na|K|Cs)\]", smiles) and not _is_peroxide(smiles):
            return smiles
    return None


_Ends = tuple[tuple[int, int], ...]
"""Attachments as (number, bond order)."""


@dataclass
class _Reading:
    """One way to read a label: units in order, and where among them the bonds arrive."""

    units: tuple[Unit, ...]
    head: _Ends = ()
    tail: _Ends = ()
    inside: tuple[tuple[int, _Ends], ...] = ()
    steps: int = 0

    def solve(self) -> str | None:
        bonds = len(self.head) + len(self.tail) + sum(len(ends) for _, ends in self.inside)
        placings = _with_charges_placed(self.units) if size(self.units) <= _MAX_UNITS else ()
        for units in islice(placings, _MAX_PLACINGS):
            smiles = next(self._open(_spread(units)), None)
            # A bond that points into a group, or at an atom with a count, has no one atom to reach.
            if smiles is not None and smiles.count("[*:") == bonds:
                return smiles
        return None

    def _open(self, units: tuple[Unit, ...]) -> Iterator[str]:
        # What stands before the first atom, as in HO or (CH3)2N, hangs on that atom.
        first = next((i for i, unit in enumerate(units) if _is_backbone(unit)), 0)
        for ordered in dict.fromkeys(
            [units, (*units[first : first + 1], *units[:first], *units[first + 1 :])]
        ):
            yield from self._begin(ordered, self.head, sum(o for _, o in self.head), self.tail)

    def _begin(self, units: tuple[Unit, ...], ends: _Ends, used: int, tail: _Ends) -> Iterator[str]:
        """Continue the chain with its next unit, `used` of whose valence is taken."""
        self.steps += 1
        if not units or self.steps > _MAX_STEPS:
            return
        unit, rest = units[0], units[1:]
        if unit.kind == "bracket" and not _OXO.fullmatch(unit.text):
            yield from self._begin(_spread(unit.inner) + rest, ends, used, tail)
        elif unit.kind == "group" and used == 1 and not rest and not tail:
            yield "".join(f"[*:{number}]" for number, _ in ends) + unit.smiles
        elif unit.kind == "link" and used == 1:
            for following in self._fill(rest, 1, tail):
                yield "".join(f"[*:{n}]" for n, _ in ends) + unit.smiles.format(following)
        elif unit.kind in ("atom", "placeholder"):
            own = dict(self.inside).get(unit.start, ())
            taken = used + sum(order for _, order in own)
            valences = _valences(unit)
            # Sulfur and phosphorus take their higher valences only to hold oxygen.
            is_ylide = unit.smiles == "P" and used == 2
            if (
                unit.kind == "atom"
                and not is_ylide
                and not any(_OXO.fullmatch(other.text) for other in rest)
            ):
                valences = valences[:1]
            if unit.kind == "placeholder" and used > 1 and not ends:
                return
            for valence in reversed(valences):
                is_raised = valence > valences[0]
                for following in self._fill(rest, valence - taken, tail, is_raised=is_raised):
                    yield _atom(unit) + _dummies(ends + own) + following

    def _fill(
        self, units: tuple[Unit, ...], free: int, tail: _Ends, *, is_raised: bool = False
    ) -> Iterator[str]:
        """Spend an atom's `free` valence on the units that follow it."""
        if not units:
            if free == sum(order for _, order in tail):
                yield _dummies(tail)
            return
        unit, rest = units[0], units[1:]
        if free <= 0 or (is_raised and unit.smiles == "H"):
            return
        if unit.kind == "bond":
            if unit.count == free:
                yield from (_BONDS[free] + s for s in self._begin(rest, (), free, tail))
            return
        for order, branch in self._branches(unit):
            if order <= free:
                for following in self._fill(rest, free - order, tail, is_raised=is_raised):
                    yield f"({_BONDS[order]}{branch}){following}"
        if free <= (1 if is_raised else 3):
            yield from (_BONDS[free] + s for s in self._begin(units, (), free, tail))

    def _branches(self, unit: Unit) -> Iterator[tuple[int, str]]:
        inner = _spread(unit.inner) if unit.kind == "bracket" else (unit,)
        if inner[0].kind == "bond":
            orders, inner = [inner[0].count], inner[1:]
        else:
            orders = [1, 2] if inner[0].smiles in ("O", "S", "N") else [1]
        for order in orders:
            if (branch := next(self._begin(inner, (), order, ()), None)) is not None:
                yield order, branch
                return
        # Before its atom, a bracket may be written leftwards, as in (EtO)2P.
        for kept in MIRRORINGS[:2] if len(inner) > 1 and self.tail else ():
            if branch := next(self._begin(_spread(mirror(unit.inner, kept)), (), 1, ()), None):
                yield 1, branch
                return


def _readings(
    units: tuple[Unit, ...], attachments: tuple[Attachment, ...], length: int, is_last_resort: bool
) -> Iterator[_Reading]:
    ends = _numbered(attachments)
    positions = [attachment.position for attachment in attachments]
    if len(set(positions)) > 1 and not is_last_resort:
        yield from _through_readings(units, ends, positions)
    mirrored = [_Reading(mirror(units, kept), head=ends) for kept in MIRRORINGS[:2]]
    from_right = [_Reading(units, tail=ends), *mirrored]
    from_left = [_Reading(units, head=ends)]
    if len(set(positions)) == 1 and 0 < positions[0] < length - 2:
        middle = _Reading(units, inside=((positions[0], ends),))
        from_left.append(middle)
        from_right.append(middle)
    is_at_left = _unit_index(units, max(positions)) == 0 or max(positions) < (length - 1) / 3
    yield from from_left if is_at_left != is_last_resort else from_right
    if is_last_resort and len(ends) == 2:
        yield _Reading(units, ends[:1], ends[1:])


def _numbered(attachments: tuple[Attachment, ...]) -> _Ends:
    return tuple(enumerate((attachment.order for attachment in attachments), start=1))


def _through_readings(
    units: tuple[Unit, ...], ends: _Ends, positions: list[int]
) -> Iterator[_Reading]:
    by_unit: dict[int, _Ends] = {}
    for end, position in zip(ends, positions, strict=True):
        index = _unit_index(units, position)
        by_unit[index] = (*by_unit.get(index, ()), end)
    head = tuple(
        e for e, position in zip(ends, positions, strict=True) if position == min(positions)
    )
    tail = tuple(
        e for e, position in zip(ends, positions, strict=True) if position == max(positions)
    )
    placed = tuple((units[index].start, group) for index, group in by_unit.items())
    middle = tuple((start, group) for start, group in placed if not set(group) & {*head, *tail})
    yield _Reading(units, head, tail, middle)
    yield _Reading(units, inside=placed)
    for kept in MIRRORINGS[:2]:
        yield _Reading(mirror(units, kept), tail, head, middle)


def _forward(units: tuple[Unit, ...], attachments: tuple[Attachment, ...], smiles: str) -> str:
    """Find a spelling that means `smiles` when it is read from its first character."""
    text = join(units)
    if text in GROUPS:
        flipped = "".join(reversed(re.findall(r"[A-Z][a-z]?\d*", text)))
        return flipped if GROUPS.get(flipped) == GROUPS[text] and text[1:2].isdigit() else text
    for candidate in (*(mirror(units, kept) for kept in reversed(MIRRORINGS)), units):
        meaning = _Reading(candidate, head=_numbered(attachments)).solve()
        if meaning and _is_chain(candidate[0]) and _canonical(meaning) == _canonical(smiles):
            return join(candidate)
    return text


def _is_peroxide(smiles: str) -> bool:
    return bool(Chem.MolFromSmiles(smiles, sanitize=False).HasSubstructMatch(_PEROXIDE))


def _canonical(smiles: str) -> str:
    return str(Chem.MolToSmiles(Chem.MolFromSmiles(smiles, sanitize=False)))


def _with_charges_placed(units: tuple[Unit, ...]) -> Iterator[tuple[Unit, ...]]:
    """A charge belongs to the nearest atom that can carry it: the N of `NMe3+`."""
    sign = next((unit for unit in units if unit.kind == "charge"), None)
    if sign is None:
        yield units
        return
    at = units.index(sign)
    others = units[:at] + units[at + 1 :]
    hosts = [index for index, unit in enumerate(others) if _is_backbone(unit) and unit.count]
    for index in sorted(hosts, key=lambda index: (index >= at, abs(index - at))):
        host = others[index]
        charged = (replace(host, count=host.count - 1), replace(host, count=1, charge=sign.charge))
        yield from _with_charges_placed(others[:index] + charged + others[index + 1 :])


def _spread(units: tuple[Unit, ...]) -> tuple[Unit, ...]:
    return tuple(unit for unit in units for _ in range(1 if unit.kind == "bond" else unit.count))


def _flat(units: tuple[Unit, ...]) -> Iterator[Unit]:
    for unit in units:
        yield unit
        yield from _flat(unit.inner)


def _unit_index(units: tuple[Unit, ...], position: int) -> int:
    return max(0, sum(unit.start <= position for unit in units) - 1)


def _is_chain(unit: Unit) -> bool:
    return _is_backbone(unit) or unit.kind in ("link", "bracket")


def _is_backbone(unit: Unit) -> bool:
    return unit.kind == "atom" and _valences(unit) not in ((1,), ())


def _valences(unit: Unit) -> tuple[int, ...]:
    if unit.kind == "placeholder":
        return (1, 2)
    element = re.sub(r"\d", "", unit.smiles)
    neutral = _VALENCES.get(element, ())
    if not unit.charge:
        return neutral
    if element == "C":
        return (3,)
    return (neutral[0] + (-unit.charge if element in ("B", "Al") else unit.charge),)


def _atom(unit: Unit) -> str:
    return f"[{unit.smiles}{unit.charge:+}]" if unit.charge else f"[{unit.smiles}]"


def _dummies(ends: _Ends) -> str:
    return "".join(f"({_BONDS[order]}[*:{number}])" for number, order in ends)
