"""What an Image2SMILES network is shown of a picture, the same in training and in inference."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from chemner.image import symbols
from chemner.image.detection import SURELY_A_WORD, Atoms, Floats, find_atoms, softmax
from chemner.image.geometry import Ink, resize, window
from chemner.image.symbols import SQUARE, STRIDE, Mark
from chemner.runtime import Network

REACH = 3
"""A cell sees the trunk's features this many cells to each side: half a bond."""
PATCH = (32, 144)
"""The height and width of the close-up of a label."""
_PATCH_BOND = 36
_SURELY_A_CORNER = 0.97


class View(NamedTuple):
    inputs: dict[str, NDArray[Any]]
    places: Floats
    """[cells, 2], in bond lengths from the picture's corner."""


def square_view(ink: Ink) -> View:
    """The paper's: the whole picture, fitted into a square."""
    scale = SQUARE / max(ink.shape)
    height, width = (max(1, round(extent * scale)) for extent in ink.shape)
    square = window(resize(ink, width, height), 0, 0, SQUARE, SQUARE)
    return View({"ink": square[None]}, np.zeros((1, 2), np.float32))


def sparse_view(trunk: Network, ink: Ink, bond_length: float) -> View:
    """The compact model's: only the cells where the trunk sees a corner or a label."""
    atoms = find_atoms(trunk, ink, bond_length)
    marks = softmax(atoms.cells[:, symbols.MARK])
    kept = np.flatnonzero(marks[:, Mark.WORD] < SURELY_A_WORD)
    points = atoms.in_picture()[kept]
    labelled = np.flatnonzero(marks[kept, Mark.CORNER] < _SURELY_A_CORNER)
    inputs = {
        "surroundings": _surroundings(atoms, atoms.points[kept]),
        "patches": close_ups(ink, points[labelled], bond_length),
        "labelled": labelled,
    }
    return View(inputs, points / np.float32(bond_length))


def _surroundings(atoms: Atoms, points: Floats) -> NDArray[np.float16]:
    steps = np.arange(-REACH, REACH + 1)
    rows, columns, channels = atoms.features.shape
    across, down = (points // STRIDE).astype(int).T[..., None] + steps
    square = atoms.features[
        down.clip(0, rows - 1)[:, :, None], across.clip(0, columns - 1)[:, None]
    ]
    return np.asarray(square.reshape(len(points), len(steps) ** 2 * channels), np.float16)


def close_ups(ink: Ink, points: Floats, bond_length: float) -> Ink:
    scale = _PATCH_BOND / bond_length
    scaled = resize(ink, *(max(1, round(extent * scale)) for extent in ink.shape[::-1]))
    padded = cv2.copyMakeBorder(scaled, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    patches = [
        cv2.getRectSubPix(padded, PATCH[::-1], (x + 0.5, y + 0.5))
        for x, y in (points * scale).tolist()
    ]
    return np.array(patches, np.uint8).reshape(-1, *PATCH)
