"""A document's passages as one text, with the way from its offsets back to the page."""

import re
from bisect import bisect_right
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from chemner import boxes
from chemner.documents.parts import Passage
from chemner.results import Block, Box

_PARAGRAPH = re.compile(r"\S(?:[^\r\n]|(?:\r\n?+|\n)(?![ \t]*[\r\n]))*+")


class Body:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._parts: list[str] = []
        self.length = 0
        self._starts: list[int] = []
        self._places: list[tuple[int | None, NDArray[np.float32] | None]] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, passage: Passage) -> None:
        if self._parts:
            self._append("\n" if self._runs_on(passage) else "\n\n")
        start = self.length
        self._starts.append(start)
        self._places.append((passage.page, passage.boxes))
        self._append(passage.text)
        self.blocks += [
            Block(
                start=start + found.start(),
                end=start + found.start() + len(found[0].rstrip()),
                kind=passage.kind,
                page=passage.page,
            )
            for found in _PARAGRAPH.finditer(passage.text)
        ]

    def locate(self, start: int, end: int) -> tuple[int | None, tuple[Box, ...]]:
        """The page on which a span begins, and its box on each line of that page."""
        first = bisect_right(self._starts, start) - 1
        page = self._places[first][0]
        found = []
        for index in range(first, bisect_right(self._starts, end - 1)):
            own_page, places = self._places[index]
            if places is None or own_page != page:
                continue
            offset, text = self._starts[index], self._parts[2 * index]
            positions = range(max(start - offset, 0), min(end - offset, len(text)))
            for is_break, line in groupby(positions, lambda at, text=text: text[at] == "\n"):  # type: ignore[misc]
                own = places[list(line)]
                own = own[~np.isnan(own[:, 0])]
                if len(own) and not is_break:
                    found.append(boxes.rounded((*own[:, :2].min(0), *own[:, 2:].max(0))))
        return page, tuple(found)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self.length += len(text)

    def _runs_on(self, passage: Passage) -> bool:
        """A sentence may go on in the next column or on the next page."""
        before = self._parts[-1]
        is_printed = passage.boxes is not None and bool(self.blocks)
        is_prose = (
            is_printed and passage.kind == self.blocks[-1].kind == "paragraph" and len(before) > 40
        )
        return is_prose and (
            before[-1] == "-" or (before[-1] not in ".:!?" and passage.text[0].islower())
        )
