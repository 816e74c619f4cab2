"""From a PDF page's characters to stretches of text on one line."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from chemner import boxes
from chemner.documents.parts import is_citation
from chemner.results import Box

NOWHERE: Box = (math.nan,) * 4
_WORD_GAP = 0.14
_COLUMN_GAP = 1.1
# PDFium gives these for a hyphen at a line's end.
_HYPHENS = {"\x02": "-", "\ufffe": "-"}


class Glyph(NamedTuple):
    """`left`, `right` and `baseline` are measured along and across its own line of writing."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    quarter_turns: int
    box: Box


@dataclass
class Segment:
    text: str
    boxes: list[Box]
    left: float
    right: float
    baseline: float
    size: float
    quarter_turns: int
    first_word_width: float

    @property
    def box(self) -> Box:
        return boxes.union(box for box in self.boxes if box is not NOWHERE)


def read_segments(page: pdfium.PdfPage) -> list[Segment]:
    textpage = page.get_textpage()
    try:
        return [_segment(run) for run in _runs(_glyphs(page, textpage))]
    finally:
        textpage.close()


def _glyphs(page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> Iterator[Glyph]:
    left, bottom, right, top = page.get_bbox()
    # Points are complex numbers with y down. This turns the page as it is shown.
    turn = 1j ** (page.get_rotation() // 90)
    corners = [complex(x, -y) * turn for x in (left, right) for y in (bottom, top)]
    origin = complex(min(c.real for c in corners), min(c.imag for c in corners))
    x, y, rectangle, matrix = (
        ctypes.c_double(),
        ctypes.c_double(),
        pdfium_c.FS_RECTF(),
        pdfium_c.FS_MATRIX(),
    )
    handle, high_surrogate = textpage.raw, 0
    for index in range(textpage.count_chars()):
        code = pdfium_c.FPDFText_GetUnicode(handle, index)
        if 0xD800 <= code < 0xDC00:
            high_surrogate = code
            continue
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + ((high_surrogate & 0x3FF) << 10) + (code & 0x3FF)
        text = chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
        # PDFium's guesses at spaces and line ends break formulae at their subscripts.
        if text.isspace() and pdfium_c.FPDFText_IsGenerated(handle, index):
            continue
        pdfium_c.FPDFText_GetLooseCharBox(handle, index, rectangle)
        pdfium_c.FPDFText_GetCharOrigin(handle, index, x, y)
        pdfium_c.FPDFText_GetMatrix(handle, index, matrix)
        size = pdfium_c.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
        way = complex(matrix.a, -matrix.b) * turn
        quarter_turns = round(math.atan2(way.imag, way.real) / (math.pi / 2)) % 4
        one = complex(rectangle.left, -rectangle.top) * turn - origin
        other = complex(rectangle.right, -rectangle.bottom) * turn - origin
        upright = (1, -1j, -1, 1j)[quarter_turns]
        start = (complex(x.value, -y.value) * turn - origin) * upright
        box = (
            min(one.real, other.real),
            min(one.imag, other.imag),
            max(one.real, other.real),
            max(one.imag, other.imag),
        )
        end = max((one * upright).real, (other * upright).real)
        yield Glyph(
            _HYPHENS.get(text, text),
            start.real,
            end,
            start.imag,
            abs(size) or 1.0,
            quarter_turns,
            box,
        )


def _runs(glyphs: Iterator[Glyph]) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    for glyph in glyphs:
        if glyph.text.isspace():
            run += [glyph._replace(text=" ")] * bool(run and run[-1].text != " ")
            continue
        if run:
            last = run[-2] if run[-1].text == " " else run[-1]
            size = max(glyph.size, last.size, run[0].size)
            is_same_line = (
                glyph.quarter_turns == last.quarter_turns
                and abs(glyph.baseline - last.baseline) < 0.75 * size
            )
            if not (is_same_line and -1.5 * size < glyph.left - last.right < _COLUMN_GAP * size):
                yield run
                run = []
            elif last is run[-1] and glyph.left - last.right > _WORD_GAP * size:
                run.append(glyph._replace(text=" "))
        run.append(glyph)
    if run:
        yield run


def _segment(run: list[Glyph]) -> Segment:
    run = run[:-1] if run[-1].text == " " else run
    main = sorted(run, key=lambda glyph: glyph.size)[len(run) * 3 // 4]
    if len(run) < 8:
        main = max(run, key=lambda glyph: glyph.size)

    def is_raised(glyph: Glyph) -> bool:
        return glyph.text != " " and main.baseline - glyph.baseline > 0.2 * main.size

    groups = [(raised, list(group)) for raised, group in groupby(run, is_raised)]
    text, places = "", []
    for number, (raised, group) in enumerate(groups):
        written = "".join(glyph.text for glyph in group)
        own = [NOWHERE if glyph.text == " " else glyph.box for glyph in group]
        after = groups[number + 1][1][0].text if number + 1 < len(groups) else ""
        if raised and is_citation(text, written, after) and written[0] != "[":
            written, own = f" [{written}]", [NOWHERE, NOWHERE, *own, NOWHERE]
        text += written
        places += own
    word_end = next((i for i, g in enumerate(run) if g.text == " "), len(run))
    first_word_width = run[word_end - 1].right - run[0].left
    return Segment(
        text,
        places,
        run[0].left,
        run[-1].right,
        main.baseline,
        main.size,
        main.quarter_turns,
        first_word_width,
    )
