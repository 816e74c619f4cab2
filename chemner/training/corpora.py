"""The public text corpora, and their splits."""

import random
from pathlib import Path
from typing import Literal

from chemner.training.formats import (
    Annotated,
    read_chemdner,
    read_conll,
    read_json_lines,
    read_pubtator,
)

Split = Literal["train", "dev", "test"]
_CHEMDNER_SPLIT_SEED = 0


def read_corpus(data: Path, name: str, split: Split) -> list[Annotated]:
    folder = data / "text" / name
    if name == "chemdner":
        return _chemdner_split(folder, split)
    if name == "matscholar":
        return read_conll(folder / f"{split}.txt", {"MAT"})
    if name == "bc5cdr":
        part = {"train": "Training", "dev": "Development", "test": "Test"}[split]
        return read_pubtator(folder / f"CDR_{part}Set.PubTator.txt", {"Chemical"})
    return read_json_lines(folder / f"{split}.jsonl", {"MAT", "Material", "Nonrecipe-Material"})


def _chemdner_split(folder: Path, split: Split) -> list[Annotated]:
    if split == "test":
        return read_chemdner(folder, "evaluation")
    documents = read_chemdner(folder, "training") + read_chemdner(folder, "development")
    random.Random(_CHEMDNER_SPLIT_SEED).shuffle(documents)
    tenth = len(documents) // 10
    return documents[:tenth] if split == "dev" else documents[tenth:]
