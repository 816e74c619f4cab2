"""Parsing XML and HTML, within limits and without fetching anything."""

import codecs
import re

from lxml import etree

from chemner.errors import InputError
from chemner.files import decode, reading

Element = etree._Element

MAX_MARKUP_BYTES = 200 << 20
MAX_DEPTH = 250
_DECLARED = re.compile(rb"""(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""")
_TOO_DEEP = f"nested more deeply than the limit of {MAX_DEPTH} elements"


def parse_xml(content: bytes, name: str) -> Element:
    _refuse_large(content, name)
    # Without huge_tree, a text or an embedded picture may have only 10 MB.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True
    )
    try:
        return _shallow(etree.fromstring(content, parser), name)
    except etree.XMLSyntaxError as error:
        cause = _TOO_DEEP if "depth" in error.msg else f"malformed XML: {error.msg}"
        raise InputError(name, cause) from error


def parse_html(content: bytes, name: str) -> Element:
    _refuse_large(content, name)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(_html_text(content, name).encode(), parser)
    if root is None:
        raise InputError(name, "HTML that is empty")
    _shallow(root, name)
    if fatal := list(parser.error_log.filter_from_fatals()):  # type: ignore[attr-defined]
        raise InputError(name, f"HTML that cannot be read whole: {fatal[0].message}")
    return root


def _html_text(content: bytes, name: str) -> str:
    """Left to itself, the parser reads on as Latin-1 wherever it is unsure."""
    declared = _DECLARED.search(content[:8000])
    if not declared or content.startswith(codecs.BOM_UTF8):
        return decode(content, name)
    # As the HTML standard has it.
    encoding = re.sub(
        r"(?i)^(?:iso-8859-1|latin-?1|(?:us-)?ascii)$", "cp1252", declared[1].decode()
    )
    try:
        with reading(name):
            return content.decode(re.sub(r"(?i)^utf-?16.*", "utf-8", encoding))
    except LookupError as error:
        raise InputError(name, f"declares the unknown encoding {encoding}") from error


def _refuse_large(content: bytes, name: str) -> None:
    if len(content) > MAX_MARKUP_BYTES:
        raise InputError(name, f"more markup than the limit of {MAX_MARKUP_BYTES >> 20} MiB")


def _shallow(root: Element, name: str) -> Element:
    if root.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise InputError(name, _TOO_DEEP)
    return root
