"""The text of scanned pages, by Tesseract."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from itertools import groupby

import cv2
import numpy as np

from chemner.documents.parts import Figure, Note, Part, Passage, is_caption
from chemner.documents.pdf_lines import NOWHERE
from chemner.image.geometry import Ink
from chemner.results import Box

_FEWEST_LETTERS = 12
_LEAST_SURE_WORD = 25
_HEAD_MARGIN = 0.1
_TIME_LIMIT = 120


def has_ocr() -> bool:
    return shutil.which("tesseract") is not None


def without_drawings(ink: Ink, drawings: list[Box]) -> Ink | None:
    """The rest of the picture, or None where too little is left to be text."""
    rest = ink.copy()
    for left, top, right, bottom in drawings:
        rest[int(top) : int(bottom) + 1, int(left) : int(right) + 1] = 0
    mask = cv2.threshold(rest, 127, 255, cv2.THRESH_BINARY)[1]
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    letters = sum(cv2.boundingRect(outline)[3] > 4 for outline in outlines)
    return rest if letters >= _FEWEST_LETTERS else None


def read_scan(ink: Ink, figure: Figure) -> Iterator[Part]:
    try:
        table = subprocess.run(
            ["tesseract", "stdin", "stdout", "tsv"],
            input=cv2.imencode(".pgm", 255 - ink)[1].tobytes(),
            capture_output=True,
            check=True,
            timeout=_TIME_LIMIT,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        ).stdout.decode()
    except subprocess.SubprocessError as error:
        yield Note(f"the text of page {figure.page} could not be read: {error}")
        return
    rows = [row.split("\t") for row in table.splitlines()[1:]]
    words = [row for row in rows if len(row) == 12 and row[11].strip()]
    for _, group in groupby(words, key=lambda row: row[2:4]):
        paragraph = list(group)
        lowest = max(int(word[7]) + int(word[9]) for word in paragraph) / len(ink)
        is_running_head = figure.name is None and len(paragraph) < 8 and lowest < _HEAD_MARGIN
        is_legible = np.mean([float(word[10]) for word in paragraph]) > _LEAST_SURE_WORD
        if is_legible and not is_running_head:
            yield _passage(paragraph, figure)


def _passage(words: list[list[str]], figure: Figure) -> Passage:
    text, places = "", []
    for index, word in enumerate(words):
        if index:
            text += " " if word[4] == words[index - 1][4] else "\n"
            places.append(NOWHERE)
        left, top, width, height = (int(value) * figure.unit for value in word[6:10])
        step = width / len(word[11])
        text += word[11]
        places += [
            (left + i * step, top, left + (i + 1) * step, top + height)
            for i in range(len(word[11]))
        ]
    kind = "caption" if is_caption(text) else "paragraph"
    return Passage(text, kind, figure.page, np.array(places, np.float32))  # type: ignore[arg-type]
