"""From a page's segments to paragraphs in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chemner import boxes
from chemner.documents.pdf_lines import NOWHERE, Segment
from chemner.results import Box

_NEIGHBOURS = 60
"""How many segments further down a segment's next line may be."""


@dataclass
class Paragraph:
    lines: list[list[Segment]]
    has_neighbours: bool = False
    """It stands in a row with others, as a table's cell does."""

    @cached_property
    def text(self) -> str:
        return "\n".join(" ".join(segment.text for segment in line) for line in self.lines)

    @property
    def size(self) -> float:
        return max(self.lines[0], key=lambda segment: len(segment.text)).size

    @cached_property
    def box(self) -> Box:
        return boxes.union(segment.box for line in self.lines for segment in line)

    def character_boxes(self) -> list[Box]:
        return [box for line in self.lines for s in line for box in (*s.boxes, NOWHERE)][:-1]


def paragraphs(segments: list[Segment]) -> list[Paragraph]:
    found: list[Paragraph] = []
    for turns in sorted({segment.quarter_turns for segment in segments}):
        own = sorted((s for s in segments if s.quarter_turns == turns), key=lambda s: s.baseline)
        for column in _in_reading_order(_columns(own)):
            found += _split(_lines(column))
    short = [paragraph for paragraph in found if len(paragraph.text) < 60]
    baselines = np.array([paragraph.lines[0][0].baseline for paragraph in short])
    for paragraph, baseline in zip(short, baselines, strict=True):
        paragraph.has_neighbours = bool((abs(baselines - baseline) < 1).sum() > 1)
    return found


def _columns(segments: list[Segment]) -> list[list[Segment]]:
    """Join segments that stand one under the other at the page's usual distance."""
    pairs = [
        (upper, lower, (below.baseline - above.baseline) / above.size)
        for upper, above in enumerate(segments)
        for lower, below in enumerate(segments[upper + 1 : upper + _NEIGHBOURS], start=upper + 1)
        if 0.7 * above.size < below.baseline - above.baseline < 2.6 * above.size
        and below.left < above.right
        and above.left < below.right
        and 0.88 < below.size / above.size < 1.13
    ]
    pitches: dict[int, float] = {}
    for upper, _, pitch in pairs:
        if len(segments[upper].text) > 30:
            pitches.setdefault(upper, pitch)
    widest = max(1.5, 1.15 * float(np.median(list(pitches.values()) or [1.2])))
    parents = list(range(len(segments)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for upper, lower, pitch in pairs:
        if pitch < widest:
            parents[root(lower)] = root(upper)
    columns: dict[int, list[Segment]] = {}
    for index, segment in enumerate(segments):
        columns.setdefault(root(index), []).append(segment)
    return list(columns.values())


def _extent(column: list[Segment]) -> Box:
    return boxes.union(
        (s.left, s.baseline - 0.7 * s.size, s.right, s.baseline + 0.1 * s.size) for s in column
    )


def _in_reading_order(columns: list[list[Segment]]) -> Iterator[list[Segment]]:
    """Cut the page again and again: between columns of prose where it can be, else between rows."""
    waiting = [[(_extent(column), column) for column in columns]]
    while waiting:
        group = waiting.pop()
        across, down = _cut(group, 0), _cut(group, 1)
        is_prose = all(
            any(len(s.text) > 25 for _, column in part for s in column) for part in across
        )
        if len(across) > 1 and (is_prose or len(down) == 1):
            waiting += reversed(across)
        elif len(down) > 1:
            waiting += reversed(_rejoined(down))
        else:
            yield from (column for _, column in group)


_Placed = list[tuple[Box, list[Segment]]]


def _cut(group: _Placed, axis: int) -> list[_Placed]:
    parts: list[_Placed] = []
    reach = -np.inf
    for item in sorted(group, key=lambda item: item[0][axis]):
        if item[0][axis] > reach:
            parts.append([])
        parts[-1].append(item)
        reach = max(reach, item[0][axis + 2])
    return parts


def _rejoined(rows: list[_Placed]) -> list[_Placed]:
    """Two columns may happen to have a gap at the same height, and still run on below it."""
    joined = [rows[0]]
    for row in rows[1:]:
        if len(_cut(joined[-1], 0)) > 1 and len(_cut(joined[-1] + row, 0)) > 1:
            joined[-1] = joined[-1] + row
        else:
            joined.append(row)
    return joined if len(joined) > 1 else rows


def _lines(column: list[Segment]) -> list[list[Segment]]:
    lines: list[list[Segment]] = []
    for segment in column:
        if lines and segment.baseline - lines[-1][0].baseline < 0.5 * segment.size:
            lines[-1].append(segment)
        else:
            lines.append([segment])
    return [sorted(line, key=lambda segment: segment.left) for line in lines]


def _split(lines: list[list[Segment]]) -> Iterator[Paragraph]:
    """A paragraph ends where the next word would have had room; in a table, with each line."""
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    starts = [line[0].text[0] for line in lines]
    is_narrow = right - left < 14 * lines[0][0].size
    is_list = is_narrow and len(lines) > 3 and sum(map(str.islower, starts)) < 0.3 * len(lines)
    start = 0
    for end, (line, following) in enumerate(pairwise(lines), start=1):
        size = line[0].size
        room = right - line[-1].right
        is_centred = abs(line[0].left - left - room) < size < room
        needs = following[0].first_word_width + 2 * size
        if (is_list or (room > needs and not is_centred)) and not line[-1].text.endswith("-"):
            yield Paragraph(lines[start:end])
            start = end
    yield Paragraph(lines[start:])
