"""What printing, scanning and saving do to a picture."""

import random
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from chemner import boxes
from chemner.image.geometry import Ink, window
from chemner.training.drawing.render import Picture


def wear(picture: Picture, rng: random.Random, *, line_width: float, line_gap: float) -> Picture:
    """Reduce the picture to a random resolution, and spoil it.

    Its thinnest line and its narrowest gap must survive, or the picture would teach guessing.
    """
    is_scan = rng.random() < 0.5
    low = rng.uniform(24, 40) if is_scan else rng.uniform(11, 28)
    scale = min(1.0, rng.choice([low, rng.uniform(30, 56)]) / picture.bond_length)
    scale = min(1.0, max(scale, (1.7 if is_scan else 1.0) / line_gap))
    stretch = rng.uniform(0.85, 1.18) if rng.random() < 0.1 else 1.0
    picture = rescale(picture, scale * stretch, scale)
    ink = spoil(picture.ink, rng, scale, line_width=line_width, line_gap=line_gap, is_scan=is_scan)
    return replace(picture, ink=ink)


def spoil(
    ink: Ink, rng: random.Random, scale: float, *, line_width: float, line_gap: float, is_scan: bool
) -> Ink:
    """Add blur, noise and compression to a picture that was reduced by `scale`."""
    # How dark a line comes out, once it is thinner than a pixel.
    darkness = min(1.0, line_width * scale)
    if rng.random() < 0.35:
        sigma = rng.uniform(0.3, max(0.4, min(0.5 + 0.9 * scale, 0.3 * line_gap * scale)))
        ink = cv2.GaussianBlur(ink, (0, 0), sigma)
        darkness = min(darkness, line_width * scale / (2.5 * sigma))
    if is_scan:
        if rng.random() < 0.5:
            ink = _add_noise(ink, rng.uniform(5, 32) * darkness, rng)
        level = 255 * darkness * rng.uniform(0.22, 0.6)
        ink = cv2.threshold(ink, level, 255, cv2.THRESH_BINARY)[1]
        for _ in range(rng.choice([0, 0, 0, 5, 40])):
            speck = rng.randrange(ink.shape[1]), rng.randrange(ink.shape[0])
            cv2.circle(ink, speck, rng.choice([0, 0, 1, 1, 2]), rng.choice([0, 255, 255]), -1)
    else:
        ink = cv2.convertScaleAbs(
            ink, alpha=rng.uniform(0.8, 1.2) / darkness ** rng.uniform(0, 0.7)
        )
        if rng.random() < 0.15:
            ink = _add_noise(ink, rng.uniform(2, 12), rng)
        if rng.random() < 0.25:
            encoded = cv2.imencode(
                ".jpg", 255 - ink, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 85)]
            )
            ink = 255 - np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_GRAYSCALE))
    return ink


def distort(picture: Picture, rng: random.Random) -> Picture:
    """Bend the sheet, smoothly or in flat pieces. The spots move along, but not their boxes."""
    size, noise = picture.ink.shape[::-1], np.random.default_rng(rng.getrandbits(32))
    knots = [2 + round(extent / picture.bond_length / 4) for extent in picture.ink.shape]
    reach = picture.bond_length * rng.uniform(0.03, 0.15)
    shifts = cv2.resize(
        noise.uniform(-reach, reach, (*knots, 2)).astype(np.float32),
        size,
        interpolation=rng.choice([cv2.INTER_CUBIC, cv2.INTER_LINEAR]),
    )
    ink = cv2.remap(picture.ink, shifts, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)  # type: ignore[call-overload]

    def moved(at: complex) -> complex:
        row, column = np.clip([at.imag, at.real], 0, np.array(ink.shape) - 1).astype(int)
        return at - complex(*shifts[row, column])

    return replace(picture, ink=ink, spots=[replace(s, at=moved(s.at)) for s in picture.spots])


def sharpen(ink: Ink, rng: random.Random) -> Ink:
    amount = rng.uniform(0.3, 1.2)
    return np.asarray(cv2.addWeighted(ink, 1 + amount, cv2.blur(ink, (3, 3)), -amount, 0))


def cut(picture: Picture, left: int, top: int, right: int, bottom: int) -> Picture:
    """Crop the picture, or pad it where the edges lie outside it."""
    spots = [
        replace(s, at=s.at - complex(left, top), box=s.box and boxes.moved(s.box, -left, -top))
        for s in picture.spots
    ]
    return replace(picture, ink=window(picture.ink, left, top, right, bottom), spots=spots)


def rescale(picture: Picture, across: float, down: float) -> Picture:
    ink = cv2.resize(picture.ink, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    spots = [
        replace(
            spot,
            at=complex(spot.at.real * across, spot.at.imag * down),
            box=spot.box
            and (
                spot.box[0] * across,
                spot.box[1] * down,
                spot.box[2] * across,
                spot.box[3] * down,
            ),
        )
        for spot in picture.spots
    ]
    return Picture(ink, spots, picture.edges, picture.bond_length * (across + down) / 2)


@cache
def _noise() -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal(1 << 22, np.float32)


def _add_noise(ink: Ink, strength: float, rng: random.Random) -> Ink:
    noise = _noise()[rng.randrange(1 << 20) :]
    noise = noise[: ink.size] if len(noise) >= ink.size else np.resize(noise, ink.size)
    return np.asarray(
        cv2.addWeighted(ink, 1, noise.reshape(ink.shape), strength, 0, dtype=cv2.CV_8U)
    )
