"""From drawings and the words around them to `Structure`s."""

import math
import re
from dataclasses import dataclass, replace

from chemner import boxes
from chemner.chemistry.identity import Identity
from chemner.chemistry.meaning import node_meaning
from chemner.chemistry.molecule import Reading, read_sketch
from chemner.chemistry.sketch import SQUIGGLE, Sketch, Stroke
from chemner.chemistry.tables import COUNTER_IONS
from chemner.image.scene import Drawn
from chemner.image.spelling import Word
from chemner.results import Structure

_ION = re.compile(r"([·.]?)([2-9]?)(.+)")
# The l of Cl passes for an I, or runs into the H of ClH. Neither CI nor CH stands alone.
_THIN_L = re.compile(r"CI|C(?=H$)")
_PLAIN_STROKES = set(Stroke) - {Stroke.DOUBLE, Stroke.TRIPLE, Stroke.AROMATIC}
UNREAD_CONFIDENCE = 0.1


@dataclass(frozen=True)
class Candidate:
    """A reading, with the evidence that its confidence is worked out from."""

    structure: Structure
    bond_length: float
    evidence: dict[str, float]


def is_molecule(drawn: Drawn) -> bool:
    """Tell a drawing, readable or not, from the strokes of a plot, an arrow or a letter."""
    sketch, bonds = drawn.fragment.sketch, len(drawn.fragment.sketch.edges)
    lengths = [abs(sketch.point(edge.first) - sketch.point(edge.second)) for edge in sketch.edges]
    unevenness = sum(abs(math.log(length / sketch.bond_length())) for length in lengths) / bonds
    labels = [node.label for node in sketch.nodes if node.label not in ("", SQUIGGLE)]
    weakness = drawn.fragment.faintness + 0.4 * drawn.stray_ink / bonds
    rings = bonds - len(sketch.nodes) + 1
    if not labels:
        # Only a cage in perspective has reason for bonds of uneven length.
        weakness += max(0.0, unevenness - 0.15) if rings else 2 * max(0.0, unevenness - 0.1)
    is_bare = len(labels) < 3 and all(
        e.stroke in _PLAIN_STROKES and not e.repeat for e in sketch.edges
    )
    # A plotted line is a bare chain too, but seldom one that explains all of its ink.
    if is_bare and rings + bool(labels) < 2 and drawn.stray_ink > 0.1 + 0.015 * bonds:
        return False
    if bonds > 4:
        return weakness < (0.3 if bonds > 8 else 0.22)
    if bonds > 1:
        # Two lines alone are a less-than sign.
        return weakness < 0.2 if labels else bonds > 2 and weakness < 0.05
    # One line alone is a dash, unless a plain label stands at its end.
    return weakness < 0.08 and bool(labels) and drawn.fragment.oddness < 1


def net_charge(drawn: Drawn) -> int:
    sketch = drawn.fragment.sketch
    meanings = [
        node_meaning(node.label, node.charge, index, edges)
        for index, (node, edges) in enumerate(
            zip(sketch.nodes, sketch.edges_by_node(), strict=True)
        )
    ]
    return sum(
        m.charge + m.smiles.count("+") - m.smiles.count("-1") - m.smiles.count("-]")
        for m in meanings
    )


