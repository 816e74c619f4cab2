"""The `graph` engine: one drawing in a picture, or all those on a page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import takewhile

import cv2
import numpy as np

from chemner import boxes
from chemner.image.detection import Detector
from chemner.image.geometry import Ink
from chemner.image.numbering import with_labels
from chemner.image.scene import Drawn, Scene, read_scene
from chemner.image.search import search
from chemner.image.seeds import find_seeds, likely_bond_lengths, may_be_sideways
from chemner.image.spelling import Word
from chemner.image.structures import (
    Candidate,
    confidence,
    is_molecule,
    net_charge,
    to_candidate,
)
from chemner.model_folder import ModelFolder
from chemner.results import Box, Structure

_UNCALIBRATED = {"bias": 1.0, "doubt": -1.0, "stray_ink": -0.5, "oddness": -0.5}
_PAGE_AREA = 1200
"""In square bond lengths. A larger picture is searched, rather than read whole."""
_SURE = 0.9
_PLAUSIBLE = 0.3
_SECOND_LOOKS = (0.84, 1.17)

Reread = Callable[[Ink, Candidate], Structure]
"""What has the last word on a drawing that was found."""


class GraphEngine:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        self._detector = Detector(folder, device=device)
        weights = folder.record.get("calibration", _UNCALIBRATED)
        self._weights = {name: float(weights[name]) for name in ("bias", *weights)}

    def recognize(self, ink: Ink) -> Candidate | None:
        region, guesses = _whole_view(ink)
        if not guesses:
            main = self._main_candidate(search(self._detector, ink, Scene([], [])), ink)
            if main is None:
                return None
            region, guesses = (
                boxes.grown(main.structure.box, 3 * main.bond_length),
                [main.bond_length],
            )

        def read(bond_length: float, *, settle: bool = False) -> list[Candidate]:
            scene = read_scene(self._detector, ink, region, bond_length, settle=settle)
            if (main := self._main_candidate(scene, ink)) is None:
                return []
            (labelled,) = with_labels([(main.structure, main.bond_length)], scene.words, ink)
            return [replace(main, structure=labelled)]

        readings: list[Candidate] = []
        for guess in guesses:
            if not readings or readings[0].structure.confidence < _PLAUSIBLE:
                readings += read(guess, settle=True)
        return _reconsidered(readings, read) if readings else None

    def find(self, ink: Ink, reread: Reread) -> list[Structure]:
        """Patents turn wide tables and schemes on their side."""
        views = [(0, ink, upright := self._find_upright(ink))]
        for turns in (-1, 1) if not _is_surely_upright(upright) and may_be_sideways(ink) else ():
            turned = np.ascontiguousarray(np.rot90(ink, turns))
            views.append((turns, turned, self._find_upright(turned)))
        turns, turned, found = max(
            views, key=lambda view: sum(0.1 + c.structure.confidence for c in view[2])
        )
        structures = _reading_order([reread(turned, candidate) for candidate in found])
        return [replace(s, box=_turned_back(s.box, turns, ink)) if turns else s for s in structures]

    def _find_upright(self, ink: Ink) -> list[Candidate]:
        region, guesses = _whole_view(ink)
        known = read_scene(self._detector, ink, region, guesses[0]) if guesses else Scene([], [])
        scene = search(self._detector, ink, known)
        groups = _salts(scene.drawings)
        words: list[list[Word]] = [[] for _ in groups]
        extents = [boxes.union(part.box for part in parts) for parts in groups]
        for word in scene.words if groups else []:
            gaps = [boxes.gap(word.box, extent) for extent in extents]
            words[gaps.index(min(gaps))].append(word)
        found = list(map(partial(self._candidate_on_page, ink), groups, words))
        labelled = with_labels([(c.structure, c.bond_length) for c in found], scene.words, ink)
        return [replace(c, structure=s) for c, s in zip(found, labelled, strict=True)]

    def _candidate_on_page(self, ink: Ink, parts: list[Drawn], words: list[Word]) -> Candidate:
        def candidate(drawings: list[Drawn]) -> Candidate:
            return self._scored(to_candidate(drawings, words, ion_reach=0.3), ink)

        def read(bond_length: float) -> list[Candidate]:
            region = boxes.grown(parts[0].box, 1.5 * parts[0].bond_length)
            scene = read_scene(self._detector, ink, region, bond_length, settle=False)
            return [
                candidate([drawn, *parts[1:]])
                for drawn in scene.drawings
                if boxes.intersection_over_union(drawn.box, parts[0].box) > 0.8
                and is_molecule(drawn)
            ]

        return _reconsidered([candidate(parts)], read)

    def _scored(self, candidate: Candidate, ink: Ink) -> Candidate:
        inside = boxes.intersection(candidate.structure.box, (0, 0, ink.shape[1], ink.shape[0]))
        sureness = confidence(candidate, self._weights)
        structure = replace(candidate.structure, confidence=sureness, box=boxes.rounded(inside))
        return replace(candidate, structure=structure)

    def _main_candidate(self, scene: Scene, ink: Ink) -> Candidate | None:
        """The largest drawing, with the rest of its salt but without pieces of neighbours."""
        drawings = sorted(
            filter(is_molecule, scene.drawings), key=lambda d: -len(d.fragment.sketch.edges)
        )
        if not drawings:
            return None
        main = drawings[0]
        parts = [main] + [drawn for drawn in drawings[1:] if _is_whole(drawn, main, ink)]
        return self._scored(to_candidate(parts, scene.words, ion_reach=4), ink)


def _is_surely_upright(found: list[Candidate]) -> bool:
    """Letters on their side would not be read with confidence, but for O and N."""
    sureness = sum(candidate.structure.confidence for candidate in found)
    return len(found) > 2 and sureness > _SURE * len(found)


def _turned_back(box: Box, turns: int, ink: Ink) -> Box:
    left, top, right, bottom = box
    height, width = ink.shape
    if turns > 0:
        return boxes.rounded((width - bottom, left, width - top, right))
    return boxes.rounded((top, height - right, bottom, height - left))


def _whole_view(ink: Ink) -> tuple[Box, list[float]]:
    """Where the ink is, and the bond lengths to try on all of it. A page gets none."""
    left, top, width, height = cv2.boundingRect(cv2.threshold(ink, 60, 255, cv2.THRESH_BINARY)[1])
    seeds = find_seeds(ink, among_text=False)
    guesses = likely_bond_lengths(ink, seeds) if seeds else []
    region = boxes.grown((left, top, left + width, top + height), 2)
    return region, list(takewhile(lambda guess: width * height < _PAGE_AREA * guess**2, guesses))


def _reconsidered(readings: list[Candidate], read: Callable[[float], list[Candidate]]) -> Candidate:
    """While the best reading is unsure, look again a little smaller and a little larger."""
    bond_length = _best(readings).bond_length
    for factor in _SECOND_LOOKS:
        if _best(readings).structure.confidence < _SURE:
            readings = readings + read(bond_length * factor)
    return _best(readings)


def _best(readings: list[Candidate]) -> Candidate:
    """The surest reading among those that take in most of the drawing."""
    areas = [boxes.area(reading.structure.box) for reading in readings]
    whole = [
        reading for reading, area in zip(readings, areas, strict=True) if area > 0.7 * max(areas)
    ]
    return max(whole, key=lambda reading: reading.structure.confidence)


def _is_whole(drawn: Drawn, main: Drawn, ink: Ink) -> bool:
    """A neighbour's piece runs off the picture; a salt's part is charged or is an acid."""
    if not 0.6 < drawn.bond_length / main.bond_length < 1.6:
        return False
    labels = [node.label for node in drawn.fragment.sketch.nodes if node.label]
    is_inside = boxes.holds((2, 2, ink.shape[1] - 2, ink.shape[0] - 2), drawn.box)
    is_acid = "O" in labels and any(label in ("OH", "HO") for label in labels)
    is_acid |= any(label in ("CO2H", "COOH", "HO2C", "HOOC", "SO3H", "HO3S") for label in labels)
    is_salt = net_charge(drawn) * net_charge(main) < 0 or is_acid
    return is_salt or (is_inside and len(drawn.fragment.sketch.edges) > 2 and bool(labels))


def _salts(drawings: list[Drawn]) -> list[list[Drawn]]:
    """Put each ion with a nearby larger one of the other sign."""
    groups: list[list[Drawn]] = []
    for drawn in sorted(drawings, key=lambda drawn: -len(drawn.fragment.sketch.edges)):
        charge = net_charge(drawn)
        partners = [
            group for group in groups if charge and charge * sum(map(net_charge, group)) < 0
        ]
        nearest = min(partners, key=lambda group: boxes.gap(group[0].box, drawn.box), default=None)
        if nearest and boxes.gap(nearest[0].box, drawn.box) < 3 * drawn.bond_length:
            nearest.append(drawn)
        else:
            groups.append([drawn])
    return groups


def _reading_order(structures: list[Structure]) -> list[Structure]:
    rows: list[list[Structure]] = []
    for structure in sorted(structures, key=lambda structure: structure.box[1] + structure.box[3]):
        if rows and (structure.box[1] + structure.box[3]) / 2 < rows[-1][0].box[3]:
            rows[-1].append(structure)
        else:
            rows.append([structure])
    return [structure for row in rows for structure in sorted(row, key=lambda s: s.box[0])]
