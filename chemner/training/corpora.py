"""Readers for the annotated text corpora, and their splits."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from chemner.errors import InputError
from chemner.files import read_text
from chemner.text.labels import KINDS

Split = Literal["train", "dev", "test"]
CORPORA = ("chemdner", "matscholar", "bc5cdr", "mulms", "mspt")
_CHEMDNER_SPLIT_SEED = 0


class Span(NamedTuple):
    start: int
    end: int
    kind: str | None = None


@dataclass(frozen=True)
class Annotated:
    text: str
    spans: list[Span]
    unsure: list[Span] = field(default_factory=list)
    """Stretches that training says nothing about."""


def read_corpus(data: Path, name: str, split: Split) -> list[Annotated]:
    folder = data / "text" / name
    if name == "chemdner":
        return _chemdner_split(folder, split)
    if name == "matscholar":
        return read_conll(folder / f"{split}.txt", label="MAT")
    if name == "bc5cdr":
        part = {"train": "Training", "dev": "Development", "test": "Test"}[split]
        return read_pubtator(folder / f"CDR_{part}Set.PubTator.txt", label="Chemical")
    return read_json_lines(folder / f"{split}.jsonl", labels={"MAT", "Material"})


def _chemdner_split(folder: Path, split: Split) -> list[Annotated]:
    if split == "test":
        return read_chemdner(folder, "evaluation")
    documents = read_chemdner(folder, "training") + read_chemdner(folder, "development")
    random.Random(_CHEMDNER_SPLIT_SEED).shuffle(documents)
    tenth = len(documents) // 10
    return documents[:tenth] if split == "dev" else documents[tenth:]


def read_chemdner(folder: Path, part: str) -> list[Annotated]:
    """A document is its title, a newline and its abstract."""
    documents: dict[str, Annotated] = {}
    for place, line in _lines(folder / f"{part}.abstracts.txt"):
        key, title, abstract = _fields(place, line, 3)
        documents[key] = Annotated(f"{title}\n{abstract}", [])
    for place, line in _lines(folder / f"{part}.annotations.txt"):
        key, section, start, end, mention, kind = _fields(place, line, 6)
        if key not in documents:
            raise InputError(place, f"no abstract has the id {key}")
        text = documents[key].text
        shift = text.index("\n") + 1 if section == "A" else 0
        span = _checked_span(place, text, (start, end), mention, shift=shift)
        known_kind = kind.lower() if kind.lower() in KINDS else None
        documents[key].spans.append(span._replace(kind=known_kind))
    return list(documents.values())


def read_conll(path: Path, *, label: str) -> list[Annotated]:
    """A sentence is its tokens joined by spaces, with 10 for Matscholar's number mark."""
    sentences: list[Annotated] = []
    text = ""
    spans: list[Span] = []
    for number, line in enumerate([*read_text(path).split("\n"), ""], start=1):
        fields = line.split()
        if not fields:
            if text:
                sentences.append(Annotated(text[:-1], spans))
            text, spans = "", []
            continue
        # Where Matscholar's token held a space, the token or the tag is blank.
        if len(fields) < 2 and line[0].isspace():
            continue
        if len(fields) < 2 and " " in line:
            fields.append("O")
        if len(fields) < 2:
            raise InputError(f"{path}:{number}", f"expected a token and a tag, got {line!r}")
        start = len(text)
        text += fields[0].replace("<nUm>", "10") + " "
        if fields[-1] == f"I-{label}" and spans and spans[-1].end == start - 1:
            start = spans.pop().start
        if fields[-1] in (f"B-{label}", f"I-{label}"):
            spans.append(Span(start, len(text) - 1))
    return sentences


def read_pubtator(path: Path, *, label: str) -> list[Annotated]:
    parts: dict[str, list[str]] = defaultdict(list)
    spans: dict[str, list[Span]] = defaultdict(list)
    for place, line in _lines(path):
        key, *rest = line.split("|", 2)
        if len(rest) == 2 and rest[0] in ("t", "a"):
            parts[key].append(rest[1])
            continue
        fields = line.split("\t")
        if len(fields) < 4:
            raise InputError(place, "expected a title, an abstract, a mention or a relation")
        if fields[4:5] == [label]:
            text = "\n".join(parts[fields[0]])
            spans[fields[0]].append(_checked_span(place, text, (fields[1], fields[2]), fields[3]))
    return [Annotated("\n".join(lines), spans[key]) for key, lines in parts.items()]


def read_json_lines(path: Path, *, labels: set[str]) -> list[Annotated]:
    documents = []
    for place, line in _lines(path):
        try:
            record = json.loads(line)
            spans = [Span(s["start"], s["end"]) for s in record["spans"] if s["label"] in labels]
            documents.append(Annotated(record["text"], spans))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(place, f"expected a record of text and spans ({error!r})") from error
    return documents


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    # Not splitlines: abstracts hold Unicode line separators.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            yield f"{path}:{number}", line.removesuffix("\r")


def _fields(place: str, line: str, count: int) -> list[str]:
    fields = line.split("\t")
    if len(fields) != count:
        raise InputError(place, f"expected {count} tab-separated fields, got {len(fields)}")
    return fields


def _checked_span(
    place: str, text: str, offsets: tuple[str, str], mention: str, *, shift: int = 0
) -> Span:
    if not all(offset.isdecimal() for offset in offsets):
        raise InputError(place, f"expected two offsets, got {offsets}")
    start, end = (int(offset) + shift for offset in offsets)
    if text[start:end] != mention:
        raise InputError(place, f"the offsets hold {text[start:end]!r}, not {mention!r}")
    return Span(start, end)
