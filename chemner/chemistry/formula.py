"""Written formulae, such as `CuSO4·5H2O` or `La0.6Sr0.4CoO3`, in Hill order."""

import re
from collections import defaultdict
from decimal import Decimal

from chemner.chemistry.elements import ELEMENT_PATTERN

_LONGEST_FORMULA = 200
_PART = re.compile(rf"(?:({ELEMENT_PATTERN})|([(\[])|([)\]]))(\d+(?:\.\d+)?)?")
_HYDRATE_DOT = re.compile(r" ?[·*] ?|\.(?=\d{0,2}H2O$)")
_PHASE = re.compile(r"^[αβγδε]-")
# PubMed writes a subscript in brackets.
_BRACKETED_COUNT = re.compile(r"\((\d+(?:\.\d+)?)\)")
_ION = re.compile(rf"({ELEMENT_PATTERN})\(?([1-7]?)([+-])\)?")


def hill_formula(text: str) -> str | None:
    """Give None for anything but one definite composition: `Ba1-xSrxTiO3` has none."""
    if len(text) > _LONGEST_FORMULA:
        return None
    text = _BRACKETED_COUNT.sub(r"\1", _PHASE.sub("", text))
    if ion := _ION.fullmatch(text):
        # In O2- or H2+, the digit may be a count or a charge.
        is_open = ion[2] and ion[1] in ("H", "N", "O", "C", "S", "I", "Cl", "Br", "F")
        return None if is_open else ion[1] + ion[3] + ion[2].removeprefix("1")
    counts: dict[str, Decimal] = defaultdict(Decimal)
    for number, piece in enumerate(_HYDRATE_DOT.split(text)):
        multiple = re.match(r"\d+(?:\.\d+)?", piece) if number else None
        found = _count_atoms(piece[multiple.end() :] if multiple else piece)
        if not found or (multiple and not Decimal(multiple[0])):
            return None
        for element, count in found.items():
            counts[element] += count * Decimal(multiple[0] if multiple else 1)
    order = sorted(counts, key=lambda e: ("C" in counts and e not in ("C", "H"), e))
    return "".join(e + ("" if counts[e] == 1 else f"{counts[e].normalize():f}") for e in order)


def _count_atoms(text: str) -> dict[str, Decimal] | None:
    levels: list[dict[str, Decimal]] = [defaultdict(Decimal)]
    position = 0
    # Fe(III) names an oxidation state, and holds no iodine.
    if re.search(r"\((?:I{1,3}|IV|VI{0,2})\)", text):
        return None
    while position < len(text):
        part = _PART.match(text, position)
        if part is None or (part[2] and part[4]) or (part[3] and len(levels) == 1):
            return None
        # Ac, Pr and Ar beside carbon or oxygen are far more often acetyl, propyl and aryl.
        if part[1] == "Ac" or (
            part[1] in ("Pr", "Ar") and re.search(r"OH|OPr|PrO\b|\wAr|Ar\w", text)
        ):
            return None
        position = part.end()
        if part[2]:
            levels.append(defaultdict(Decimal))
            continue
        for element, count in (levels.pop() if part[3] else {part[1]: Decimal(1)}).items():
            levels[-1][element] += count * Decimal(part[4] or 1)
    return levels[0] if len(levels) == 1 and all(levels[0].values()) else None
