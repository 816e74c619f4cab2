"""Leaving out reference lists and author lines, where no markup names them."""

import re
from collections.abc import Iterable, Iterator

from chemner.documents.parts import Part, Passage

_NUMBER = r"(?:[\dIVX]+\.? |\(\d+\) |■ ?)?"
_REFERENCES = re.compile(
    rf"(?i){_NUMBER}(?:(?:notes and )?references(?: and notes| cited)?"
    r"|bibliography|literature cited):?"
)
_OTHER_SECTION = re.compile(
    rf"(?i){_NUMBER}(?:abstract|appendix|supp(?:orting|lementary)|experimental|methods|claims|chapter)\b"
)
_CITED = re.compile(r"\b(?:19|20)\d\d\b|\b[A-Z]\. ?[A-Z]\.|et al\b|\bdoi\b")
_AFFILIATION = re.compile(
    r"Universit|Department|Institut|Laborator|School of|Faculty|College|E-?mail"
)
_CHEMICAL_ENDING = re.compile(r"(?:ide|ate|ite|ane|ene|yl|ol|ium|ine|one|[Aa]cid)\b")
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
    """Authors stand between the title and the first long paragraph, their addresses on its page."""
    title: Passage | None = None
    is_front = False
    for part in parts:
        if isinstance(part, Passage):
            is_by_title = title is not None and (is_front or (part.page or 0) == title.page)
            if (is_front and _is_byline(part.text)) or (is_by_title and _is_address(part.text)):
                continue
            if part.kind == "title" and title is None:
                title, is_front = part, True
            elif len(part.text.split()) > _PROSE_WORDS:
                is_front = False
        yield part


def _is_address(text: str) -> bool:
    return bool(_AFFILIATION.search(text)) and text.count(",") * 6 >= len(text.split()) > 3


def _is_byline(text: str) -> bool:
    # Shorter words are initials, or the letters that point to addresses.
    words = [word for word in re.findall(r"[^\W\d_]{3,}", text) if word != "and"]
    names = [word for word in words if word.istitle() and not _CHEMICAL_ENDING.search(word)]
    is_list = len(words) <= 3.5 * (len(re.findall(r"[,;&]|\band\b", text)) + 1)
    return is_list and len(names) >= max(3, 0.7 * len(words))
