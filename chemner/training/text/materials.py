"""Bringing the materials corpora to chemner's idea of a mention, and to ordinary spelling."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable

from chemner.chemistry.elements import ELEMENT_PATTERN, ELEMENTS
from chemner.training.formats import Annotated, Span

_COUNT = r"(?:[\d.]*[xyzn]?(?:[-−–+±][\d.]*[xyzδ])*)"
_FORMULA = re.compile(rf"(?:[(\[]*{ELEMENT_PATTERN}(?>{_COUNT}(?:[)\]]{_COUNT})*(?:[·*]\d*)?))+")
_ALPHABETISED = re.compile(rf"(?<![A-Za-z(])(?:{ELEMENT_PATTERN}\d*){{2,}}(?![\w.)])")
_MATSCHOLAR_TOKEN = re.compile(
    # A hyphen stays beside a digit or a lone letter, and a bracket within a formula.
    r"\w(?:\w|[.,+·*](?=\w)|(?<=\d)[-−](?=\w)|(?<=\w)[-−](?=\d)|(?<=\b\w)-(?=\w)"
    r"|\(\w+\)|\+)*|\S"
)
_WORD = re.compile(r"[A-Za-z]+")
_NAME_ENDING = re.compile(r"(?:ate|ide|ite|ine|ol|ane|ene|one|acid|ium|ates|ides)$")


class Lexicon:
    """What fully annotated documents say about names and words."""

    def __init__(self, documents: Iterable[Annotated]) -> None:
        self._names: set[str] = set()
        self._everywhere: Counter[str] = Counter()
        self._in_names: Counter[str] = Counter()
        for document in documents:
            self._everywhere.update(_WORD.findall(document.text))
            for start, end, _ in document.spans:
                self._names.add(document.text[start:end])
                self._in_names.update(_WORD.findall(document.text[start:end]))

    def is_plain(self, word: str) -> bool:
        forms = {word, word.lower()} if len(word) > 2 else {word}
        seen = sum(self._everywhere[form] for form in forms)
        return seen >= 3 and sum(self._in_names[form] for form in forms) < 0.15 * seen

    def is_chemical(self, word: str) -> bool:
        return self._in_names[word] > 0.3 * self._everywhere[word] or (
            not self.is_plain(word) and _FORMULA.fullmatch(word) is not None
        )

    def is_name(self, text: str) -> bool:
        words = _WORD.findall(text)
        if _FORMULA.fullmatch(text):
            return True
        if not words or self.is_plain(words[0]) or self.is_plain(words[-1]) or "/" in text:
            return False
        return text in self._names or _NAME_ENDING.search(text) is not None


def reconcile(document: Annotated, lexicon: Lexicon, *, marks_only_materials: bool) -> Annotated:
    """Keep the labels that agree with CHEMDNER's rules, and mark the doubtful stretches unsure.

    These corpora label words such as "catalyst", and pass over chemicals that are not the
    material under study.
    """
    text = document.text
    spans, unsure = [], []
    for span in document.spans:
        mention = text[span.start : span.end]
        is_material = marks_only_materials and not re.search(r"[=%,:/+]|\b10\b|-based", mention)
        if is_material or lexicon.is_name(mention):
            spans.append(span._replace(kind="formula" if _FORMULA.fullmatch(mention) else None))
        elif not all(map(lexicon.is_plain, _WORD.findall(mention))):
            unsure.append(span)
    named = {position for span in spans for position in range(span.start, span.end)}
    for chunk in re.finditer(r"\S+", text):
        words = _WORD.finditer(text, *chunk.span())
        if any(w.start() not in named and lexicon.is_chemical(w[0]) for w in words):
            unsure.append(Span(*chunk.span()))
    return Annotated(text, spans, unsure)


def restore_matscholar(sentence: Annotated, rng: random.Random) -> Annotated:
    """Undo the corpus's normalising: spacing, numbers, the first capital and element order."""
    steps: list[tuple[str | re.Pattern[str], Callable[[re.Match[str]], str]]] = [
        (r"(?<=[(\[/°-]) | (?=[.,;:)\]/%-])", lambda _: ""),
        (r"\b10\b", lambda _: f"{rng.uniform(0, 10 ** rng.randint(0, 3)):.{rng.choice('001')}f}"),
        (r"^[a-z](?=[a-z ])", lambda match: match[0].upper()),
        (_ALPHABETISED, lambda match: usual_order(match[0])),
    ]
    for pattern, change in steps:
        edits = [(*match.span(), change(match)) for match in re.finditer(pattern, sentence.text)]
        sentence = rewrite(sentence, edits)
    return sentence


def as_matscholar(text: str) -> str:
    """Normalise a text nearly as Matscholar's was, so that a teacher can label more of it."""
    words = []
    for word in _MATSCHOLAR_TOKEN.findall(text):
        parts = re.findall(r"([A-Z][a-z]?)(\d*)", word)
        if re.fullmatch(r"[-−+]?[\d.,]*\d", word):
            word = "10"
        elif _ALPHABETISED.fullmatch(word) and not (word.isalpha() and word.isupper()):
            word = "".join(map("".join, sorted(parts)))
        elif len(word) > 1 and word[1:] == word[1:].lower() and not _FORMULA.fullmatch(word):
            word = word.lower()
        words.append(word)
    return " ".join(words)


def usual_order(formula: str) -> str:
    parts = re.findall(r"([A-Z][a-z]?)(\d*)", formula)
    if parts != sorted(parts) or (formula.isalpha() and formula.isupper()):
        return formula
    return "".join(map("".join, sorted(parts, key=lambda part: ELEMENTS.index(part[0]))))


def rewrite(document: Annotated, edits: list[tuple[int, int, str]]) -> Annotated:
    """Replace ordered, separate stretches of the text, moving the spans along."""
    parts: list[str] = []
    taken = 0
    for start, end, replacement in edits:
        parts += document.text[taken:start], replacement
        taken = end

    def moved(position: int) -> int:
        return position + sum(len(new) - (b - a) for a, b, new in edits if b <= position)

    def move(spans: list[Span]) -> list[Span]:
        return [Span(moved(start), moved(end), kind) for start, end, kind in spans]

    text = "".join(parts) + document.text[taken:]
    return Annotated(text, move(document.spans), move(document.unsure))
