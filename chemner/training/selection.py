"""Which of a run's checkpoints is the best."""

from collections.abc import Callable
from operator import itemgetter

from chemner.errors import ChemnerError

_ENOUGH_RECALL = 85


def _precision_with_enough_recall(scores: dict[str, float]) -> float:
    """The NER paper's rule. Until a checkpoint has the recall, more of it is better."""
    return scores["precision"] if scores["recall"] > _ENOUGH_RECALL else scores["recall"] - 100


def merit(rule: str) -> Callable[[dict[str, float]], float]:
    if rule not in ("f1", "precision"):
        raise ChemnerError(f"expected to select by f1 or precision, got {rule!r}")
    return itemgetter("f1") if rule == "f1" else _precision_with_enough_recall
