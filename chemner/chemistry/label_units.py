"""Cutting a label such as `CO2Et` or `(CH2)3NHBoc` into its units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from chemner.chemistry.elements import ELEMENTS
from chemner.chemistry.tables import GROUPS

MAX_LABEL_LENGTH = 48
_MAX_COUNT = 40

# In a drawing, these symbols stand for a placeholder far more often than for the element.
_PLACEHOLDER_LETTERS = "RXYZAEGJLMQTUVW"
UNLIKELY_ELEMENTS = {
    *_PLACEHOLDER_LETTERS,
    *GROUPS,
    *"""
    Ar Ra Rb Re Rn No Es Cf Bk Cm Am
    """.split(),
}
_ELEMENTS = [element for element in ELEMENTS if element not in UNLIKELY_ELEMENTS]
_ISOTOPES = """
    2H 3H 10B 11B 11C 13C 14C 13N 15N 15O 17O 18O 18F 19F 29Si 32P 33P 34S 35S 36Cl 64Cu 68Ga 75Se
    76Br 77Br 89Zr 99Tc 111In 123I 124I 125I 131I 177Lu 211At
    """.split()


def _one_of(words: list[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_UNIT_PATTERNS = {
    "group": re.compile(_one_of(list(GROUPS))),
    "ring": re.compile(r"(?:([omp234])-)?(?:C6H4|H4C6)(?:-([omp234])(?![A-Za-z]))?"),
    "alkyl": re.compile(
        r"(?:(n|i|t|s|c|iso|tert|sec)-?)?(?:C([1-9]\d?)([HFD])(\d\d?)|([HF])(\d\d?)C([1-9]\d?))"
        r"(?:-([nits])(?![a-z])|\(([nits])\))?"
    ),
    "atom": re.compile(rf"(?<![\w)\]'])(?:{_one_of(_ISOTOPES)})|{_one_of(_ELEMENTS)}"),
    "placeholder": re.compile(
        rf"(?:Ar|Het|Hal|Alk|PG|Pg|LG|EWG|Nu|[{_PLACEHOLDER_LETTERS}*#]|[BD](?=\d'*$))"
        r"(?:\d{1,3}[a-h]?|[a-z](?![a-z]))?'*"
    ),
    "bond": re.compile(r"[=≡]|(?<=.)-(?=[^)+-])"),
    "charge": re.compile(r"[+-]"),
}
_COUNT = re.compile(r"[1-9]\d?")
_BRANCHED_ALKYLS = {(3, "i"): "iPr", (4, "i"): "iBu", (4, "s"): "sBu", (4, "t"): "tBu"}
_RING_POSITIONS = {"o": "2", "m": "3", "p": "4"}

MIRRORINGS = ((), ("CH", "CF"), ("CH", "CF", "NH", "CO", "SO"))
"""What chemists leave unreversed when they write a label leftwards."""

UnitKind = Literal["group", "link", "atom", "placeholder", "bracket", "bond", "charge"]


@dataclass(frozen=True)
class Unit:
    kind: UnitKind
    text: str
    start: int
    smiles: str = ""
    """An atom's symbol with its isotope, a group less its `*`, or a link with `{}` for the rest."""
    count: int = 1
    charge: int = 0
    inner: tuple["Unit", ...] = ()
    is_assumed: bool = False
    """The label leaves the isomer open, and this is the usual one."""


def split_label(text: str) -> Iterator[tuple[Unit, ...]]:
    """Give each way to cut the label. Those with longer abbreviations come first."""
    if len(text) <= MAX_LABEL_LENGTH:
        text = re.sub(r"^([omp234]-)(.+?)-?(C6H4)", r"\2-\1\3", text)
        yield from _split(text, 0, len(text), set())


def _split(text: str, start: int, end: int, dead_ends: set[int]) -> Iterator[tuple[Unit, ...]]:
    if start == end:
        yield ()
        return
    if start in dead_ends:
        return
    dead_ends.add(start)
    for unit in _units_at(text, start, end):
        stop = start + len(unit.text)
        count = _COUNT.match(text, stop, end)
        if count and unit.kind not in ("bond", "charge") and int(count[0]) <= _MAX_COUNT:
            unit, stop = replace(unit, text=unit.text + count[0], count=int(count[0])), count.end()
        for rest in _split(text, stop, end, dead_ends):
            dead_ends.discard(start)
            yield (unit, *rest)


