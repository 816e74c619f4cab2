"""Gathering runs of marked-up text into passages."""

import re
from collections.abc import Iterator

from chemner.documents.parts import Passage, is_caption, is_citation
from chemner.results import BlockKind


class Flow:
    def __init__(self) -> None:
        self._runs: list[tuple[str, bool]] = []

    def add(self, text: str | None, *, is_raised: bool = False) -> None:
        if text and is_raised and self._runs and self._runs[-1][1]:
            text = self._runs.pop()[0] + text
        if text:
            self._runs.append((text, is_raised))

    def flush(self, kind: BlockKind) -> Iterator[Passage]:
        runs, self._runs = self._runs, []
        parts: list[str] = []
        for index, (run, is_raised) in enumerate(runs):
            after = runs[index + 1][0] if index + 1 < len(runs) else ""
            if is_raised and is_citation("".join(parts[-4:]), run.strip(), after):
                run = f" [{run.strip(' []')}]"
            parts.append(run)
        if text := re.sub(r"\s+", " ", "".join(parts)).strip():
            yield Passage(text, "caption" if kind == "paragraph" and is_caption(text) else kind)
