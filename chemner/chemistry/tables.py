"""The tables of chemistry that ship as data files."""

import csv
from pathlib import Path


def _read(name: str) -> dict[str, str]:
    with (Path(__file__).parent / name).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {spelling: row["smiles"] for row in rows for spelling in row["spellings"].split(",")}


GROUPS = _read("groups.tsv")
"""Abbreviations with one attachment, as SMILES that start with `*`."""

COUNTER_IONS = _read("counter_ions.tsv")
"""Ions, acids and solvents that are written beside a drawing, with no bond to it."""

FUNCTIONAL_GROUPS = {
    line.split()[0]: line.split()
    for line in (Path(__file__).parent / "functional_groups.txt").read_text("utf-8").splitlines()
}
"""The groups that FG-SMILES writes as one pseudo-atom, each with its usual spellings."""