def _units_at(text: str, start: int, end: int) -> Iterator[Unit]:
    found = {kind: pattern.match(text, start, end) for kind, pattern in _UNIT_PATTERNS.items()}
    # O2N is nitro at the start of a label, but not in CO2NH2.
    is_inside = start > 0 and text[start - 1].isalpha()
    if (match := found["group"]) and not (is_inside and re.match(r"[OHF]\d", match[0])):
        for stop in range(match.end(), start, -1):
            if text[start:stop] in GROUPS:
                yield Unit("group", text[start:stop], start, GROUPS[text[start:stop]][1:])
    if match := found["ring"]:
        yield _phenylene(match)
    if (match := found["alkyl"]) and (unit := _alkyl(match)):
        yield unit
    if match := found["atom"]:
        yield Unit("atom", match[0], start, match[0])
    # Ag is silver and Me is methyl, not placeholders with an index.
    match = found["placeholder"]
    if match and match[0] not in GROUPS and (not found["atom"] or match[0][0] in "BD"):
        yield Unit("placeholder", match[0], start, "*")
        if repeated := re.fullmatch(r"(R'*|Ar)([23])", match[0]):
            yield Unit("placeholder", repeated[1], start, "*")
    if match := found["bond"]:
        yield Unit("bond", match[0], start, count="-=≡".index(match[0]) + 1)
    if match := found["charge"]:
        yield Unit("charge", match[0], start, charge=int(match[0] + "1"))
    if text[start] in "([":
        yield from _bracketed(text, start, end)


def _bracketed(text: str, start: int, end: int) -> Iterator[Unit]:
    depth = 0
    for stop in range(start, end):
        depth += (text[stop] in "([") - (text[stop] in ")]")
        if depth == 0:
            for inner in _split(text, start + 1, stop, set()):
                if inner:
                    yield Unit("bracket", text[start : stop + 1], start, inner=inner)
            return


def _phenylene(match: re.Match[str]) -> Unit:
    written = match[1] or match[2]
    position = _RING_POSITIONS.get(written, written) or "4"
    smiles = {"2": "c9ccccc9{}", "3": "c9cccc(c9){}", "4": "c9ccc(cc9){}"}[position]
    return Unit("link", match[0], match.start(), smiles, is_assumed=written is None)


def _alkyl(match: re.Match[str]) -> Unit | None:
    carbons, others = int(match[2] or match[7]), int(match[4] or match[6])
    prefix = (match[1] or match[8] or match[9] or "n")[0]
    other = {"H": "([H])", "D": "([2H])", "F": "(F)"}[match[3] or match[5]]
    chain = f"C{other}{other}" * carbons
    text, start = match[0], match.start()
    if carbons > _MAX_COUNT:
        return None
    if others == 2 * carbons + 1 and prefix == "n":
        return Unit("group", text, start, chain + other[1:-1])
    if others == 2 * carbons and prefix == "n":
        return Unit("link", text, start, chain + "{}")
    if "H" in (match[3], match[5]):
        if others == 2 * carbons + 1 and (carbons, prefix) in _BRANCHED_ALKYLS:
            return Unit("group", text, start, GROUPS[_BRANCHED_ALKYLS[carbons, prefix]][1:])
        if others == 2 * carbons - 1 and prefix == "c" and carbons > 2:
            return Unit("group", text, start, "C1" + "C" * (carbons - 1) + "1")
    return None


def mirror(units: tuple[Unit, ...], kept: tuple[str, ...] = ()) -> tuple[Unit, ...]:
    """Reverse the units, but not the `kept` pairs: with CH kept, `OCH3` gives `CH3O`."""
    runs: list[list[Unit]] = []
    for unit in units:
        if unit.kind == "bracket" and "CH" not in kept:
            inner = mirror(unit.inner)
            closing = unit.text[len(unit.text.rstrip("0123456789")) - 1 :]
            unit = replace(unit, inner=inner, text=unit.text[0] + join(inner) + closing)
        if runs and (runs[-1][-1].text + unit.smiles in kept or unit.kind == "charge"):
            runs[-1].append(unit)
        else:
            runs.append([unit])
    return tuple(unit for run in reversed(runs) for unit in run)


def size(units: tuple[Unit, ...]) -> int:
    """How many units there are once every count is spelled out."""
    return sum(unit.count * (size(unit.inner) or 1) for unit in units)


def join(units: tuple[Unit, ...]) -> str:
    return "".join(unit.text for unit in units)
