"""PDF files, a page at a time."""

import math
import os
import re
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from chemner.documents.figures import chosen_pages
from chemner.documents.furniture import without_authors, without_references
from chemner.documents.ligatures import Ligatures
from chemner.documents.parts import Figure, Note, Part, Passage, is_caption
from chemner.documents.pdf_layout import Paragraph, paragraphs
from chemner.documents.pdf_lines import read_segments
from chemner.errors import InputError
from chemner.image.loading import to_ink
from chemner.results import BlockKind

_DRAWING_SCALE = 200 / 72
_SCAN_SCALE = 300 / 72
_MOST_PIXELS = 24_000_000
_MARGIN = 0.1
_FEWEST_CHARACTERS = 200
"""With fewer, a picture that fills the page is a scan under a stamp, not a figure."""

# PDFium is not safe from several threads, even on different documents.
_PDFIUM = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_PDFIUM.acquire, after_in_parent=_PDFIUM.release, after_in_child=_PDFIUM.release
    )


@dataclass
class _PageText:
    paragraphs: list[Paragraph]
    marginal: list[str | None]
    """For each paragraph in a margin, its text without digits."""


def read_pdf(content: bytes, name: str, pages: Collection[int] | None) -> Iterator[Part]:
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(content)
        except pdfium.PdfiumError as error:
            is_locked = error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
            cause = (
                "an encrypted PDF; save a copy without its password"
                if is_locked
                else "a damaged PDF"
            )
            raise InputError(name, cause) from error
    try:
        yield from without_references(without_authors(_Reader(document).read(name, pages)))
    finally:
        with _PDFIUM:
            document.close()


class _Reader:
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._document = document
        self._ligatures = Ligatures()
        self._texts: dict[int, _PageText] = {}
        with _PDFIUM:
            self._count = len(document)

    def read(self, name: str, pages: Collection[int] | None) -> Iterator[Part]:
        numbers = chosen_pages(self._count, pages, name)
        failures = 0
        for number in numbers:
            try:
                passages = list(map(self._ligatures.spell_out, self._passages(number)))
                figure = self._picture(number, sum(len(passage.text) for passage in passages))
            except pdfium.PdfiumError as error:
                failures += 1
                yield Note(f"page {number} could not be read: {error}")
                continue
            if figure:
                yield figure
            yield from passages
        if failures and failures == self._count:
            raise InputError(name, "a damaged PDF: none of its pages can be read")

    @contextmanager
    def _page(self, number: int) -> Iterator[pdfium.PdfPage]:
        with _PDFIUM:
            page = self._document[number - 1]
            try:
                yield page
            finally:
                page.close()

    def _text(self, number: int) -> _PageText:
        if number not in self._texts:
            with self._page(number) as page:
                segments, size = read_segments(page), page.get_size()
            found = paragraphs(segments)
            self._ligatures.learn(" ".join(paragraph.text for paragraph in found))
            self._texts[number] = _PageText(found, [_marginal(p, *size) for p in found])
        return self._texts[number]

    def _running_heads(self, number: int) -> set[str | None]:
        """Left and right pages differ, so look two pages each way."""
        self._texts = {n: text for n, text in self._texts.items() if n >= number - 2}
        heads: set[str | None] = {""}
        for other in range(max(1, number - 2), min(self._count, number + 2) + 1):
            try:
                heads.update(self._text(other).marginal if other != number else ())
            except pdfium.PdfiumError:
                continue  # That page is reported in its turn.
        return heads - {None}

    def _passages(self, number: int) -> Iterator[Passage]:
        text, heads = self._text(number), self._running_heads(number)
        kept = [
            p for p, key in zip(text.paragraphs, text.marginal, strict=True) if key not in heads
        ]
        if not kept:
            return
        sizes = np.repeat([p.size for p in kept], [len(p.text) for p in kept])
        usual = float(np.median(sizes))
        title = max(kept, key=lambda p: p.size * (len(p.text) > 15)) if number == 1 else None
        for paragraph in kept:
            kind = _kind(paragraph, usual, is_largest=paragraph is title)
            yield Passage(
                paragraph.text, kind, number, np.array(paragraph.character_boxes(), np.float32)
            )

    def _picture(self, number: int, characters: int) -> Figure | None:
        with self._page(number) as page:
            width, height = page.get_size()
            kinds = pdfium_c.FPDF_PAGEOBJ_PATH, pdfium_c.FPDF_PAGEOBJ_IMAGE
            has_graphics = is_covered = False
            for item in page.get_objects(filter=kinds):
                left, bottom, right, top = item.get_bounds()
                is_covered |= (
                    item.type == kinds[1] and (right - left) * (top - bottom) > 0.6 * width * height
                )
                # Rules and underlines alone make no drawing.
                has_graphics |= item.level > 0 or min(right - left, top - bottom) > 2.5
                if has_graphics and characters >= _FEWEST_CHARACTERS:
                    break
            if not has_graphics:
                return None
            is_scan = not characters or (is_covered and characters < _FEWEST_CHARACTERS)
            scale = min(
                _SCAN_SCALE if is_scan else _DRAWING_SCALE,
                math.sqrt(_MOST_PIXELS / (width * height)),
            )
            bitmap = page.render(scale=scale, rev_byteorder=True)
            image = bitmap.to_pil().copy()
            bitmap.close()
        return Figure(to_ink(image), page=number, unit=1 / scale, is_scan=is_scan)


def _marginal(paragraph: Paragraph, width: float, height: float) -> str | None:
    left, top, right, bottom = paragraph.box
    is_at_end = bottom < _MARGIN * height or top > (1 - _MARGIN) * height
    is_at_side = right < 0.07 * width or left > 0.93 * width
    is_brief = len(paragraph.lines) <= 2
    return re.sub(r"[\d\s]", "", paragraph.text) if is_brief and (is_at_end or is_at_side) else None


def _kind(paragraph: Paragraph, usual_size: float, *, is_largest: bool) -> BlockKind:
    if is_caption(paragraph.text):
        return "caption"
    if paragraph.size > 1.12 * usual_size and len(paragraph.text) < 300:
        return "title" if is_largest else "heading"
    return "cell" if paragraph.has_neighbours else "paragraph"
