"""Which of a run's checkpoints is the best."""

_ENOUGH_RECALL = 85


def merit(scores: dict[str, float], rule: str) -> float:
    """The NER paper's rule, `precision`, ranks by it those whose recall is above 85%."""
    if rule == "f1":
        return scores["f1"]
    if rule != "precision":
        raise ValueError(f"expected to select by f1 or precision, got {rule!r}")
    return scores["precision"] if scores["recall"] > _ENOUGH_RECALL else scores["recall"] - 100
