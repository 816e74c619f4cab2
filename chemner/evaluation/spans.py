"""Scoring mentions: exact character offsets, micro-averaged."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from chemner.chemistry.elements import ELEMENT_PATTERN
from chemner.errors import InputError
from chemner.model_folder import ModelName
from chemner.text.tagger import tag_many
from chemner.training.corpora import Split, read_corpus
from chemner.training.formats import Annotated

Offsets = tuple[int, int]

_PLAIN_FORMULA = re.compile(rf"(?=.*\d)(?:{ELEMENT_PATTERN}|[\d.·()\[\]])+")


def span_scores(
    found: Iterable[Sequence[Offsets]], gold: Iterable[Sequence[Offsets]]
) -> dict[str, float]:
    """Precision, recall and F1 in percent. Each argument holds one list for each document."""
    right = found_count = gold_count = 0
    for ours, theirs in zip(found, gold, strict=True):
        right += len(set(ours) & set(theirs))
        found_count += len(ours)
        gold_count += len(theirs)
    return {
        "precision": percent(right, found_count),
        "recall": percent(right, gold_count),
        "f1": percent(2 * right, found_count + gold_count),
    }


def materials_scores(
    found: Sequence[Sequence[Offsets]], documents: Sequence[Annotated]
) -> dict[str, float]:
    """These corpora also label words such as "catalyst", so recall counts only their formulae."""
    formulae, overlaps = [], []
    for ours, document in zip(found, documents, strict=True):
        gold = [span[:2] for span in document.spans]
        formulae += [
            (a, b) in ours for a, b in gold if _PLAIN_FORMULA.fullmatch(document.text[a:b])
        ]
        overlaps += [any(a < end and start < b for a, b in gold) for start, end in ours]
    return {
        "formula_recall": percent(sum(formulae), len(formulae)),
        "overlap_precision": percent(sum(overlaps), len(overlaps)),
    }


def evaluate_corpus(
    data: Path, name: str, split: Split, model: ModelName, limit: int | None = None
) -> dict[str, float]:
    documents = read_corpus(data, name, split)[:limit]
    results = tag_many((document.text for document in documents), model=model)
    found = [
        [(m.start, m.end) for m in result]
        for result in results
        if not isinstance(result, InputError)
    ]
    if name in ("mulms", "mspt"):
        return materials_scores(found, documents)
    return span_scores(found, ([span[:2] for span in document.spans] for document in documents))


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0
