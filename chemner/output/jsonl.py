"""JSON Lines: one record for each input, holding its results or its error."""

import json
import os
from collections.abc import Iterator
from typing import Any

from chemner.errors import InputError
from chemner.results import Block, Compound, Extraction, Mention, Structure, Table

FORMAT_VERSION = 1

Outcome = Extraction | InputError


def to_record(outcome: Outcome, table: Table = "compounds") -> dict[str, Any]:
    """The whole extraction or, for the table of mentions or of structures, that list alone."""
    record = {"format_version": FORMAT_VERSION, "source": outcome.source}
    if isinstance(outcome, InputError):
        return record | {"error": outcome.cause}
    if table == "compounds":
        return record | outcome.to_dict()
    return record | {table: [item.to_dict() for item in getattr(outcome, table)]}


def to_line(outcome: Outcome, table: Table = "compounds") -> str:
    # ASCII alone, so that no reader mistakes the encoding or splits at a Unicode line separator.
    return json.dumps(to_record(outcome, table)) + "\n"


def from_record(record: dict[str, Any]) -> Outcome:
    if record.get("error") is not None:
        return InputError(record["source"], record["error"])
    return Extraction(
        source=record["source"],
        text=record.get("text", ""),
        blocks=tuple(Block(**block) for block in record.get("blocks", ())),
        compounds=tuple(
            Compound(**(_frozen(c) | _members(c))) for c in record.get("compounds", ())
        ),
        warnings=tuple(record.get("warnings", ())),
        **_members(record),
    )


def mention_from_dict(record: dict[str, Any]) -> Mention:
    return Mention(**_frozen(record))


def read_jsonl(path: str | os.PathLike[str]) -> Iterator[Outcome]:
    """Lazily read what chemner wrote: an `Extraction` for each input, or its `InputError`."""
    try:
        with open(path, "rb") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    yield _parse(line, f"{os.fspath(path)}:{number}")
    except OSError as error:
        raise InputError(os.fspath(path), str(error.strerror).lower()) from error


def _parse(line: bytes, place: str) -> Outcome:
    try:
        record = json.loads(line)
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(
                place,
                f"format {record['format_version']} is newer than this release; upgrade chemner",
            )
        return from_record(record)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(place, f"not a chemner record ({error!r})") from error


def _members(record: dict[str, Any]) -> dict[str, Any]:
    return {
        "mentions": tuple(mention_from_dict(item) for item in record.get("mentions", ())),
        "structures": tuple(Structure(**_frozen(item)) for item in record.get("structures", ())),
    }


def _frozen(record: dict[str, Any]) -> dict[str, Any]:
    def freeze(value: object) -> object:
        return tuple(map(freeze, value)) if isinstance(value, list | tuple) else value

    return {name: freeze(value) for name, value in record.items()}
