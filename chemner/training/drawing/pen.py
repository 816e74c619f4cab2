"""Drawing bonds. Points are complex numbers, in pixels."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from chemner.chemistry.sketch import Stroke
from chemner.image.geometry import Ink

BOND = 64
"""The length in pixels at which bonds are drawn, before the picture is reduced."""

_SUBPIXEL_BITS = 3


@dataclass(frozen=True)
class Pen:
    width: int
    double_gap: float
    double_inset: float
    wedge_width: float
    hash_step: float
    hash_width: int
    wave_length: float
    closes_pairs: bool
    triple_share: float = 1.0

    @classmethod
    def draw(cls, rng: random.Random) -> "Pen":
        width = rng.choice([1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4, 5, 7])
        hash_width = max(1, min(5, width + rng.choice([0, 0, 0, -1, 1])))
        return cls(
            width,
            double_gap=max(rng.uniform(0.11, 0.24) * BOND, 1.6 * width + 3),
            double_inset=rng.choice([0, 0.03, 0.08, 0.1, 0.12, 0.15, 0.18, 0.22]),
            wedge_width=max(rng.uniform(0.11, 0.3) * BOND, 2.2 * width + 3),
            hash_step=max(rng.uniform(0.07, 0.2) * BOND, 1.6 * hash_width + 2),
            hash_width=hash_width,
            wave_length=max(rng.uniform(0.16, 0.34) * BOND, 4 * width),
            triple_share=rng.choice([1, 1, 0.75, 0.5]),
            closes_pairs=rng.random() < 0.2,
        )

    def line(self, canvas: Ink, *points: complex, ink: int = 255, width: int = 0) -> None:
        path = [_fixed_point(points)]
        cv2.polylines(canvas, path, False, ink, width or self.width, cv2.LINE_8, _SUBPIXEL_BITS)

    def fill(self, canvas: Ink, *points: complex, ink: int = 255) -> None:
        cv2.fillPoly(canvas, [_fixed_point(points)], ink, cv2.LINE_8, _SUBPIXEL_BITS)

    def circle(self, canvas: Ink, centre: complex, radius: float, *, width: int = 0) -> None:
        at = (round(centre.real), round(centre.imag))
        cv2.circle(canvas, at, round(radius), 255, width or self.width)

    def wave(self, canvas: Ink, start: complex, end: complex, *, ink: int = 255) -> None:
        length = abs(end - start)
        steps = np.linspace(0, 1, max(4, int(length / 2)))
        swing = np.sin(steps * length / self.wave_length * math.tau)
        swing = np.sign(swing) * np.abs(swing) ** 0.6 * self.wedge_width * 0.45 / length
        self.line(canvas, *(start + (end - start) * (steps + 1j * swing)), ink=ink)

    def bond(
        self,
        canvas: Ink,
        start: complex,
        end: complex,
        stroke: Stroke,
        *,
        side: int = 0,
        insets: tuple[bool, bool] = (True, True),
        ink: int = 255,
    ) -> None:
        """`side` is where a double bond's second line goes; at 0 the pair is centred."""
        step = end - start
        across = 1j * step / abs(step)
        gap, half = across * self.double_gap, across * self.wedge_width / 2
        if stroke in (Stroke.SINGLE, Stroke.AROMATIC, Stroke.TRIPLE) or side:
            self.line(canvas, start, end, ink=ink)
        if stroke == Stroke.TRIPLE:
            gap *= max(self.triple_share, (self.width + 3.5) / self.double_gap)
            for offset in (gap, -gap):
                inset = step * self.double_inset * (self.hash_width % 2)
                self.line(canvas, start + offset + inset, end + offset - inset, ink=ink)
        elif stroke == Stroke.DOUBLE and side:
            first, last = (step * self.double_inset * is_inset for is_inset in insets)
            self.line(canvas, start + side * gap + first, end + side * gap - last, ink=ink)
        elif stroke in (Stroke.DOUBLE, Stroke.CROSSED):
            twist = -1 if stroke == Stroke.CROSSED else 1
            for offset in (gap / 2, -gap / 2):
                self.line(canvas, start + offset, end + twist * offset, ink=ink)
            # Where such a pair meets another bond at a corner, a short line often closes it.
            for at, is_corner in zip((start, end), insets, strict=True):
                if is_corner and self.closes_pairs:
                    self.line(canvas, at - gap / 2, at + gap / 2, ink=ink)
        elif stroke in (Stroke.WEDGE, Stroke.BOLD):
            tip = across * self.width / 2 if stroke == Stroke.WEDGE else half * 0.8
            base = half if stroke == Stroke.WEDGE else half * 0.8
            self.fill(canvas, start - tip, start + tip, end + base, end - base, ink=ink)
        elif stroke == Stroke.WAVY:
            self.wave(canvas, start, end, ink=ink)
        elif stroke in (Stroke.HASH, Stroke.DASHED):
            self._hatch(canvas, start, step, half, stroke, ink)

    def _hatch(
        self, canvas: Ink, start: complex, step: complex, half: complex, stroke: Stroke, ink: int
    ) -> None:
        count = max(3, round(abs(step) / self.hash_step))
        if stroke == Stroke.DASHED and int(self.wave_length) % 2:
            count = max(3, round(count / 1.8))
            for dash in range(count):
                ends = (start + step * (dash + part) / count for part in (0.25, 0.75))
                self.line(canvas, *ends, ink=ink, width=self.hash_width)
            return
        for bar in range(1, count + 1):
            along = (bar - 0.3) / count
            reach = half * (0.1 + 0.9 * along if stroke == Stroke.HASH else 0.75)
            centre = start + step * along
            self.line(canvas, centre - reach, centre + reach, ink=ink, width=self.hash_width)


def _fixed_point(points: tuple[complex, ...]) -> np.ndarray:
    scale = 1 << _SUBPIXEL_BITS
    return np.array([(point.real * scale, point.imag * scale) for point in points], np.int32)
