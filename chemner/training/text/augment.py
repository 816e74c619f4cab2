"""More names than the corpora hold: swapped mentions, generated formulae, names alone."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from chemner.chemistry.pubchem import pubchem_rows
from chemner.training.formats import Annotated, Span
from chemner.training.text.materials import rewrite

_METALS = """
    Li Na K Rb Cs Mg Ca Sr Ba Sc Y La Ce Pr Nd Sm Eu Gd Tb Dy Er Yb Lu Ti Zr Hf V Nb Ta Cr Mo W Mn
    Re Fe Ru Os Co Rh Ir Ni Pd Pt Cu Ag Au Zn Cd Hg B Al Ga In Tl Si Ge Sn Pb Sb Bi U
    """.split()
_ANIONS = """
    O O O O O O S Se Te N C F Cl Br I P As H
    """.split()
_LIGANDS = """
    NO3 SO4 PO4 OH CO3 OAc acac CH3COO ClO4 CN OTf PPh3 CO NH3 OEt C2O4 BF4 OiPr
    """.split()
_SMALL_MOLECULES = "H2 N2 O2 CO2 NH3 H2O2 CH4 CDCl3 CH2Cl2 CHCl3 CD3OD CH3CN Et3N EtOAc".split()
_POLYMER_UNITS = re.compile(r"(?:vinyl \w+|\w+ (?:meth)?acrylate|\w*styrene|\w+ylene \w+ate)")
_HOMOGRAPHS = {
    "He": "said|wrote|was|found|has shown|also noted|then left|argued|is|et al. reported",
    "In": "this study|contrast|short|all cases|vivo|Table S2|summary|brief|the dark|2019",
    "As": "shown|expected|a result|in Fig. S3|described above|seen|before|usual",
    "No": "change|effect was seen|reaction|difference|one knew|product formed|data",
    "At": "first|last|room temperature|this point|least|25 °C",
    "Be": "careful|sure|aware|brief",
    "I": "think|said|was told|have shown|agree",
    "See": "Fig. S1|Figure S4|Table S1|Scheme S2|Figs. S5 and S6|Section S3|Note S7",
    "This may": "lead to errors|lead to|lead us astray|iron out the problem",
    "They": "lead to|lead the field|took the lead|found a lead compound",
}


def random_formula(rng: random.Random) -> str:
    def count() -> str:
        return rng.choice(["", "", "", "2", "2", "3", "4", str(rng.randint(5, 24))])

    a, b, c = rng.sample(_METALS, 3)
    anion = rng.choice(_ANIONS) + rng.choice(["", "2", "2", "3", "3", "4", "5", "7", "12"])
    share = rng.randint(1, 19) / 20
    variable = rng.choice("xxxy")
    steel = "".join(rng.sample(["Cr", "Mo", "Ni", "Mn", "V", "Si"], rng.randint(1, 3)))
    return rng.choice(
        [
            rng.choice(
                [*_SMALL_MOLECULES, *[f"{rng.randint(10, 100)}{steel}{rng.randint(2, 9)}"] * 9]
            ),
            f"{a}{count()}{anion}",
            f"{a}{count()}{b}{count()}{anion}",
            f"{a}{count()}{b}{count()}{c}{count()}{rng.choice(['', anion])}",
            f"{a}{1 - share:.2g}{b}{share:.2g}{c}{anion}{rng.choice(['', '', '-δ', '+δ', '-x'])}",
            f"{c}{a}{1 - share:.2g}{b}{share:.2g}{anion}",
            f"{a}{rng.choice('112')}-{variable}{b}{variable}{rng.choice([c, ''])}{anion}",
            f"{a}{count()}({rng.choice(_LIGANDS)}){rng.randint(2, 4)}",
            f"{a}({rng.choice(_LIGANDS)}){rng.randint(2, 4)}{rng.choice('····*.')}{count()}H2O",
            f"{a}{rng.choice(['Cl2', 'Cl3', 'SO4', 'CO3'])}{rng.choice('····*.')}{count()}H2O",
            f"{rng.choice(['(NH4)2', 'NH4', 'H2', 'K2', 'Na3'])}{a}{count()}{anion}",
            f"{a}{rng.choice(['', '2', '2', '3', '3', '4'])}+",
        ]
    )


def restore_case(name: str) -> str:
    """Put back the capitals of locants and stereo marks in a lower-cased systematic name."""
    name = re.sub(r"(?<![a-z])(?:[nrsez]|(?<=\d)h)(?='*[-,)])", lambda m: m[0].upper(), name)
    return re.sub(r"\((?:i{1,3}|iv|vi?)\)", lambda m: m[0].upper(), name)


class Swapper:
    """Replaces mentions by others of their kind, so that context and spelling both count."""

    def __init__(self, documents: Iterable[Annotated]) -> None:
        names: dict[str | None, set[str]] = defaultdict(set)
        for document in documents:
            for start, end, kind in document.spans:
                names[kind].add(document.text[start:end])
        self._names = {kind: sorted(found) for kind, found in names.items()}
        common = [restore_case(row.names[0]) for row in pubchem_rows()]
        self._catalogue = [
            n for n in common if re.fullmatch(r"(?!.*(?:, |;|\d{3}))[ -~]{6,160}", n)
        ]
        self._polymers = [f"poly({name})" for name in common if _POLYMER_UNITS.fullmatch(name)]

    def draw(self, kind: str | None, rng: random.Random) -> tuple[str, str | None]:
        """Give a name, and its kind where that is known."""
        chance = rng.random()
        if kind == "formula" and chance < 0.7:
            return random_formula(rng), kind
        if kind == "systematic" and chance < 0.02 and self._polymers:
            return rng.choice(self._polymers), kind
        if kind not in self._names or (kind in ("systematic", "trivial") and chance < 0.55):
            name = rng.choice(self._catalogue)
            return name, "systematic" if re.search(r"\d-", name) else None
        return rng.choice(self._names[kind]), kind

    def swap(self, document: Annotated, share: float, rng: random.Random) -> Annotated:
        edits: list[tuple[int, int, str]] = []
        spans = []
        for span in sorted(document.spans, key=lambda span: span.start):
            # A name that is part of a longer word would make an unnatural one.
            around = document.text[span.start - 1 : span.start] + document.text[span.end :][:1]
            is_free = not any(map(str.isalnum, around)) and (not edits or edits[-1][1] < span.start)
            if span.kind and span.kind != "multiple" and is_free and rng.random() < share:
                name, kind = self.draw(span.kind, rng)
                if document.text[span.start : span.end].istitle() and span.kind != "formula":
                    name = _capitalised(name)
                edits.append((span.start, span.end, name))
                span = span._replace(kind=kind)
            spans.append(span)
        return rewrite(Annotated(document.text, spans, document.unsure), edits)

    def name_alone(self, rng: random.Random) -> Annotated:
        """A table cell or a heading."""
        name, kind = self.draw(rng.choice(["systematic", "trivial", "formula"]), rng)
        if kind != "formula" and rng.random() < 0.4:
            name = _capitalised(name)
        return Annotated(name, [Span(0, len(name), kind)])


def swap_materials(
    sentence: Annotated, names: Sequence[str], share: float, rng: random.Random
) -> Annotated:
    """Matscholar gives no kinds, so a formula is swapped for another and a name for a name."""
    edits = []
    for start, end, _ in sentence.spans:
        is_formula = not sentence.text[start:end].islower()
        choices = [name for name in rng.choices(names, k=8) if name.islower() != is_formula]
        if choices and rng.random() < share:
            edits.append((start, end, choices[0]))
    return rewrite(sentence, edits)


def phrase_alone(document: Annotated, rng: random.Random) -> Annotated:
    """A few words out of a document, so that being short does not make a text a name."""
    words = [word.span() for word in re.finditer(r"\S*\w", document.text)] or [(0, 0)]
    first = rng.randrange(len(words))
    start, end = words[first][0], words[first : first + rng.randint(1, 5)][-1][1]
    touched = [span for span in document.spans if span.start < end and span.end > start]
    start = min([start, *(span.start for span in touched)])
    end = max([end, *(span.end for span in touched)])
    text = document.text[start:end]
    if rng.random() < 0.5 and not touched:
        text = _capitalised(text)
    return Annotated(text, [Span(a - start, b - start, kind) for a, b, kind in touched])


def homograph_sentence(rng: random.Random) -> Annotated:
    """An ordinary word that is spelled like a chemical. Abstracts hold too few of these."""
    opening, continuations = rng.choice(list(_HOMOGRAPHS.items()))
    text = f"{opening} {rng.choice(continuations.split('|'))}"
    text = rng.choice(["", "", "", "It was not clear why. ", "The work took two years. "]) + text
    return Annotated(text + rng.choice(["", ".", ".", " that it would work.", " in the end."]), [])


def _capitalised(name: str) -> str:
    return re.sub(r"(?<![A-Za-z])[a-z](?=[a-z]{2})", lambda m: m[0].upper(), name, count=1)
