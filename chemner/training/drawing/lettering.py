"""Setting labels in type, with subscripts and superscripts."""

import random
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import ImageFont
from rdkit import RDConfig

from chemner.image.geometry import Ink

_FONT_FOLDERS = ("/usr/share/fonts", "/usr/share/texmf/fonts", "/Library/Fonts", "C:/Windows/Fonts")
_USUAL = re.compile(
    r"(?i)(Liberation(Sans|Serif)|Nimbus(Sans|Roman)|Free(Sans|Serif)|arial|times)"
    r"(-?(Regular|Bold))?$"
)
_OTHER = re.compile(
    r"(?i)Liberation|Nimbus|Free|DejaVu|Carlito|Caladea|OpenSans|C059|P052|URW|ipa|Telex|Comic"
)
_UNSUITABLE = re.compile(r"(?i)Math|ExtraBold|Bold(Ita|Obl)|BdIta|Demi(Ita|Obl)")


@cache
def font_files() -> tuple[list[str], list[str]]:
    """The Helvetica and Times of most drawings, then all others. RDKit always brings some."""
    folders = [*map(Path, _FONT_FOLDERS), Path(RDConfig.RDDataDir) / "Fonts"]
    files = sorted(file for folder in folders for file in folder.rglob("*.[to]tf"))
    others = [str(f) for f in files if _OTHER.match(f.stem) and not _UNSUITABLE.search(f.stem)]
    usual = [str(file) for file in files if _USUAL.match(file.stem)]
    return usual + [file for file in usual if "Bold" not in file] or others, others


@lru_cache(maxsize=512)
def _font(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=200_000)
def _glyph(file: str, size: int, character: str) -> tuple[Ink, int, int, float]:
    font = _font(file, size)
    if character == "≡":
        ink, left, top, advance = _glyph(file, size, "-")
        bar = np.repeat(ink[ink.any(1)], 2, axis=1)
        gap = np.zeros((max(1, size // 8), bar.shape[1]), np.uint8)
        return np.vstack([bar, gap, bar, gap, bar]), left, top - size // 5, 2 * advance
    mask, (left, top) = font.getmask2(character, "L", anchor="ls")
    ink = np.array(bytearray(mask), np.uint8).reshape(mask.size[::-1])
    columns = np.flatnonzero(ink.any(0))
    rows = np.flatnonzero(ink.any(1))
    if len(columns):
        ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        left, top = left + int(columns[0]), top + int(rows[0])
    return ink, left, top, font.getlength(character)


@dataclass(frozen=True)
class Line:
    """Set type. The origin is at the left of the line, half way up a capital."""

    text: str
    glyphs: list[tuple[Ink, int, int]]
    centres: list[float]
    box: tuple[float, float, float, float]

    def stamp(self, canvas: Ink, origin: complex, strength: float = 1.0) -> None:
        for ink, left, top in self.glyphs:
            paste(canvas, ink, round(origin.real) + left, round(origin.imag) + top, strength)


@dataclass(frozen=True)
class Face:
    file: str
    size: int
    script_scale: float = 0.75
    subscript_drop: float = 0.3
    tracking: float = 0.0
    raised_indices: bool = False

    @classmethod
    def draw(cls, capital_height: float, rng: random.Random) -> "Face":
        usual, others = font_files()
        return cls(
            rng.choice(usual if rng.random() < 0.62 else others),
            size=2 * round(capital_height / 0.7 / 2),
            script_scale=rng.choice([0.6, 0.7, 0.75, 0.75, 0.8, 0.9]),
            subscript_drop=rng.choice([0, 0.2, 0.25, 0.3, 0.3, 0.35, 0.4]),
            tracking=rng.choice([0, 0, 0, 0, 0, -0.04, -0.08, 0.04, 0.1]),
            raised_indices=rng.random() < 0.55,
        )

    @property
    def capital_height(self) -> int:
        return len(_glyph(self.file, self.size, "H")[0])

    def set(self, text: str, *, as_formula: bool = True) -> Line:
        height = self.capital_height
        levels = self._levels(text) if as_formula else [0] * len(text)
        glyphs, centres = [], []
        pen = 0.0
        for character, level in zip(text, levels, strict=True):
            size = round(self.size * self.script_scale) if level else self.size
            shape = "–" if character == "-" and level and self.size % 3 else character
            shape = "’" if character == "'" and self.size % 4 else shape
            ink, left, top, advance = _glyph(self.file, size, shape)
            baseline = height * (0.5 + (0, -0.45, self.subscript_drop)[level])
            glyphs.append((ink, round(pen) + left, round(baseline) + top))
            centres.append(pen + left + ink.shape[1] / 2)
            pen += advance + self.tracking * size
        box = (
            min(left for _, left, _ in glyphs),
            min(top for _, _, top in glyphs),
            max(left + ink.shape[1] for ink, left, _ in glyphs),
            max(top + ink.shape[0] for ink, _, top in glyphs),
        )
        return Line(text, glyphs, centres, box)

    def _levels(self, text: str) -> list[int]:
        """0 on the line, 1 above it and -1 below it."""
        levels = [0] * len(text)
        rules = [
            (r"(?<=[A-Za-z)])\d+|(?<=\))[nmp]$", -1),
            (
                r"(?<=[RXYZQWLGVUJ])(?:\d+[a-c]?|[a-dxy])|(?<=Ar)\d",
                1 if self.raised_indices else -1,
            ),
            (r"^(?:1\d+|[23](?=H$))(?=[A-Z][a-z]?$)|\+|^-|-$|(?<=[a-z])\d(?=\+)", 1),
        ]
        for pattern, level in rules:
            for match in re.finditer(pattern, text):
                levels[match.start() : match.end()] = [level] * len(match[0])
        return levels


def paste(canvas: Ink, ink: Ink, left: int, top: int, strength: float = 1.0) -> None:
    ink = ink[max(0, -top) :, max(0, -left) :]
    target = canvas[max(0, top) :, max(0, left) :][: ink.shape[0], : ink.shape[1]]
    ink = ink[: target.shape[0], : target.shape[1]]
    np.maximum(target, ink if strength == 1 else (ink * strength).astype(np.uint8), out=target)
