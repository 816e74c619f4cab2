"""Choosing a format, and writing a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from chemner.errors import ChemnerError, InputError
from chemner.files import replacing
from chemner.output.jsonl import Outcome, to_line
from chemner.output.standoff import brat_annotations, pubtator_chunks
from chemner.output.tables import csv_chunks
from chemner.results import Extraction, Table

FORMATS = ("jsonl", "csv", "sdf", "html", "pubtator", "ann")


def format_of(path: Path) -> str:
    name = path.suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise ChemnerError(f"{path}: expected an extension among .{', .'.join(FORMATS)}")
    return name


def chunks(outcomes: Iterable[Outcome], format_name: str, table: Table) -> Iterator[str]:
    if format_name == "sdf":
        from chemner.output.sdf import sdf_chunks

        return sdf_chunks(outcomes, table)
    if format_name == "html":
        from chemner.output.report import report_chunks

        return report_chunks(outcomes)
    if format_name == "jsonl":
        return (to_line(outcome, table) for outcome in outcomes)
    return {"csv": csv_chunks, "pubtator": pubtator_chunks}[format_name](outcomes, table)


def write(
    results: Outcome | Iterable[Outcome],
    path: str | os.PathLike[str],
    *,
    table: Table = "compounds",
) -> None:
    """The extension names the format. `table` is what JSON Lines, CSV and SDF list."""
    path = Path(path)
    outcomes = [results] if isinstance(results, Extraction | InputError) else results
    if (format_name := format_of(path)) == "ann":
        _write_brat(iter(outcomes), path)
    else:
        write_text(path, chunks(outcomes, format_name, table))


def write_text(path: Path, parts: Iterable[str]) -> None:
    try:
        with (
            replacing(path) as partial,
            partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            file.writelines(parts)
    except OSError as error:
        raise ChemnerError(f"{path}: cannot be written ({error.strerror})") from error


def _write_brat(outcomes: Iterator[Outcome], path: Path) -> None:
    result = next(outcomes, None)
    if result is None or next(outcomes, None) is not None:
        raise ChemnerError(f"{path}: a brat file holds one document; for several, write .pubtator")
    if isinstance(result, InputError):
        raise result
    companion = path.with_suffix(".txt")
    if not companion.exists():
        write_text(companion, [result.text])
    elif companion.read_bytes() != result.text.encode(errors="replace"):
        raise ChemnerError(f"{companion}: brat needs this name for the text, but it holds another")
    write_text(path, brat_annotations(result))
