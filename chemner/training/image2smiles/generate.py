"""Pictures made by the paper's recipe, each with its FG-SMILES."""

import csv
import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
from tqdm import tqdm

from chemner.chemistry.molecule import read_sketch
from chemner.errors import InputError
from chemner.files import replacing
from chemner.image.geometry import Ink
from chemner.training.image2smiles import recipe, sampling

_molecules: Sequence[str] = ()


class Generated(NamedTuple):
    image: Ink
    """Black on white."""
    fg_smiles: str
    smiles: str


def generate_one(molecules: Sequence[str], seed: int, number: int) -> Generated:
    """Each picture has a seed of its own, so it does not depend on which process makes it."""
    rng = random.Random(f"{seed} {number}")
    for _ in range(1000):
        if drawn := recipe.draw(sampling.sample(molecules, rng), rng):
            truth = read_sketch(drawn[1])
            if truth.fg_smiles and truth.identity.smiles and not truth.problem:
                return Generated(255 - drawn[0].ink, truth.fg_smiles, truth.identity.smiles)
    raise InputError("the molecules", "none can be drawn without overlaps")


def generate(molecules: Sequence[str], folder: Path, count: int, *, seed: int, jobs: int) -> Path:
    """Write `images/` and `labels.tsv`, and give the table's path."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    table = folder / "labels.tsv"
    with (
        ProcessPoolExecutor(jobs, initializer=_begin, initargs=(molecules,)) as pool,
        replacing(table) as partial_table,
        partial_table.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["file", "fg_smiles", "smiles"])
        rows = pool.map(partial(_save, folder, seed), range(count), chunksize=32)
        writer.writerows(tqdm(rows, total=count, disable=None))
    return table


def _begin(molecules: Sequence[str]) -> None:
    global _molecules
    _molecules = molecules
    cv2.setNumThreads(1)


def _save(folder: Path, seed: int, number: int) -> tuple[str, str, str]:
    image, fg_smiles, smiles = generate_one(_molecules, seed, number)
    name = f"{number:08}.png"
    with replacing(folder / "images" / name) as partial_image:
        partial_image.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return name, fg_smiles, smiles
