"""Within one text, a name is a chemical everywhere or nowhere."""

from chemner.text.abbreviations import Definition, spelling_start
from chemner.text.decoding import Candidate, Enclosing, choose
from chemner.text.words import Tokens

_SHARED_WEIGHT = 0.6
_LONG_FORM_WEIGHT = 0.5
_WORTH_SHARING = 0.2


def harmonise(
    tokens: Tokens, spans: list[Candidate], definitions: list[Definition]
) -> list[Candidate]:
    """Pull each span's probability towards that of its repeats, and of its long form."""
    likely = choose(spans, threshold=_WORTH_SHARING)
    own = {(span.first, span.stop): span.probability for span in spans}
    verdicts = _long_form_verdicts(tokens, likely, definitions)
    wanted = [(span.first, span.stop) for span in likely] + list(verdicts)
    enclosing = Enclosing(likely)
    names = {tokens.spelling(*place) for place in wanted}
    shapes = Tokens.shapes(tokens.tokens[first:stop] for first, stop in wanted)
    verdict_of = {tokens.spelling(*place): verdict for place, verdict in verdicts.items()}
    for name, places in tokens.find(names, shapes).items():
        # Within a longer name, the same words say nothing about this one.
        free = [place for place in places if not enclosing.hides(*place)]
        if not free:
            continue
        chances = [own.get(place, 0.0) for place in free]
        shared = sum(chances) / len(chances)
        weight = _SHARED_WEIGHT if len(name) > 2 else _SHARED_WEIGHT / 2
        for place, chance in zip(free, chances, strict=True):
            own[place] = chance + weight * (shared - chance)
            if name in verdict_of:
                own[place] += _LONG_FORM_WEIGHT * (verdict_of[name] - own[place])
    return [Candidate(*place, probability) for place, probability in own.items()]


def long_forms(
    tokens: Tokens, mentions: list[Candidate], definitions: list[Definition]
) -> dict[str, tuple[int, int]]:
    """For each short form, the offsets of what it first stands for."""
    by_stop = {span.stop: span for span in mentions}
    found: dict[str, tuple[int, int]] = {}
    for definition in definitions:
        short = tokens.text[definition.short_start : definition.short_end]
        start, end = definition.long_start, definition.long_end
        if span := by_stop.get(tokens.covering(start, end)[1]):
            named = tokens.offsets(span.first, span.stop)[0]
            if definition.is_spelled or spelling_start(short, tokens.text[named:end]) is not None:
                found.setdefault(short, (min(start, named), end))
        elif definition.is_spelled:
            found.setdefault(short, (start, end))
    return found


def _long_form_verdicts(
    tokens: Tokens, likely: list[Candidate], definitions: list[Definition]
) -> dict[tuple[int, int], float]:
    """For each short form, the probability that its long form is a chemical."""
    by_stop = {span.stop: span for span in likely}
    verdicts = {}
    for definition in definitions:
        first, stop = tokens.covering(definition.long_start, definition.long_end)
        short = tokens.covering(definition.short_start, definition.short_end)
        span = by_stop.get(stop)
        if definition.is_spelled and (span is None or span.first <= first):
            verdicts[short] = span.probability if span else 0.0
    return verdicts
