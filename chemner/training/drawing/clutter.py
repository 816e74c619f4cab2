"""What stands around a drawing on a page, and pictures that hold no drawing."""

import cmath
import math
import random
from dataclasses import replace

import cv2
import numpy as np

from chemner.image.geometry import Ink, resize, window
from chemner.training.drawing import vocabulary
from chemner.training.drawing.lettering import Face, font_files
from chemner.training.drawing.pen import BOND, Pen
from chemner.training.drawing.render import Picture, Style

_JAPANESE = "化合物一般式例示構造表中間体"


def contaminate(picture: Picture, style: Style, rng: random.Random) -> None:
    for _ in range(rng.choice([0, 1, 2, 3, 5])):
        _add_words(picture, style.face, rng, count=rng.choice([1, 1, 1, 2, 5]))
    if rng.random() < 0.1:
        _number_atoms(picture, style.face, rng)
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        _add_arrow(picture.ink, style.pen, rng)
    if rng.random() < 0.15:
        _add_rules(picture.ink, style.pen, rng)


def add_neighbour(picture: Picture, structure: Ink, rng: random.Random) -> None:
    """Let a part of a structure reach into the picture from beyond its edge."""
    height, width = picture.ink.shape
    coarse = cv2.dilate(_eighth(picture.ink), np.ones((7, 7), np.uint8))
    for _ in range(6):
        depth = round(BOND * rng.uniform(2.2, 4))
        left, top = rng.randint(-width // 2, width // 2), rng.randint(-height // 2, height // 2)
        left, top = rng.choice(
            [
                (depth - width, top),
                (structure.shape[1] - depth, top),
                (left, depth - height),
                (left, structure.shape[0] - depth),
            ]
        )
        part = window(structure, left, top, left + width, top + height)
        if part.any() and not cv2.min(coarse, _eighth(part)).any():
            np.maximum(picture.ink, part, out=picture.ink)
            return


def _eighth(ink: Ink) -> Ink:
    return resize(ink, ink.shape[1] // 8, ink.shape[0] // 8)


def picture_without_drawing(rng: random.Random) -> Picture:
    """A paragraph, a table, a plot, a logo or something like a photograph."""
    picture = Picture(np.zeros((7 * BOND, 9 * BOND), np.uint8))
    style = Style.draw(rng)
    kind = rng.choice([_paragraph, _paragraph, _plot, _plot, _shapes, _shapes, _texture])
    kind(picture, style, rng)
    contaminate(picture, style, rng)
    return picture


def _anywhere(canvas: Ink, rng: random.Random) -> complex:
    return complex(rng.uniform(0, canvas.shape[1]), rng.uniform(0, canvas.shape[0]))


def _is_clear(canvas: Ink, low: complex, high: complex, gap: float) -> bool:
    left, top = int(low.real - gap), int(low.imag - gap)
    right, bottom = int(high.real + gap), int(high.imag + gap)
    is_inside = left >= 0 and top >= 0 and right < canvas.shape[1] and bottom < canvas.shape[0]
    return is_inside and not canvas[top:bottom, left:right].any()


def _try_writing(picture: Picture, face: Face, text: str, origin: complex, gap: float) -> float:
    """Write the text if its place is clear, and give its width."""
    line = face.set(text, as_formula=any(map(str.isupper, text[1:])) or text[-1] in "+-")
    left, top, right, bottom = line.box
    if not _is_clear(
        picture.ink, origin + complex(left, top), origin + complex(right, bottom), gap
    ):
        return 0
    picture.write(line, origin)
    return right


def _add_words(picture: Picture, face: Face, rng: random.Random, *, count: int) -> None:
    if rng.random() < 0.6:
        face = Face.draw(face.capital_height * rng.uniform(0.8, 1.3), rng)
    words = [vocabulary.stray_word(rng) for _ in range(count)]
    japanese = [file for file in font_files()[1] if "ipa" in file]
    if japanese and rng.random() < 0.06:
        face = replace(face, file=rng.choice(japanese))
        words[0] = "".join(rng.choices(_JAPANESE, k=3))
    for _ in range(4):
        origin = _anywhere(picture.ink, rng)
        if width := _try_writing(picture, face, words[0], origin, BOND * rng.uniform(0.15, 0.5)):
            for word in words[1:]:
                origin += width + face.size * 0.33
                width = _try_writing(picture, face, word, origin, 3)
            return


def _number_atoms(picture: Picture, face: Face, rng: random.Random) -> None:
    small = replace(face, size=max(12, round(face.size * rng.uniform(0.55, 0.8))))
    for spot in [spot for spot in picture.spots if spot.box is None and rng.random() < 0.7]:
        text = rng.choice([str(rng.randint(1, 20))] * 5 + ["(R)", "(S)", "*", "a"])
        text += "'" * (text.isdigit() and rng.random() < 0.3)
        line = small.set(text, as_formula=False)
        low, high = complex(*line.box[:2]), complex(*line.box[2:])
        for _ in range(3):
            away = cmath.rect(rng.uniform(0.25, 0.45) * BOND, rng.uniform(0, math.tau))
            origin = spot.at + away - (low + high) / 2
            # It is no spot: so near a corner, it would take the corner's peak.
            if _is_clear(picture.ink, origin + low, origin + high, 1):
                line.stamp(picture.ink, origin)
                break


def _add_arrow(canvas: Ink, pen: Pen, rng: random.Random) -> None:
    way = rng.choice([1, 1, 1, -1, 1j, -1j, cmath.rect(1, rng.uniform(0, math.tau))])
    for _ in range(5):
        tail = _anywhere(canvas, rng)
        tip = tail + way * BOND * rng.uniform(1, 4.5)
        low = complex(min(tail.real, tip.real), min(tail.imag, tip.imag))
        if _is_clear(canvas, low, tail + tip - low, BOND * 0.3):
            back = way * BOND * rng.uniform(0.2, 0.5)
            spread = 1j * back * rng.uniform(0.2, 0.45)
            pen.line(canvas, tail, tip - back / 2)
            head = pen.fill if rng.random() < 0.8 else pen.line
            head(canvas, tip - back + spread, tip, tip - back - spread)
            return


def _add_rules(canvas: Ink, pen: Pen, rng: random.Random) -> None:
    """Table rules, a frame or tall brackets, in the margins."""
    height, width = canvas.shape
    left, top, right, bottom = (BOND * rng.uniform(0.3, 1.3) for _ in range(4))
    right, bottom = width - right, height - bottom
    corners = [
        complex(left, top),
        complex(right, top),
        complex(right, bottom),
        complex(left, bottom),
    ]
    kind = rng.choice(["rules", "rules", "frame", "brackets"])
    if kind == "frame":
        pen.line(canvas, *corners, corners[0])
    elif kind == "brackets":
        for upper, lower, tick in ((corners[0], corners[3], 1), (corners[1], corners[2], -1)):
            pen.line(canvas, upper + tick * BOND / 4, upper, lower, lower + tick * BOND / 4)
    else:
        for corner, way in rng.sample(list(zip(corners, (1, 1j, 1, 1j), strict=True)), 2):
            pen.line(canvas, corner - way * 2000, corner + way * 2000, width=rng.randint(1, 5))


def highlight(picture: Picture, rng: random.Random) -> None:
    """For a picture that is already worn, since a scan would turn the tint black."""
    tint = np.zeros_like(picture.ink)
    ink, radius = rng.randint(25, 115), round(picture.bond_length * rng.uniform(0.2, 0.45))
    centre = _anywhere(tint, rng)
    for edge in picture.edges:
        ends = [picture.spots[index].at for index in (edge.first, edge.second)]
        if abs(ends[0] - centre) < 2 * picture.bond_length:
            start, end = ((round(at.real), round(at.imag)) for at in ends)
            cv2.line(tint, start, end, ink, radius)
            cv2.circle(tint, start, radius, ink, cv2.FILLED)
    cv2.circle(tint, (round(centre.real), round(centre.imag)), radius * rng.randint(0, 5), ink, -1)
    picture.ink = 255 - cv2.multiply(255 - picture.ink, 255 - tint, scale=1 / 255)


def _paragraph(picture: Picture, style: Style, rng: random.Random) -> None:
    face = Face.draw(BOND * rng.choice([0.3, 0.4, 0.5, 0.7, 1.0, 1.6, 2.4]), rng)
    leading = face.size * rng.uniform(1.1, 1.8)
    is_table = rng.random() < 0.35
    for y in np.arange(leading, picture.ink.shape[0], leading):
        x = 5.0
        while width := _try_writing(picture, face, vocabulary.stray_word(rng), complex(x, y), 1):
            x += width + face.size * (2 if is_table else 0.35)
    for y in np.arange(leading / 2, picture.ink.shape[0] * is_table, leading):
        style.pen.line(picture.ink, complex(0, y), complex(2000, y), width=min(2, style.pen.width))


def _plot(picture: Picture, style: Style, rng: random.Random) -> None:
    pen, canvas = style.pen, picture.ink
    origin = complex(BOND, 6 * BOND)
    pen.line(canvas, origin - 5.5j * BOND, origin, origin + 7.5 * BOND)
    for tick in np.arange(0, 7.5 * BOND, BOND * rng.uniform(0.4, 1.6)):
        pen.line(canvas, origin + tick, origin + tick + 0.12j * BOND)
        pen.line(canvas, origin - 1j * tick, origin - 1j * tick - 0.12 * BOND)
    kind = rng.choice(["curve", "spectrum", "points", "bars"])
    xs = np.linspace(0.3, 7.3, 300 if kind in ("curve", "spectrum") else rng.randint(5, 16))
    for _ in range(1 if kind == "bars" else rng.randint(1, 3)):
        ys = 2.7 + rng.uniform(0.3, 2.3) * np.sin(xs * rng.uniform(0.2, 2) + rng.uniform(0, 6))
        if kind == "spectrum":
            peaks = ((rng.uniform(0, 5), rng.uniform(0, 7), rng.uniform(5, 60)) for _ in range(9))
            ys = 0.4 + np.sum(
                [h / (1 + ((xs - at) * sharp) ** 2) for h, at, sharp in peaks], axis=0
            )
        points = origin + BOND * (xs - 1j * ys)
        if kind != "bars":
            pen.line(canvas, *points)
        size, filled = BOND * rng.uniform(0.08, 0.2), rng.choice([0, cv2.FILLED])
        for at in points if kind in ("points", "bars") else []:
            if kind == "points":
                pen.circle(canvas, at, size, width=filled)
            else:
                foot = complex(at.real, origin.imag)
                bar = (foot - size, at - size, at + size, foot + size)
                (pen.fill if filled else pen.line)(canvas, *bar)


def _shapes(picture: Picture, style: Style, rng: random.Random) -> None:
    for _ in range(rng.randint(3, 10)):
        centre = _anywhere(picture.ink, rng)
        size = complex(rng.uniform(0.3, 2.5), rng.uniform(0.3, 2)) * BOND
        is_filled = rng.random() < 0.5
        # An outlined polygon of five or six sides would be a ring.
        sides = rng.choice([3, 4, 5, 6, 40] if is_filled else [40, 40, 4])
        size *= 1 if is_filled or sides > 4 else 2.5
        angles = (np.arange(sides + 1) + 0.5) * math.tau / sides
        outline = centre + size.real * np.cos(angles) + 1j * size.imag * np.sin(angles)
        (style.pen.fill if is_filled else style.pen.line)(
            picture.ink, *outline, ink=rng.choice([255, 255, rng.randint(60, 255)])
        )


def _texture(picture: Picture, _: Style, rng: random.Random) -> None:
    noise = np.random.default_rng(rng.getrandbits(32))
    size = picture.ink.shape[::-1]
    layers = [
        cv2.resize(
            noise.normal(size=(n, n)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC
        )
        for n in (5, rng.randint(10, 30), rng.randint(40, 120))
    ]
    field = layers[0] + 0.6 * layers[1] + rng.uniform(0, 0.4) * layers[2]
    picture.ink[:] = np.clip(field * rng.uniform(40, 300) + rng.uniform(-50, 130), 0, 255)
