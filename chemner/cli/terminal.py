"""Results as a table that a person reads."""

import shutil
from collections.abc import Iterable, Iterator

from chemner.errors import InputError
from chemner.output.jsonl import Outcome
from chemner.output.tables import cell_text, rows
from chemner.results import Table

_SHOWN = {
    "compounds": (
        "names",
        "labels",
        "formula",
        "mentions",
        "structures",
        "pages",
        "confidence",
        "smiles",
    ),
    "mentions": ("name", "start", "end", "kind", "confidence", "long_form", "formula", "smiles"),
    "structures": ("label", "confidence", "formula", "problem", "smiles"),
}
_HEADINGS = {"mentions": "named", "structures": "drawn"}


def table_lines(outcomes: Iterable[Outcome], table: Table) -> Iterator[str]:
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            continue
        found = list(rows(outcome, table))
        yield f"{outcome.source}: {len(found) or 'no'} {table[:-1] if len(found) == 1 else table}"
        columns = [
            column for column in _SHOWN[table] if any(cell_text(row[column]) for row in found)
        ]
        if found:
            cells = [[_shown(row[column]) for column in columns] for row in found]
            yield from aligned([[_HEADINGS.get(column, column) for column in columns], *cells])
        notes = {
            conflict: None for compound in outcome.compounds for conflict in compound.conflicts
        }
        yield from (f"warning: {_shown(note)}" for note in (*outcome.warnings, *notes))
        yield ""


def aligned(lines: list[list[str]]) -> Iterator[str]:
    """Long cells are cut short, but never the last, since half a SMILES is another molecule."""
    limit = max(30, shutil.get_terminal_size().columns // 3)
    widths = [min(limit, max(map(len, column))) for column in zip(*lines, strict=True)]
    for *cells, last in lines:
        cut = [cell if len(cell) <= limit else cell[: limit - 1] + "…" for cell in cells]
        yield "  ".join(["", *map(str.ljust, cut, widths), last]).rstrip()


def _shown(value: object) -> str:
    text = f"{value:.2f}" if isinstance(value, float) else cell_text(value)
    return "".join(character if character.isprintable() else " " for character in text)
