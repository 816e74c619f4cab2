"""Decoding FG-SMILES from a picture, with an Image2SMILES network."""

import math
from dataclasses import dataclass, field
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemner.image.cells import View, sparse_view, square_view
from chemner.image.geometry import Ink
from chemner.image.trail import END, START, Trail, stacked
from chemner.model_folder import ModelFolder
from chemner.runtime import Network, positive

_MOST_CELLS = 400
_FAINTEST_START = 0.02


@dataclass
class Written:
    trail: Trail
    log_chances: list[float] = field(default_factory=list)
    is_ended: bool = False
    places: list[complex] = field(default_factory=list)
    """Each atom's, in bond lengths. The paper's network gives none."""

    @property
    def fg_smiles(self) -> str:
        return "".join(self.trail.tokens)

    @property
    def confidence(self) -> float:
        """The probability that the network gives to the whole sequence."""
        return math.exp(sum(self.log_chances))


class Writer:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        self._cells = Network(folder.read("cells.onnx"), device=device)
        self._step = Network(folder.read("step.onnx"), device=device)
        self._trunk = None
        if "surroundings" in self._cells.inputs:
            self._trunk = Network(folder.read("trunk.onnx"), device=device)
        self._tokens: list[str] = folder.record["labels"]["tokens"]
        self._ids = {token: number for number, token in enumerate(self._tokens) if token[0]}
        if len(self._ids) != self._step.output_width or self._tokens[:2] != [START, END]:
            raise ValueError("the tokens are not the network's")
        settings = folder.record["preprocessing"]
        self._starts = positive("starts", index(settings["starts"]))
        self._longest = positive("longest_sequence", index(settings["longest_sequence"]))

    def write(self, ink: Ink, bond_length: float) -> list[Written]:
        """Write the drawing from several of its ends at once. Give none where it shows no atom."""
        view = sparse_view(self._trunk, ink, bond_length) if self._trunk else square_view(ink)
        if not 0 < len(view.places) <= _MOST_CELLS:
            return []
        written = self._decode(view)
        for one in written if self._trunk else ():
            one.places = (view.places[one.trail.atoms] @ (1, 1j)).tolist()
        return written

    def _decode(self, view: View) -> list[Written]:
        places = view.places[None]
        cells, memory = self._cells(places=places, **view.inputs)
        empty = np.zeros((*memory.shape[:4], 0, memory.shape[5]), np.float32)

        def step(
            rows: list[Written], cache: NDArray[Any], forced: NDArray[Any]
        ) -> list[NDArray[Any]]:
            last = [self._ids[(row.trail.tokens or [START])[-1]] for row in rows]
            past = stacked(row.trail.state() for row in rows)
            seen = {"cells": cells, "memory": memory, "places": places, "cache": cache}
            return self._step(**seen, **past, tokens=np.array(last), forced=forced)

        starts = step([Written(Trail(len(view.places)))], empty, np.array([-1]))[1][0]
        forced = np.argsort(-starts)[: self._starts]
        forced = forced[starts[forced] >= starts.max() + math.log(_FAINTEST_START)]
        written = open_rows = [Written(Trail(len(view.places))) for _ in forced]
        cache = empty.repeat(len(forced), 2)
        for _ in range(self._longest):
            tokens, pointers, cache = step(open_rows, cache, forced)
            for row, scores, aims, start in zip(open_rows, tokens, pointers, forced, strict=True):
                token, cell = int(scores.argmax()), int(start if start >= 0 else aims.argmax())
                # Any end is as good a start as another, so that choice costs no confidence.
                row.log_chances.append(float(scores[token] + aims[cell] * (start < 0)))
                row.is_ended = self._tokens[token] == END
                if not row.is_ended:
                    row.trail.add(self._tokens[token], cell)
            going = [number for number, row in enumerate(open_rows) if not row.is_ended]
            if not going:
                break
            if len(going) < len(open_rows):
                open_rows, cache = [open_rows[number] for number in going], cache[:, :, going]
            forced = np.full(len(going), -1)
        return written
