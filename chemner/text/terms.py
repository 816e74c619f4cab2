"""The user's own terms, which overrule the model."""

from collections.abc import Iterable

from chemner.text.decoding import Candidate, Enclosing
from chemner.text.normalise import normalise
from chemner.text.words import Tokens, split_tokens

_ABOVE_ANY_MODEL = 2.0


class Terms:
    """A term matches whole words. One in lower case also matches with a capital first."""

    def __init__(self, always: Iterable[str], never: Iterable[str]) -> None:
        self._always = _spellings(always)
        self._never = _spellings(never)
        self._shapes = Tokens.shapes(split_tokens(term) for term in self._always)

    def overrule(self, tokens: Tokens, spans: list[Candidate]) -> list[Candidate]:
        if self._always:
            found = tokens.find(self._always, self._shapes)
            # A term does not break up a longer name that the model is sure of.
            enclosing = Enclosing(spans)
            spans = spans + [
                Candidate(first, stop, _ABOVE_ANY_MODEL)
                for places in found.values()
                for first, stop in places
                if not enclosing.hides(first, stop)
            ]
        if self._never:
            spans = [s for s in spans if tokens.spelling(s.first, s.stop) not in self._never]
        return spans


def _spellings(terms: Iterable[str]) -> set[str]:
    if isinstance(terms, str):
        raise TypeError("expected several terms, got one string; put it in a list")
    plain = {normalise(term).text.strip() for term in terms} - {""}
    return plain | {term[0].upper() + term[1:] for term in plain if term.islower()}
