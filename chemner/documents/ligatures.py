"""Letters that a PDF's font maps to private codes, as some publishers' ligatures are."""

import re
from collections import Counter, defaultdict

import numpy as np

from chemner.documents.parts import SYMBOL_FONT, Passage

_PRIVATE = re.compile("[\ue000-\uf8ff]")
_SYMBOL_FONT_START = 0xF000
# Common words that give each ligature away.
_CLUES = {
    "fi": re.compile(
        r"(?:signi|speci|identi|puri|modi|con|de|pro)_|(?<![a-z])_(?:rst|nd|nal|lt|eld|gure)"
    ),
    "fl": re.compile(r"_(?:uor|uen|ask|ash|ux|ow|exi)"),
    "ft": re.compile(r"(?<![a-z])(?:[Aa]_er|o_en|shi_|le_(?![a-z])|so_w)"),
    "ff": re.compile(r"[Ee]_ect|[Dd]i_(?:er|ra|us)|a_(?:ord|ect)|bu_er"),
    "ffi": re.compile(r"(?:e|su)_cien|a_nit|di_cult"),
}


class Ligatures:
    """Learns what each private code stands for from the words that it turns up in."""

    def __init__(self) -> None:
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)

    def learn(self, text: str) -> None:
        for found in _PRIVATE.finditer(text):
            at = found.start()
            around = f"{text[max(0, at - 7) : at]}_{text[at + 1 : at + 6]}"
            self._votes[found[0]].update(
                letters for letters, clue in _CLUES.items() if clue.search(around)
            )

    def spell_out(self, passage: Passage) -> Passage:
        if passage.boxes is None or not _PRIVATE.search(passage.text):
            return passage
        letters = [self._letters(character) for character in passage.text]
        places = np.repeat(passage.boxes, list(map(len, letters)), axis=0)
        return Passage("".join(letters), passage.kind, passage.page, places)

    def _letters(self, character: str) -> str:
        if votes := self._votes.get(character):
            return votes.most_common(1)[0][0]
        code = ord(character) - _SYMBOL_FONT_START
        return SYMBOL_FONT.get(code, character)
