"""Close-ups of labels alone. A whole picture has too few for the compact model to learn them."""

import cmath
import math
import random
from collections.abc import Iterator

import numpy as np

from chemner.chemistry.sketch import Edge, Node, Sketch
from chemner.image.cells import close_ups
from chemner.image.geometry import Ink
from chemner.training.drawing import wear
from chemner.training.drawing.pen import BOND
from chemner.training.drawing.render import Renderer, Style
from chemner.training.image2smiles.recipe import SMALLEST_CAPITAL, spoiled
from chemner.training.image2smiles.substitution import R_GROUPS, SPELLINGS

_SPOKES = 6
_R_SHARE = 0.25


def flash_cards(rng: random.Random) -> Iterator[tuple[Ink, str]]:
    """Give close-ups of the labels around a ring, each with its text."""
    while True:
        labels = [
            rng.choice(list(R_GROUPS) if rng.random() < _R_SHARE else SPELLINGS)
            for _ in range(_SPOKES)
        ]
        style = Style.draw(rng)
        if (picture := Renderer(_wheel(labels, rng), style, rng).render()) is None:
            continue
        scale = max(rng.uniform(0.25, 0.7), SMALLEST_CAPITAL / style.face.capital_height)
        picture = wear.rescale(picture, scale * rng.uniform(0.9, 1.1), scale)
        # The trunk's points and scale are a little off.
        found = [
            spot.at + complex(rng.gauss(0, 0.04), rng.gauss(0, 0.02)) * BOND * scale
            for spot in picture.spots[_SPOKES:]
        ]
        points = np.array([(at.real, at.imag) for at in found], np.float32)
        bond_length = picture.bond_length * math.exp(rng.gauss(0, 0.05))
        yield from zip(
            close_ups(spoiled(picture, style, scale, rng), points, bond_length), labels, strict=True
        )


def _wheel(labels: list[str], rng: random.Random) -> Sketch:
    turn = rng.uniform(0, math.tau)
    ways = [cmath.rect(1, turn + math.tau * spoke / _SPOKES) for spoke in range(_SPOKES)]
    nodes = [Node(way.real, way.imag) for way in ways]
    nodes += [Node(2 * w.real, 2 * w.imag, label) for w, label in zip(ways, labels, strict=True)]
    ends = [(n, other) for n in range(_SPOKES) for other in ((n + 1) % _SPOKES, n + _SPOKES)]
    return Sketch(nodes, [Edge(*pair) for pair in ends])
