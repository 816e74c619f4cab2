"""Results as rows: CSV and pandas."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from chemner.errors import InputError, needing_extra
from chemner.output.jsonl import Outcome
from chemner.results import Compound, Table

if TYPE_CHECKING:
    import pandas

_IDENTITY = ("smiles", "inchikey", "formula", "confidence")
COLUMNS: dict[Table, tuple[str, ...]] = {
    "compounds": ("names", "labels", *_IDENTITY, "mentions", "structures", "pages", "conflicts"),
    "mentions": ("name", "start", "end", "kind", "long_form", *_IDENTITY, "page"),
    "structures": (
        "label",
        "fg_smiles",
        *_IDENTITY,
        "is_markush",
        "page",
        "figure",
        "box",
        "problem",
    ),
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def compound_pages(compound: Compound) -> list[int]:
    pages = [m.page for m in compound.mentions] + [s.page for s in compound.structures]
    return sorted({page for page in pages if page})


def header(table: Table) -> list[str]:
    if table not in COLUMNS:
        raise ValueError(f"expected a table among {', '.join(COLUMNS)}, got {table!r}")
    return ["source", *COLUMNS[table], "error"]


def rows(outcome: Outcome, table: Table) -> Iterator[dict[str, Any]]:
    """An input that failed has one row, with its error."""
    if isinstance(outcome, InputError):
        yield {"source": outcome.source, "error": outcome.cause}
        return
    for item in getattr(outcome, table):
        values = dict(vars(item))
        if isinstance(item, Compound):
            values |= {
                "mentions": len(item.mentions),
                "structures": len(item.structures),
                "pages": tuple(compound_pages(item)),
            }
        yield {"source": outcome.source} | {column: values[column] for column in COLUMNS[table]}


def cell_text(value: object) -> str:
    return (
        " | ".join(map(str, value))
        if isinstance(value, tuple)
        else ""
        if value is None
        else str(value)
    )


def csv_chunks(outcomes: Iterable[Outcome], table: Table) -> Iterator[str]:
    columns = header(table)
    # Without the byte-order mark, Excel misreads Greek letters.
    yield "\ufeff" + _csv_text([columns])
    for outcome in outcomes:
        yield _csv_text(
            [_inert(cell_text(row.get(c))) for c in columns] for row in rows(outcome, table)
        )


def _inert(text: str) -> str:
    """A spreadsheet shows what follows an apostrophe as text, and does not run it."""
    return (
        "'" + text
        if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)
        else text
    )


def _csv_text(lines: Iterable[list[str]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(lines)
    return buffer.getvalue()


def to_dataframe(outcomes: Iterable[Outcome], table: Table = "compounds") -> "pandas.DataFrame":
    with needing_extra("pandas"):
        import pandas
    columns = header(table)
    return pandas.DataFrame(
        [row for outcome in outcomes for row in rows(outcome, table)], columns=columns
    )
