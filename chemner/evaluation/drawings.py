"""Running an image model on the real benchmarks."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chemner import boxes
from chemner.evaluation.molecules import read_image_set, same_molecule
from chemner.evaluation.spans import percent
from chemner.files import read_text
from chemner.image.recognizer import find_structures, recognize_images
from chemner.model_folder import ModelName
from chemner.results import Box, Structure

THRESHOLDS = (0.5, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99)


class Verdict(NamedTuple):
    confidence: float
    is_right: bool
    is_strictly_right: bool


def judge_set(
    data: Path, name: str, split: str, model: ModelName, limit: int | None = None
) -> list[Verdict]:
    images = read_image_set(data, name, split)
    images = images[:: max(1, len(images) // limit)][:limit] if limit else images
    results = recognize_images([image.path for image in images], model=model)
    return [
        Verdict(
            found.confidence,
            *(same_molecule(found.smiles, image.smiles, strict=s) for s in (False, True)),
        )
        if isinstance(found, Structure)
        else Verdict(0.0, False, False)
        for image, found in zip(images, results, strict=True)
    ]


def accuracy(verdicts: Sequence[Verdict]) -> dict[str, float]:
    return {
        "images": len(verdicts),
        "exact": percent(sum(verdict.is_right for verdict in verdicts), len(verdicts)),
        "with_e_z": percent(sum(verdict.is_strictly_right for verdict in verdicts), len(verdicts)),
    }


def threshold_table(sets: dict[str, list[Verdict]]) -> Iterator[dict[str, Any]]:
    """How many images each threshold sets aside, and how many of the rest are right."""
    for threshold in THRESHOLDS:
        kept = {
            name: [v for v in verdicts if v.confidence >= threshold]
            for name, verdicts in sets.items()
        }
        pooled = [verdict for verdicts in kept.values() for verdict in verdicts]
        total = sum(map(len, sets.values()))
        yield {
            "threshold": threshold,
            "ignored": percent(total - len(pooled), total),
            "exact": accuracy(pooled)["exact"],
            **{name: accuracy(verdicts)["exact"] for name, verdicts in kept.items()},
        }


def read_pages(data: Path, split: str) -> dict[Path, list[Box]]:
    folder = data / "documents" / "pages"
    pages = defaultdict(list)
    for row in csv.DictReader(io.StringIO(read_text(folder / "boxes.tsv")), delimiter="\t"):
        if row["split"] == split:
            left, top, right, bottom = (
                float(row[side]) for side in ("xmin", "ymin", "xmax", "ymax")
            )
            pages[folder / "images" / row["file"]].append((left, top, right, bottom))
    return pages


def matched_boxes(found: Iterable[Box], gold: Sequence[Box]) -> int:
    """How many boxes pair off, one to one, at an intersection over union of a half."""
    unmatched = list(gold)
    for box in found:
        overlaps = [boxes.intersection_over_union(box, other) for other in unmatched]
        if overlaps and max(overlaps) >= 0.5:
            del unmatched[overlaps.index(max(overlaps))]
    return len(gold) - len(unmatched)


def evaluate_pages(data: Path, split: str, model: ModelName) -> dict[str, float]:
    right = found_count = gold_count = 0
    for path, gold in read_pages(data, split).items():
        found = [structure.box for structure in find_structures(path, model=model)]
        right += matched_boxes(found, gold)
        found_count += len(found)
        gold_count += len(gold)
    return {
        "drawings": gold_count,
        "precision": percent(right, found_count),
        "recall": percent(right, gold_count),
    }
