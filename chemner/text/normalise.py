"""Plain text for the model, with the way back to the original's offsets."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

_LINE_END = r"[ \t]*(?:\r\n|[\n\r])[ \t]*"
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "cdot": "·", "pm": "±"}
_SCRIPT = r"[_^](?:\{[^{}$]{1,24}\}|\\[a-z]+|[\w+-])"
_IRREGULAR = re.compile(
    # The look-ahead lets the scan skip ordinary characters without trying each branch.
    r"(?=[^ -#%-,.-\]`-~]|  )(?:"
    rf"(?P<broken>(?<=\S)[-‐\u00ad]{_LINE_END}(?=\S))"
    rf"|(?P<tex>\$(?:{_SCRIPT}|\\(?:{'|'.join(_GREEK)}))+\$|(?<=[\w)}}\]])[_^]\{{[^{{}}$]{{1,24}}\}})"
    r"|(?P<space>\s+)"
    r"|(?P<other>[^ -~]))"
)
_LOOK_ALIKES = {
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys("‘’′ʹ´", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("•∙⋅・", "·"),
    "″": "''",
    "™": "®",
}
_HYPHENATED_PREFIXES = {"tert", "sec", "cis", "trans", "ortho", "meta", "para", "endo", "exo"}
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_SUFFIXES = re.compile(
    r"(?:based|doped|free|rich|like|type|induced|mediated|cataly[sz]ed|containing|treated|coated"
    r"|substituted|derived|dependent|protected|supported|modified|functionali[sz]ed|soluble"
    r"|resistant|binding|related|loaded|labell?ed)\b"
)


@dataclass(frozen=True)
class Normalised:
    """`text` has no invisible characters or line-end hyphens, and newlines only at breaks."""

    text: str
    # Each rewritten stretch: where it starts in `text`, and (its end in `text`, its original span).
    _starts: list[int]
    _rewrites: list[tuple[int, int, int]]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._starts:
            return start, end
        return self._origin(start)[0], self._origin(end - 1)[1]

    def _origin(self, position: int) -> tuple[int, int]:
        index = bisect_right(self._starts, position) - 1
        if index < 0:
            return position, position + 1
        stop, original_start, original_end = self._rewrites[index]
        if position < stop:
            return original_start, original_end
        return original_end + position - stop, original_end + position - stop + 1


def normalise(text: str) -> Normalised:
    parts: list[str] = []
    starts: list[int] = []
    rewrites: list[tuple[int, int, int]] = []
    taken = length = 0
    for match in _IRREGULAR.finditer(text):
        start, end = match.span()
        plain = _plain(match)
        parts += text[taken:start], plain
        length += start - taken
        if match["other"] and not plain and start > taken and unicodedata.combining(match[0]):
            # An accent goes with its letter, even where that ends a name.
            starts.append(length - 1)
            rewrites.append((length, start - 1, end))
        elif len(plain) != 1 or end - start != 1:
            starts.append(length)
            rewrites.append((length + len(plain), start, end))
        length += len(plain)
        taken = end
    parts.append(text[taken:])
    return Normalised("".join(parts), starts, rewrites)


def display_name(text: str) -> str:
    """A mention's text without line breaks and invisible characters, but otherwise as written."""

    def visible(match: re.Match[str]) -> str:
        is_kept = match["tex"] or (match["other"] and not _is_invisible(match[0]))
        return match[0] if is_kept else _plain(match)

    return text if text.isascii() and text.isprintable() else _IRREGULAR.sub(visible, text)


def _plain(match: re.Match[str]) -> str:
    if match["space"]:
        return "\n" if _is_break(match[0]) else " "
    if match["tex"]:
        named = re.sub(r"\\([a-z]+)", lambda name: _GREEK.get(name[1], ""), match[0])
        return "".join(map(_plain_character, re.sub(r"[$_^{}\s]", "", named)))
    if match["broken"]:
        before = match.string[max(0, match.start() - 8) : match.start()]
        after = match.string[match.end() : match.end() + 20]
        return "-" if match[0][0] != "\u00ad" and _is_real_hyphen(before, after) else ""
    return _plain_character(match[0])


def _is_break(space: str) -> bool:
    """No name runs on past a blank line, a page's end or the tab between two cells."""
    lines = len((space + ".").splitlines()) - 1
    return lines > 1 or "\f" in space or "\u2029" in space or (lines == 0 and "\t" in space)


def _is_real_hyphen(before: str, after: str) -> bool:
    """Whether a hyphen at a line end belongs to the word, rather than to the typesetter."""
    word = _LAST_WORD.search(before)
    if word is None or len(word[0]) < 2 or not (word[0][-1].islower() and after[0].islower()):
        return True
    return (
        word[0].lower() in _HYPHENATED_PREFIXES
        or not (after[0].isascii() and after[1:2].isalpha())
        or _SUFFIXES.match(after) is not None
    )


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cf", "Cc")


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if _is_invisible(character):
        return ""
    if unicodedata.category(character) == "Cs":
        return "?"  # A lone surrogate cannot be passed to the word-piece library.
    parts = character if character == "Å" else unicodedata.normalize("NFKD", character)
    kept = (part for part in parts if not unicodedata.combining(part) and part != " ")
    return "".join(_LOOK_ALIKES.get(part, part) for part in kept)
