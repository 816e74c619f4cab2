"""Abbreviations that a text defines, as in "N-methyl-2-pyrrolidone (NMP)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHORT_FORM = re.compile(r"\((?<=[ \w)]\()([^\s(),;]{2,14})(?:\)|[,;] )")
_LONGEST_LONG_FORM = 120


class Definition(NamedTuple):
    short_start: int
    short_end: int
    long_start: int
    long_end: int
    is_spelled: bool
    """The long form holds the short one's letters in order. If not, it is the word before."""


def definitions(text: str) -> Iterator[Definition]:
    for match in _SHORT_FORM.finditer(text):
        short = match[1]
        is_detached = text[match.start() - 1] == " "
        if not is_detached or short == short.lower() or sum(map(str.isalpha, short)) < 2:
            continue
        end = match.start() - 1
        earliest = max(0, end - _LONGEST_LONG_FORM)
        words = text[earliest:end].rsplit(" ", min(len(short) + 3, 2 * len(short)))
        window = " ".join(words[1:] if " " in words[0] else words).rpartition(". ")[2]
        start = spelling_start(short, window)
        if start is None:
            yield Definition(*match.span(1), end - len(words[-1]), end, False)
        else:
            yield Definition(*match.span(1), end - len(window) + start, end, True)


def spelling_start(short: str, long: str) -> int | None:
    """Match the letters from the right, the first at a word's start (Schwartz and Hearst, 2003)."""
    letters = [character.lower() for character in short if character.isalpha()]
    position = len(long)
    while letters:
        position -= 1
        if position < 0:
            return None
        starts_word = position == 0 or not long[position - 1].isalpha()
        if long[position].lower() == letters[-1] and (len(letters) > 1 or starts_word):
            letters.pop()
    return position
