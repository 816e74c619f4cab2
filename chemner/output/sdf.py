"""SDF: one record for each result that has a structure."""

from collections.abc import Iterable, Iterator

from rdkit import Chem

from chemner.chemistry.depiction import to_molecule
from chemner.errors import InputError
from chemner.output.jsonl import Outcome
from chemner.output.tables import cell_text, rows
from chemner.results import Compound, Table


def sdf_chunks(outcomes: Iterable[Outcome], table: Table) -> Iterator[str]:
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            continue
        for item, row in zip(getattr(outcome, table), rows(outcome, table), strict=True):
            drawings = item.structures if isinstance(item, Compound) else [item]
            molblocks = (getattr(d, "molblock", None) for d in drawings if d.smiles == item.smiles)
            if molecule := to_molecule(item.smiles, next(molblocks, None)):
                title = next(iter(row.get("names", ())), row.get("name") or row.get("label") or "")
                molecule.SetProp("_Name", _one_line(title)[:80])
                values = {name: _one_line(cell_text(value)) for name, value in row.items()}
                fields = "".join(
                    f"> <{name}>\n{value}\n\n" for name, value in values.items() if value
                )
                yield f"{Chem.MolToMolBlock(molecule)}{fields}$$$$\n"


def _one_line(text: str) -> str:
    """No value may end its field or its record early."""
    line = " ".join(text.split())
    return " " + line if line.startswith(("$$$$", ">")) else line