def to_candidate(parts: list[Drawn], words: list[Word], *, ion_reach: float) -> Candidate:
    """`ion_reach` is how many bond lengths away an acid such as HCl may be written."""
    box = boxes.union(part.box for part in parts)
    bond_length = parts[0].bond_length
    charge = sum(map(net_charge, parts))
    ions: list[str] = []
    doubts = [doubt for part in parts for doubt in part.fragment.doubts]
    for word in sorted(words, key=lambda word: boxes.gap(word.box, box)):
        distance = boxes.gap(word.box, box) / bond_length
        readings = (
            (_counter_ions(_THIN_L.sub("Cl", text), charge, is_near=distance < ion_reach), chance)
            for text, chance in word.readings.items()
            if chance > 0.05
        )
        found, chance = next((reading for reading in readings if reading[0]), ([], 0))
        if found:
            ions += found
            charge += sum(map(_ion_charge, found))
            doubts.append(-math.log(0.9 * chance))
            box = boxes.union([box, word.box])
    reading = read_sketch(_joined([part.fragment.sketch for part in parts]), tuple(ions))
    if floating := [text for part in parts for text in part.fragment.floating_labels]:
        problem = f"the label {floating[0]!r} floats inside a ring, and was left out"
        generic = Identity(reading.identity.smiles)
        reading = replace(
            reading, identity=generic, is_markush=True, problem=reading.problem or problem
        )
    structure = Structure(
        smiles=reading.identity.smiles,
        inchikey=reading.identity.inchikey,
        formula=reading.identity.formula,
        fg_smiles=reading.fg_smiles,
        molblock=reading.molblock,
        is_markush=reading.is_markush,
        problem=reading.problem,
        box=box,
    )
    return Candidate(structure, bond_length, _evidence(parts, doubts, reading, charge, words))


def _evidence(
    parts: list[Drawn], doubts: list[float], reading: Reading, charge: int, words: list[Word]
) -> dict[str, float]:
    sketch = parts[0].fragment.sketch
    lengths = [abs(sketch.point(edge.first) - sketch.point(edge.second)) for edge in sketch.edges]
    # A word so close may be a label that lost its bond.
    is_by_a_word = any(
        boxes.gap(word.box, (at.real, at.imag) * 2) < 0.9 * parts[0].bond_length
        for word in words
        if word.text[:1].isalpha()
        for at in parts[0].points
    )
    return {
        "doubt": math.log(sum(doubts) + 0.01),
        "worst_doubt": min(max(doubts), 3.0),
        "stray_ink": math.log(sum(part.stray_ink for part in parts) + 0.05),
        "oddness": min(max(part.fragment.oddness for part in parts), 5.0),
        "is_doubtful": float(reading.is_doubtful),
        "has_stereo": float("@" in (reading.identity.smiles or "")),
        "is_markush": float(reading.is_markush),
        "is_unbalanced": float(charge != 0),
        "is_in_parts": float("." in (reading.identity.smiles or "")),
        "short_bond": max(0.0, 0.8 - min(lengths) / parts[0].fragment.sketch.bond_length()),
        "is_by_a_word": float(is_by_a_word),
    }


def confidence(candidate: Candidate, weights: dict[str, float]) -> float:
    """The chance that the structure is exactly right, by a logistic fit to real drawings."""
    if candidate.structure.smiles is None:
        return 0.0
    score = weights["bias"] + sum(
        weights.get(name, 0) * v for name, v in candidate.evidence.items()
    )
    chance = 1 / (1 + math.exp(-score))
    return round(min(chance, UNREAD_CONFIDENCE) if candidate.structure.problem else chance, 4)


def _counter_ions(text: str, charge: int, *, is_near: bool) -> list[str]:
    match = _ION.fullmatch(text)
    if match is None or match[3] not in COUNTER_IONS:
        return []
    smiles = COUNTER_IONS[match[3]]
    own = _ion_charge(smiles)
    belongs = own * charge < 0 or is_near or bool(match[1])
    return [smiles] * int(match[2] or 1) * belongs


def _ion_charge(smiles: str) -> int:
    return sum(int(sign + (size or "1")) for sign, size in re.findall(r"([+-])(\d?)\]", smiles))


def _joined(sketches: list[Sketch]) -> Sketch:
    whole = Sketch()
    for sketch in sketches:
        shift = len(whole.nodes)
        whole.nodes += sketch.nodes
        whole.edges += [
            replace(e, first=e.first + shift, second=e.second + shift) for e in sketch.edges
        ]
    return whole
