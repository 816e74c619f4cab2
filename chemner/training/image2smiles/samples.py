"""Generated pictures with their targets, and batches of them."""

import cmath
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemner import boxes
from chemner.chemistry.sketch import Sketch, Stroke
from chemner.image.cells import View, sparse_view, square_view
from chemner.image.trail import START, Trail, stacked
from chemner.networks.image2smiles import BOND_FACTS, DIRECTIONS
from chemner.runtime import Network
from chemner.training.drawing import wear
from chemner.training.drawing.generator import read_molecules
from chemner.training.drawing.render import Picture
from chemner.training.image2smiles import recipe, sampling
from chemner.training.image2smiles.walk import TOKENS, Walker

NO_TARGET = -100
_TOKEN_IDS = {token: index for index, token in enumerate(TOKENS)}
_FURTHEST_MATCH = 0.45

Arrays = dict[str, NDArray[Any]]


@dataclass
class Sample:
    view: View
    walker: Walker
    cells: list[int]
    """The cell of each node of the sketch."""
    bonds: NDArray[np.float32]
    """[cells, directions, facts]"""
    length: int

    def sequence(self, start: int) -> Arrays:
        trail = Trail(len(self.view.places))
        steps, states = self.walker.steps(start), []
        for token, node in steps:
            states.append(trail.state())
            trail.add(token, self.cells[node])
        ids = [_TOKEN_IDS.get(token, 0) for token in (START, *trail.tokens)]
        starts = np.zeros(len(self.view.places), bool)
        starts[[self.cells[node] for node in self.walker.starts()]] = True
        return stacked(states) | {
            "tokens": np.array(ids[:-1]),
            "next_tokens": np.array(ids[1:]),
            "next_cells": np.array([self.cells[node] for _, node in steps]),
            "starts": starts,
        }


def samples(
    settings: dict[str, Any], trunk: Network | None, rng: random.Random
) -> Iterator[Sample]:
    data, shares = Path(settings["folder"]), settings["molecules"]
    # Another list may hold a molecule that is kept for scoring.
    unseen = {s for name in shares for s in read_molecules(data, name, held_out=True, longest=None)}
    lists = [
        [s for s in read_molecules(data, name, longest=None) if s not in unseen] for name in shares
    ]
    departures = recipe.Departures(**settings["departures"])
    while True:
        molecule = sampling.sample(rng.choices(lists, list(shares.values()))[0], rng)
        drawn = recipe.draw(molecule, rng, departures)
        if drawn and (sample := _sample(*drawn, trunk, rng)):
            yield sample


def _sample(
    picture: Picture, sketch: Sketch, trunk: Network | None, rng: random.Random
) -> Sample | None:
    """Give None where a token is not in the vocabulary, or the trunk misses an atom."""
    walker = Walker(sketch)
    steps = walker.steps(walker.starts()[0])
    if not all(step.token in _TOKEN_IDS for step in steps):
        return None
    if trunk is None:
        bonds = np.zeros((1, DIRECTIONS, BOND_FACTS), np.float32)
        return Sample(square_view(picture.ink), walker, [0] * len(sketch.nodes), bonds, len(steps))
    # In use, the picture is cut a little way around the drawing, whose scale is only estimated.
    spots = picture.spots[: len(sketch.nodes)]
    extent = boxes.union(spot.box or (spot.at.real, spot.at.imag) * 2 for spot in spots)
    region = boxes.grown(extent, picture.bond_length * rng.uniform(0.4, 1.3))
    picture = wear.cut(picture, *map(round, region))
    bond_length = picture.bond_length * math.exp(rng.gauss(0, 0.05))
    view = sparse_view(trunk, picture.ink, bond_length)
    nodes = np.array([spot.at / bond_length for spot in picture.spots[: len(sketch.nodes)]])
    used = [node for node, bonds in enumerate(walker.bonds) if bonds]
    if len(view.places) < len(used):
        return None
    distances = np.abs(nodes[:, None] - view.places @ (1, 1j))
    cells = distances.argmin(1)
    if distances[used].min(1).max() > _FURTHEST_MATCH or len(set(cells[used])) < len(used):
        return None
    bonds = _bonds(walker, nodes, cells, len(view.places), walker.ring_bonds())
    return Sample(view, walker, cells.tolist(), bonds, len(steps))


def _bonds(
    walker: Walker,
    nodes: NDArray[Any],
    cells: NDArray[Any],
    count: int,
    in_ring: set[tuple[int, int]],
) -> NDArray[np.float32]:
    """Each bond is shared between the two directions nearest to its own."""
    bonds = np.zeros((count, DIRECTIONS, BOND_FACTS), np.float32)
    for node, edges in enumerate(walker.bonds):
        for other, edge in edges.items():
            own = edge.stroke if edge.first == node else Stroke.NONE
            order = edge.stroke.order
            facts = np.array(
                [
                    1,
                    order == 2,
                    order == 3,
                    (node, other) in in_ring,
                    own == Stroke.WEDGE,
                    own == Stroke.HASH,
                ]
            )
            whole, part = divmod(cmath.phase(nodes[other] - nodes[node]) / math.tau * DIRECTIONS, 1)
            bonds[cells[node], int(whole) % DIRECTIONS] += facts * (1 - part)
            bonds[cells[node], int(whole + 1) % DIRECTIONS] += facts * part
    return bonds.clip(max=1)


def collate(chosen: list[Sample], walks: int, rng: random.Random) -> Arrays:
    """With several `walks`, each picture is written that often, from different starts."""
    sequences: list[Arrays] = []
    for sample in chosen:
        starts = sample.walker.starts()
        starts = rng.sample(starts * walks, walks) if walks > 1 else starts[:1]
        sequences += map(sample.sequence, starts)
    counts = [len(sample.view.places) for sample in chosen]
    firsts = np.cumsum([0, *counts[:-1]])
    batch = {
        name: _padded([sequence[name] for sequence in sequences], _PADDING.get(name, 0))
        for name in sequences[0]
    }
    for name in chosen[0].view.inputs:
        parts = [sample.view.inputs[name] for sample in chosen]
        if name == "labelled":
            parts = [part + first for part, first in zip(parts, firsts, strict=True)]
        batch[name] = np.concatenate(parts)
    if "patches" in batch:
        # Few distinct shapes let the CPU's kernels be reused.
        spare = 32 - len(batch["labelled"]) % 32
        batch["labelled"] = np.pad(batch["labelled"], (0, spare), constant_values=-1)
        batch["patches"] = np.pad(batch["patches"], ((0, spare), (0, 0), (0, 0)))
    rows = _padded([first + np.arange(n) for first, n in zip(firsts, counts, strict=True)], 0)
    return batch | {
        "rows": rows,
        "places": _padded([sample.view.places for sample in chosen], 0),
        "bonds": np.concatenate([sample.bonds for sample in chosen]),
    }


_PADDING = {"statuses": -1, "next_tokens": NO_TARGET}


def _padded(arrays: list[NDArray[Any]], value: int) -> NDArray[Any]:
    shape = np.max([array.shape for array in arrays], axis=0)
    padded = np.full((len(arrays), *shape), value, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return padded
