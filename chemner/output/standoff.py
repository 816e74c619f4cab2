"""Mentions for annotation tools: PubTator and brat."""

import re
from collections.abc import Iterable, Iterator

from chemner.output.jsonl import Outcome
from chemner.results import Extraction, Table

_BREAKS = re.compile(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


def pubtator_chunks(outcomes: Iterable[Outcome], _: Table) -> Iterator[str]:
    """The first line is the title. Each line break becomes one space, so that offsets hold."""
    for result in outcomes:
        if isinstance(result, Extraction):
            key = re.sub(r"[\s|]", "_", result.source)
            cut = result.text.find("\n")
            text = _BREAKS.sub(" ", result.text)
            if cut < 0 or any(m.start < cut < m.end for m in result.mentions):
                cut = len(text)
            yield f"{key}|t|{text[:cut]}\n{key}|a|{text[cut + 1 :]}\n"
            for m in result.mentions:
                fields = key, m.start, m.end, text[m.start : m.end], "Chemical", m.inchikey or "-"
                yield "\t".join(map(str, fields)) + "\n"
            yield "\n"


def brat_annotations(result: Extraction) -> Iterator[str]:
    """A mention that crosses a line end has one fragment on each line, as brat requires."""
    for number, mention in enumerate(result.mentions, start=1):
        pieces = list(re.finditer(r"\S(?:[^\r\n\t]*\S)?", mention.text))
        spans = ";".join(f"{mention.start + p.start()} {mention.start + p.end()}" for p in pieces)
        yield f"T{number}\tChemical {spans}\t{' '.join(piece[0] for piece in pieces)}\n"
