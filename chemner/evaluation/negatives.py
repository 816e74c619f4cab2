"""Pictures that hold no structure. They share no code with those that training sees."""

import math
import random
from collections.abc import Iterator

from PIL import Image, ImageDraw, ImageFont

from chemner.evaluation.spans import percent
from chemner.image.recognizer import recognize_images
from chemner.model_folder import ModelName
from chemner.training.drawing.lettering import font_files

_WORDS = """
    the of and was with in for solution mixture NaOH stirred Figure 2 H2O 37 °C results CO2 yield
    (n = 6) p < 0.05 Time Intensity pH measured samples N O OH Cl A B-cell 1,2-diol
    """.split()
_COLOURS = ("black", "black", "navy", "firebrick", "darkgreen", "darkorange", "gray", "purple")


def _font(rng: random.Random, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(rng.choice(font_files()[1]), size)


def plot(rng: random.Random) -> Image.Image:
    width, height = rng.randint(320, 900), rng.randint(240, 600)
    image = Image.new("RGB", (width, height), "white")
    pen, font = ImageDraw.Draw(image), _font(rng, rng.randint(10, 18))
    pen.line([(50, 15), (50, height - 40), (width - 15, height - 40)], "black", rng.randint(1, 3))
    for tick in range(6):
        x, y = 50 + tick * (width - 70) / 5, height - 40 - tick * (height - 60) / 5
        pen.line([(x, height - 40), (x, height - 35)], "black")
        pen.text((x, height - 32), str(tick * 20), "black", font, "ma")
        pen.line([(45, y), (width - 15 if width % 3 == 0 else 50, y)], "gray")
        pen.text((42, y), f"{tick / 5:.1f}", "black", font, "rm")
    kind, count = rng.choice(["line", "line", "bars", "scatter"]), rng.choice([6, 10, 15, 60, 300])
    for _ in range(rng.randint(1, 3)):
        colour, level, points = rng.choice(_COLOURS), rng.uniform(0.2, 0.8), []
        for index in range(count):
            level = min(0.95, max(0.05, level + rng.gauss(0, 0.4 / math.sqrt(count))))
            points.append((60 + index * (width - 85) / count, 15 + level * (height - 60)))
        if kind == "line":
            pen.line(points, colour, rng.randint(1, 3))
        for x, y in points if kind != "line" or count % 2 else []:
            foot = height - 40 if kind == "bars" else y + 6
            (pen.rectangle if kind == "bars" else pen.ellipse)(
                [x - 3, y, x + 3 + 60 // count, foot], colour
            )
    return image


def text(rng: random.Random) -> Image.Image:
    size = rng.choice([11, 14, 20, 32, 60])
    image = Image.new(
        "RGB", (rng.randint(300, 900), rng.randint(80, 600)), rng.choice(["white", "ivory"])
    )
    lines = (
        " ".join(rng.choices(_WORDS, k=rng.randint(2, 16))) for _ in range(rng.choice([1, 3, 30]))
    )
    ImageDraw.Draw(image).multiline_text((8, 8), "\n".join(lines), "black", _font(rng, size))
    return image


def photograph(rng: random.Random) -> Image.Image:
    """A part of one of the two photographs that scikit-learn carries."""
    from sklearn.datasets import load_sample_image

    image = Image.fromarray(load_sample_image(rng.choice(["china.jpg", "flower.jpg"])))
    left, top = rng.randint(0, 380), rng.randint(0, 220)
    part = image.rotate(rng.uniform(-8, 8)).crop(
        (left, top, left + rng.randint(120, 260), top + rng.randint(100, 200))
    )
    return part.resize((part.width * 2, part.height * 2)).convert(rng.choice(["RGB", "RGB", "L"]))


def logo(rng: random.Random) -> Image.Image:
    image = Image.new("RGB", (rng.randint(300, 600), 200), rng.choice(["white", "white", "black"]))
    pen, colour = ImageDraw.Draw(image), rng.choice(_COLOURS[2:])
    for _ in range(rng.randint(1, 3)):
        x, y, radius = rng.randint(70, 110), rng.randint(80, 120), rng.randint(25, 65)
        shape = rng.choice(["polygon", "ring", "arc", "star"])
        if shape == "polygon":
            pen.regular_polygon(
                (x, y, radius), rng.randint(3, 8), rng.randint(0, 90), rng.choice(_COLOURS)
            )
        elif shape == "star":
            turns = [(k * math.pi / 5, radius / (1 + k % 2)) for k in range(10)]
            pen.polygon([(x + r * math.sin(a), y - r * math.cos(a)) for a, r in turns], colour)
        else:
            sweep = 360 if shape == "ring" else rng.randint(90, 300)
            pen.arc(
                [x - radius, y - radius, x + radius, y + radius],
                0,
                sweep,
                colour,
                rng.randint(2, 14),
            )
    name = "".join(rng.choices("AVNOWXYZKMECHLaeinorst", k=rng.randint(2, 7)))
    pen.text((185, 100), name, colour, _font(rng, rng.randint(30, 90)), "lm")
    return image


def pictures(count: int, seed: int) -> Iterator[Image.Image]:
    rng = random.Random(seed)
    kinds = (plot, text, photograph, logo)
    return (kinds[index % len(kinds)](rng) for index in range(count))


def evaluate_negatives(split: str, model: ModelName, count: int = 300) -> dict[str, float]:
    found = recognize_images(pictures(count, {"tune": 1, "report": 2}[split]), model=model)
    return {"images": count, "gave_a_structure": percent(sum(s is not None for s in found), count)}
