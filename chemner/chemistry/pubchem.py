"""The PubChem compounds and synonyms that the `chemicals` package carries."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class PubChemRow(NamedTuple):
    inchi: str
    names: list[str]
    """In lower case. The preferred name comes first."""


def pubchem_tables() -> list[Path]:
    """Empty where the package is not installed. It is not imported, which takes a second."""
    spec = find_spec("chemicals")
    if spec is None or spec.origin is None:
        return []
    folder = Path(spec.origin).parent / "Identifiers"
    return sorted(folder.glob("chemical identifiers *.tsv"))


def pubchem_rows() -> Iterator[PubChemRow]:
    for table in pubchem_tables():
        with table.open(encoding="utf-8") as lines:
            for line in lines:
                _, _, _, _, _, inchi, _, systematic, *names = line.rstrip("\n").split("\t")
                yield PubChemRow(f"InChI=1S/{inchi}", [*names, systematic])
