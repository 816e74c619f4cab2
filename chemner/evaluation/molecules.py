"""Scoring read drawings against the image benchmarks."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from rdkit import Chem

from chemner.chemistry.quiet import quiet_rdkit
from chemner.errors import InputError
from chemner.files import read_text

IMAGE_SETS = ("uspto", "uob", "clef", "jpo")


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    smiles: str


def read_image_set(data: Path, name: str, split: str) -> list[LabelledImage]:
    table = data / "images" / name / "labels.tsv"
    try:
        images = [
            LabelledImage(table.parent / "images" / row["file"], row["corrected"] or row["smiles"])
            for row in csv.DictReader(io.StringIO(read_text(table)), delimiter="\t")
            if row["split"] == split
        ]
    except KeyError as error:
        raise InputError(str(table), f"lacks the column {error}") from error
    if not images:
        raise InputError(str(table), f"no image is in the split {split!r}")
    return images


def same_molecule(found: str | None, reference: str, *, strict: bool = False) -> bool:
    """Compare by standard InChI, or by SMILES where there is an R-group. `strict` counts E/Z."""
    key = comparison_key(found, strict=strict) if found else None
    return key is not None and key == comparison_key(reference, strict=strict)


def comparison_key(smiles: str, *, strict: bool) -> str | None:
    with quiet_rdkit():
        molecule = Chem.MolFromSmiles(
            smiles if strict else smiles.replace("/", "").replace("\\", "")
        )
        if molecule is None:
            return None
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
            if atom.GetAtomicNum() == 0:
                atom.SetIsotope(0)
        if "*" in smiles:
            return str(Chem.CanonSmiles(Chem.MolToSmiles(molecule)))
        return str(Chem.MolToInchi(molecule) or Chem.MolToSmiles(molecule))
