"""Readers for annotated text: CoNLL, brat, PubTator, JSON Lines and CHEMDNER's own format."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from chemner.errors import InputError
from chemner.files import read_text
from chemner.text.labels import KINDS
from chemner.text.sentences import NUMBER

Labels = Collection[str] | None
"""The labels that mean a chemical. None is all of them."""
_TAG = re.compile(r"O|([BIESLU])(?:-(.+))?")
_OFFSET = r"([0-9]{1,9})"
_BRAT_MENTION = re.compile(rf"T\S+\s+(\S+)\s+((?:{_OFFSET}\s+{_OFFSET};?)+)\s(.*)")
_PUBTATOR_TEXT = re.compile(r"([^|\t]+)\|[ta]\|(.*)")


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


def read_files(paths: Iterable[str | Path], labels: Labels = None) -> list[Annotated]:
    """Tell each format by its name. A folder holds brat's files."""
    documents = []
    for path in map(Path, paths):
        name = path.name.lower()
        if path.is_dir():
            files = [file for file in sorted(path.rglob("*")) if file.suffix.lower() == ".ann"]
            found = [read_brat(file, labels) for file in files]
        elif name.endswith(".ann"):
            found = [read_brat(path, labels)]
        elif name.endswith((".jsonl", ".ndjson")):
            found = read_json_lines(path, labels)
        elif "pubtator" in name:
            found = read_pubtator(path, labels)
        else:
            found = read_conll(path, labels)
        if not any(document.spans for document in found):
            wanted = f" labelled {' or '.join(sorted(labels))}" if labels else ""
            raise InputError(str(path), f"holds no mention{wanted}")
        documents += found
    return documents


def read_conll(path: Path, labels: Labels) -> list[Annotated]:
    """A sentence is its tokens joined by spaces, with 10 for the number mark."""
    sentences: list[Annotated] = []
    text, open_label = "", None
    spans: list[Span] = []
    for place, line in [*_all_lines(path), ("", "")]:
        fields = line.split()
        if not fields or fields[0] == "-DOCSTART-":
            if text:
                sentences.append(Annotated(text[:-1], spans))
            text, spans, open_label = "", [], None
            continue
        # Where Matscholar's token held a space, the token or the tag is blank.
        if len(fields) < 2 and line[0].isspace() and _TAG.fullmatch(fields[0]):
            continue
        if len(fields) < 2 and " " in line:
            fields.append("O")
        if len(fields) < 2 or not (tag := _TAG.fullmatch(fields[-1])):
            raise InputError(place, f"expected a token and a tag such as B-X or O, got {line!r}")
        start, label = len(text), tag[2] or ""
        text += fields[0].replace(NUMBER, "10") + " "
        is_wanted = tag[1] is not None and (labels is None or label in labels)
        if is_wanted:
            goes_on = tag[1] in "IEL" and label == open_label
            spans.append(Span(spans.pop().start if goes_on else start, len(text) - 1))
        open_label = label if is_wanted and tag[1] in "BI" else None
    return sentences


def read_brat(path: Path, labels: Labels) -> Annotated:
    """A mention in several parts is taken from its first start to its last end."""
    beside = [path.with_suffix(suffix) for suffix in (".txt", ".TXT")]
    saved = read_text(next(filter(Path.exists, beside), beside[0]))
    try:
        return _brat_document(path, saved, labels)
    except InputError:
        # brat counts a CRLF as one character or as two, by its version.
        if "\r\n" not in saved:
            raise
        return _brat_document(path, saved.replace("\r\n", "\n"), labels)


def _brat_document(path: Path, text: str, labels: Labels) -> Annotated:
    spans = []
    for place, line in _lines(path):
        if line[0] in "REAMN#*":
            continue
        if not (match := _BRAT_MENTION.fullmatch(line)):
            raise InputError(place, f"expected an id, a label, offsets and a text, got {line!r}")
        offsets = list(map(int, re.findall(_OFFSET, match[2])))
        parts = [text[a:b] for a, b in zip(offsets[::2], offsets[1::2], strict=False)]
        if " ".join(parts).split() != match[5].split() or offsets != sorted(offsets):
            raise InputError(place, f"the offsets hold {' '.join(parts)!r}, not {match[5]!r}")
        if labels is None or match[1] in labels:
            spans.append(_span(place, text, offsets[0], offsets[-1]))
    return Annotated(text, spans)


def read_pubtator(path: Path, labels: Labels) -> list[Annotated]:
    parts: dict[str, list[str]] = defaultdict(list)
    spans: dict[str, list[Span]] = defaultdict(list)
    for place, line in _lines(path):
        if match := _PUBTATOR_TEXT.fullmatch(line):
            parts[match[1]].append(match[2])
            continue
        key, *fields = line.split("\t")
        is_relation = len(fields) >= 3 and not fields[0].isdecimal()
        if key not in parts or not (is_relation or len(fields) >= 4):
            cause = (
                "expected a title, an abstract, or a mention or relation in tab-separated fields"
            )
            raise InputError(place, f"{cause} after its title")
        if not is_relation and (labels is None or fields[3] in labels):
            text = "\n".join(parts[key])
            spans[key].append(_checked_span(place, text, (fields[0], fields[1]), fields[2]))
    return [Annotated("\n".join(lines), spans[key]) for key, lines in parts.items()]


def read_json_lines(path: Path, labels: Labels) -> list[Annotated]:
    documents = []
    for place, line in _lines(path):
        try:
            record = json.loads(line)
            if not isinstance(text := record["text"], str):
                raise TypeError("the text is no string")
            wanted = [s for s in record["spans"] if labels is None or s["label"] in labels]
            documents.append(
                Annotated(text, [_span(place, text, s["start"], s["end"]) for s in wanted])
            )
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(place, f"expected a record of text and spans ({error!r})") from error
    return documents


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


def _all_lines(path: Path) -> Iterator[tuple[str, str]]:
    # Not splitlines: abstracts hold Unicode line separators.
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), start=1):
        yield f"{path}:{number}", line


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    return ((place, line) for place, line in _all_lines(path) if line.strip())


def _span(place: str, text: str, start: int, end: int) -> Span:
    # A data frame writes whole numbers with a point.
    if not all(type(at) in (int, float) and at % 1 == 0 for at in (start, end)):
        raise InputError(place, f"expected whole numbers as offsets, got {start, end}")
    if not 0 <= start <= end <= len(text):
        raise InputError(place, f"expected offsets within {len(text)} characters, got {start, end}")
    return Span(int(start), int(end))


def _fields(place: str, line: str, count: int) -> list[str]:
    fields = line.split("\t")
    if len(fields) != count:
        raise InputError(place, f"expected {count} tab-separated fields, got {len(fields)}")
    return fields


def _checked_span(
    place: str, text: str, offsets: tuple[str, str], mention: str, *, shift: int = 0
) -> Span:
    if not all(re.fullmatch(_OFFSET, offset) for offset in offsets):
        raise InputError(place, f"expected two offsets, got {offsets}")
    start, end = (int(offset) + shift for offset in offsets)
    if text[start:end] != mention:
        raise InputError(place, f"the offsets hold {text[start:end]!r}, not {mention!r}")
    return _span(place, text, start, end)
