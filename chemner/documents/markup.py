"""JATS, USPTO XML and publishers' HTML."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from chemner.documents.figures import FigureStore
from chemner.documents.flow import Flow
from chemner.documents.furniture import without_references
from chemner.documents.parts import Note, Part
from chemner.documents.trees import Element, parse_html, parse_xml
from chemner.errors import InputError
from chemner.results import BlockKind


@dataclass(frozen=True)
class Dialect:
    kinds: dict[str, BlockKind]
    """Elements that make a passage, or give their kind to those inside."""
    blocks: set[str]
    skipped: set[str]
    figures: dict[str, tuple[str, ...]]
    """Elements that point to a figure, with the attributes that may do so."""


def _names(text: str) -> set[str]:
    return set(text.split())


_JATS = Dialect(
    {
        "article-title": "title",
        "title": "heading",
        "caption": "caption",
        "td": "cell",
        "th": "cell",
    },
    _names("p sec abstract label list-item kwd def term fig table-wrap disp-formula break fn"),
    _names(
        """journal-meta processing-meta article-id article-version article-categories contrib-group
        aff author-notes pub-date pub-history history permissions volume issue issue-id fpage lpage
        elocation-id counts custom-meta-group funding-group self-uri alt-title ref-list ack bio
        object-id tex-math annotation related-article"""
    ),
    dict.fromkeys(["graphic", "inline-graphic"], ("{http://www.w3.org/1999/xlink}href",)),
)
_USPTO = Dialect(
    {"invention-title": "title", "heading": "heading", "entry": "cell", "title": "caption"},
    _names("p li claim claim-text abstract br"),
    _names(
        """publication-reference application-reference us-application-series-code priority-claims
        classification-ipc classifications-ipcr classifications-cpc classification-national
        references-cited us-references-cited number-of-claims us-exemplary-claim field-of-search
        us-field-of-classification-search figures us-related-documents parties us-parties assignees
        examiners us-term-of-grant pct-or-regional-filing-data pct-or-regional-publishing-data"""
    ),
    {"img": ("file",)},
)
_HTML = Dialect(
    {
        "h1": "title",
        **{f"h{level}": "heading" for level in range(2, 7)},
        "figcaption": "caption",
        "caption": "caption",
        "td": "cell",
        "th": "cell",
    },
    _names("p div section article main li dt dd blockquote pre figure table tr ul ol hr header"),
    _names(
        "head script style noscript template nav footer button select label svg iframe annotation"
    ),
    {"img": ("src", "data-src")},
)
_DIALECTS = {
    **dict.fromkeys(["article", "pmc-articleset"], _JATS),
    **dict.fromkeys(["us-patent-grant", "us-patent-application"], _USPTO),
    "html": _HTML,
}
_FURNITURE = re.compile(
    r"(?i)(?:^|[\s_-])(?:references?|ref-?list|bibliography|authors?|affiliations?|contrib\w*|"
    r"cited-?by|citedby|breadcrumbs?|cookies?|navigation|menu|footer|related-?\w*|recommend\w*)(?:$|[\s_-])"
)
_NUMBERED_FIGURE = _names("fig table-wrap chem-struct-wrap chemistry figure")


def read_markup(content: bytes, name: str, store: FigureStore) -> Iterator[Part]:
    head = content[:4000].replace(b"\0", b"").lower()
    is_html = (
        b"<html" in head or b"<!doctype html" in head or name.lower().endswith((".html", ".htm"))
    )
    root = parse_html(content, name) if is_html else parse_xml(content, name)
    if _tag(root) not in _DIALECTS:
        raise InputError(
            name, f"expected JATS, USPTO XML or HTML, got XML with the root <{_tag(root)}>"
        )
    walker = _Walker(_DIALECTS[_tag(root)], store)
    parts = walker.read(root)
    yield from without_references(parts) if _tag(root) == "html" else parts
    yield from store.notes()
    if walker.unknown_entities:
        yield Note(
            f"XML entities were left unresolved: {', '.join(sorted(walker.unknown_entities))}"
        )


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _is_mostly_links(element: Element) -> bool:
    def length(part: Element) -> int:
        return len("".join("".join(map(str, part.itertext())).split()))

    linked = sum(map(length, element.iterfind(".//a[@href]")))
    return linked > 0.7 * length(element) and element.find(".//img") is None


class _Walker:
    def __init__(self, dialect: Dialect, store: FigureStore) -> None:
        self.unknown_entities: set[str] = set()
        self._dialect = dialect
        self._store = store
        self._flow = Flow()

    def read(self, root: Element) -> Iterator[Part]:
        yield from self._walk(root, "paragraph", None, is_raised=False)
        yield from self._flow.flush("paragraph")

    def _walk(
        self, element: Element, outer: BlockKind, figure: str | None, *, is_raised: bool
    ) -> Iterator[Part]:
        dialect, tag, flow = self._dialect, _tag(element), self._flow
        if isinstance(element, etree._Entity):
            flow.add(self._character(element.text or ""))
        if not tag or tag in dialect.skipped or self._is_furniture(element):
            return
        kind = (
            outer
            if outer in ("caption", "cell") and tag == "title"
            else dialect.kinds.get(tag, outer)
        )
        is_block = tag in dialect.blocks or tag in dialect.kinds
        if is_block:
            yield from flow.flush(outer)
        if tag in _NUMBERED_FIGURE:
            figure = element.get("id")
        if attributes := dialect.figures.get(tag):
            reference = next(filter(None, map(element.get, attributes)), "")
            yield from self._store.by_reference(reference, figure)
        is_raised = is_raised or tag == "sup"
        is_cited = element.get("ref-type") == "bibr" and not is_raised and not len(element)
        flow.add(" " if tag == "br" else element.text, is_raised=is_raised or is_cited)
        for child in element:
            yield from self._walk(child, kind, figure, is_raised=is_raised)
            flow.add(child.tail, is_raised=is_raised)
        if is_block:
            yield from flow.flush(kind)

    def _character(self, entity: str) -> str:
        """Look up the standard names of characters, but never what a document defines."""
        if (character := html.unescape(entity)) != entity:
            return character
        self.unknown_entities.add(entity)
        return entity

    def _is_furniture(self, element: Element) -> bool:
        if self._dialect is not _HTML or _tag(element) in ("html", "body", "main", "article"):
            return False
        if _tag(element) in ("ul", "ol") and _is_mostly_links(element):
            return True
        names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
        # A wrapper such as "has-side-menu" may hold the article itself.
        return bool(_FURNITURE.search(names)) and not element.xpath(".//h1|.//main|.//article")
