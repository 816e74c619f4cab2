"""Leaving out reference lists and author lines, where no markup names them."""

import re
from collections.abc import Iterable, Iterator

from chemner.documents.parts import Part, Passage

_NUMBER = r"(?:[\dIVX]+\.? |\(\d+\) |■ ?)?"
_REFERENCES = re.compile(
    rf"(?i){_NUMBER}(?:(?:notes and )?references(?: and notes| cited)?|bibliography|literature cited):?"
)
_OTHER_SECTION = re.compile(
    rf"(?i){_NUMBER}(?:abstract|appendix|supp(?:orting|lementary)|experimental|methods|claims|chapter)\b"
)
_CITED = re.compile(r"\b(?:19|20)\d\d\b|\b[A-Z]\. ?[A-Z]\.|et al\b|\bdoi\b")
_AFFILIATION = re.compile(
    r"Universit|Department|Institut|Laborator|School of|Faculty|College|E-?mail"
)
_CHEMICAL_ENDING = re.compile(r"(?:ide|ate|ite|ane|ene|yl|ol|ium|[Aa]cid)\b")
_PROSE_WORDS = 30


def without_references(parts: Iterable[Part]) -> Iterator[Part]:
    is_inside = False
    for part in parts:
        if isinstance(part, Passage):
            text = " ".join(part.text.split())
            is_prose = text.count(" ") >= _PROSE_WORDS and not _CITED.search(text)
            if _REFERENCES.fullmatch(text) and part.kind != "cell":
                is_inside = True
            elif is_prose or part.kind not in ("paragraph", "cell") or _OTHER_SECTION.match(text):
                is_inside = False
            if is_inside:
                continue
        yield part


def without_authors(parts: Iterable[Part]) -> Iterator[Part]:
    """Authors and their addresses stand between the title and the first long paragraph."""
    state = "before"
    for part in parts:
        if isinstance(part, Passage) and state != "after":
            if state == "front" and _is_byline(" ".join(part.text.split())):
                continue
            if part.kind == "title":
                state = "front"
            elif state == "front" and part.text.count(" ") > _PROSE_WORDS:
                state = "after"
        yield part


def _is_byline(text: str) -> bool:
    if _AFFILIATION.search(text) and text.count(",") * 8 >= text.count(" "):
        return True
    unmarked = re.sub(r"\[[\d, –-]*\]|[\d*†‡§]|\b[a-h]{1,3}\b(?<!and)", " ", text)
    pieces = [
        " ".join(piece.split()) for piece in re.split(r",|;|\band\b|&", unmarked) if piece.strip()
    ]
    names = [
        p for p in pieces if " " in p and len(p) < 40 and all(w[0].isupper() for w in p.split())
    ]
    plain = [name for name in names if not _CHEMICAL_ENDING.search(name)]
    return len(plain) >= max(2, 0.7 * len(pieces))
