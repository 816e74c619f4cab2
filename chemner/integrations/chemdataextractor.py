"""A tagger for ChemDataExtractor 2, whose parsers then work on chemner's mentions."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from chemdataextractor.nlp.tag import NER_TAG_TYPE, BaseTagger

from chemner.errors import InputError
from chemner.results import Mention
from chemner.text.tagger import Tagger, shared_tagger


class ChemnerTagger(BaseTagger):  # type: ignore[misc]
    """Pass it last in an element's `taggers=`. ChemDataExtractor ignores `ner_tagger=`."""

    tag_type = NER_TAG_TYPE

    def __init__(self, tagger: Tagger | None = None) -> None:
        self._tagger = tagger or shared_tagger("fast")

    def tag(self, tokens: Sequence[Any]) -> list[tuple[Any, str]]:
        return self.batch_tag([tokens])[0]

    def batch_tag(self, sentences: Sequence[Sequence[Any]]) -> list[list[tuple[Any, str]]]:
        spelled = [_spaced(tokens) for tokens in sentences]
        results = self._tagger.tag_many(map("".join, spelled))
        tagged = []
        for tokens, pieces, mentions in zip(sentences, spelled, results, strict=True):
            assert not isinstance(mentions, InputError)
            tagged.append(list(zip(tokens, _tags(pieces, mentions), strict=True)))
        return tagged


def _spaced(tokens: Sequence[Any]) -> list[str]:
    """Each token's text, after a space where the document had one."""
    return [
        " " * (index > 0 and token.start > tokens[index - 1].end) + token.text
        for index, token in enumerate(tokens)
    ]


def _tags(pieces: list[str], mentions: list[Mention]) -> list[str]:
    ends = list(accumulate(map(len, pieces)))
    tags = ["O"] * len(pieces)
    for mention in mentions:
        first, last = bisect_right(ends, mention.start), bisect_right(ends, mention.end - 1)
        tags[first] = "B-CM" if tags[first] == "O" else tags[first]
        tags[first + 1 : last + 1] = ["I-CM"] * (last - first)
    return tags
