"""From each token's tag probabilities to spans of tokens."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemner.text.labels import BEGIN, END, INSIDE, OUTSIDE, SINGLE

LONGEST_SPAN = 400
_UNLIKELY = 0.02
_NESTING = {
    space + bracket: step
    for brackets, step in (("([{", 1), (")]}", -1))
    for bracket in brackets
    for space in ("", " ")
}


class Candidate(NamedTuple):
    first: int
    stop: int
    probability: float


def candidates(tokens: Sequence[str], probabilities: NDArray[np.float32]) -> Iterator[Candidate]:
    """Every span with balanced brackets that is not out of the question.

    The tags of one name are right or wrong together, so a span is as likely as its weakest tag.
    """
    active = np.flatnonzero(probabilities[:, OUTSIDE] < 1 - _UNLIKELY).tolist()
    rows = dict(zip(active, probabilities[active].tolist(), strict=True))
    for first, row in rows.items():
        depth = _NESTING.get(tokens[first], 0)
        if row[SINGLE] > _UNLIKELY and depth == 0 and tokens[first].strip():
            yield Candidate(first, first + 1, row[SINGLE])
        weakest = row[BEGIN]
        for last in range(first + 1, first + LONGEST_SPAN):
            if weakest <= _UNLIKELY or depth < 0 or last not in rows:
                break
            depth += _NESTING.get(tokens[last], 0)
            if rows[last][END] > _UNLIKELY and depth == 0:
                yield Candidate(first, last + 1, min(weakest, rows[last][END]))
            weakest = min(weakest, rows[last][INSIDE])


class Enclosing:
    """The spans that are more likely than not, looked up by token."""

    def __init__(self, spans: list[Candidate]) -> None:
        sure = choose(spans, threshold=0.5)
        self._spans = {index: span for span in sure for index in range(span.first, span.stop)}

    def hides(self, first: int, stop: int) -> bool:
        """Whether these tokens are only a part of a longer name."""
        span = self._spans.get(first)
        return span is not None and span.stop >= stop and span[:2] != (first, stop)


def choose(spans: list[Candidate], *, threshold: float) -> list[Candidate]:
    """Take the likeliest spans that do not overlap, in reading order."""
    taken: set[int] = set()
    chosen = []
    for span in sorted(spans, key=lambda span: (-span.probability, span.first - span.stop)):
        if span.probability >= threshold and taken.isdisjoint(range(span.first, span.stop)):
            taken.update(range(span.first, span.stop))
            chosen.append(span)
    return sorted(chosen)
