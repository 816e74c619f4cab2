"""The NER paper's view of a text: sentences of BERT's words, with a mark for each number."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from tokenizers.pre_tokenizers import BertPreTokenizer

NUMBER = "<nUm>"
BIO = ("O", "B", "I")
_SPLITTER = BertPreTokenizer()


class Word(NamedTuple):
    """`start` and `end` are offsets of what stood in the text, also where `text` is the mark."""

    text: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    return [
        Word(NUMBER if word.isdecimal() else word, start, end)
        for word, (start, end) in _SPLITTER.pre_tokenize_str(text)
    ]


def split_sentences(text: str, *, unbroken: Container[int] = ()) -> Iterator[list[Word]]:
    """Cut normalised text at newlines and at a full stop before a capital.

    No sentence starts at an offset in `unbroken`.
    """
    sentence: list[Word] = []
    for word in split_words(text):
        gap = text[sentence[-1].end : word.start] if sentence else ""
        is_new = "\n" in gap or (gap and sentence[-1].text == "." and word.text[0].isupper())
        if is_new and word.start not in unbroken:
            yield sentence
            sentence = []
        sentence.append(word)
    if sentence:
        yield sentence


def tagged_spans(tags: Sequence[int]) -> list[tuple[int, int]]:
    """Each mention's first word and stop. `tags` are indices of `BIO`, in a valid order."""
    spans: list[tuple[int, int]] = []
    for index, tag in enumerate(tags):
        if BIO[tag] != "O":
            spans.append((index if BIO[tag] == "B" else spans.pop()[0], index + 1))
    return spans
