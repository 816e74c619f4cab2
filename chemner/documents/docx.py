"""Word documents."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator

from chemner.documents.figures import FigureStore
from chemner.documents.flow import Flow
from chemner.documents.furniture import without_authors, without_references
from chemner.documents.parts import SYMBOL_FONT, Part
from chemner.documents.trees import MAX_MARKUP_BYTES, Element, parse_xml
from chemner.errors import InputError
from chemner.results import BlockKind

_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "instrText"}
_STYLES: dict[str, BlockKind] = {"title": "title", "heading": "heading", "caption": "caption"}


def read_docx(content: bytes, name: str) -> Iterator[Part]:
    try:
        reader = _Reader(zipfile.ZipFile(io.BytesIO(content)), name)
        yield from without_references(without_authors(reader.read()))
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError) as error:
        raise InputError(name, f"a damaged or encrypted DOCX file ({error})") from error


def _attribute(element: Element | None, name: str) -> str:
    found = () if element is None else element.items()
    return next((str(value) for key, value in found if re.sub(r"{.*}", "", str(key)) == name), "")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._members = set(archive.namelist())
        if "word/document.xml" not in self._members:
            raise InputError(name, "a ZIP archive, but not a Word document")
        self._archive = archive
        self._name = name
        self._store = FigureStore(None)
        self._flow = Flow()
        self._targets = {
            link.get("Id"): link.get("Target", "")
            for link in self._children("word/_rels/document.xml.rels")
        }
        # A style's id is in the author's language; its name is in English.
        self._style_names = {
            _attribute(style, "styleId"): _attribute(style.find("{*}name"), "val").lower()
            for style in self._children("word/styles.xml")
        }

    def read(self) -> Iterator[Part]:
        for member in ("document", "footnotes"):
            for element in self._children(f"word/{member}.xml"):
                yield from self._walk(element, "paragraph")
        yield from self._store.notes()

    def _member(self, path: str) -> bytes:
        if path not in self._members:
            return b""
        if self._archive.getinfo(path).file_size > MAX_MARKUP_BYTES:
            raise InputError(
                self._name, f"{path} unpacks to more than {MAX_MARKUP_BYTES >> 20} MiB"
            )
        return self._archive.read(path)

    def _children(self, path: str) -> list[Element]:
        content = self._member(path)
        return list(parse_xml(content, self._name)) if content else []

    def _walk(self, element: Element, kind: BlockKind) -> Iterator[Part]:
        tag = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else "del"
        if tag in _SKIPPED:
            return
        if tag == "tc":
            kind = "cell"
        elif tag == "p":
            yield from self._flow.flush(kind)
            style = _attribute(element.find("{*}pPr/{*}pStyle"), "val")
            kind = _STYLES.get(
                self._style_names.get(style, style.lower()).rstrip(" 123456789"), kind
            )
        elif tag in ("blip", "imagedata"):
            target = self._targets.get(
                _attribute(element, "embed") or _attribute(element, "id"), ""
            )
            path = posixpath.normpath(posixpath.join("word", target)).lstrip("/")
            yield from self._store.by_content(self._member(path), posixpath.basename(path))
        elif tag in ("t", "sym", *_CHARACTERS):
            self._add_text(element, tag)
        for child in element:
            yield from self._walk(child, kind)
        if tag == "p":
            yield from self._flow.flush(kind)

    def _add_text(self, element: Element, tag: str) -> None:
        run = next(element.iterancestors())
        text = _CHARACTERS.get(tag, element.text or "")
        if tag == "sym" and re.fullmatch(r"[0-9A-Fa-f]{4}", code := _attribute(element, "char")):
            text = chr(int(code, 16) & 0xFF)
        fonts = _attribute(element, "font"), _attribute(run.find("{*}rPr/{*}rFonts"), "ascii")
        if "Symbol" in fonts:
            text = text.translate(SYMBOL_FONT)
        position = _attribute(run.find("{*}rPr/{*}vertAlign"), "val")
        self._flow.add(text, is_raised=position == "superscript")
