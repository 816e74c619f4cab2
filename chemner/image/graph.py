"""The `graph` engine: one drawing in a picture, or all those on a page."""

from dataclasses import replace

import cv2

from chemner import boxes
from chemner.image.assembly import Word
from chemner.image.detection import Detector
from chemner.image.geometry import Ink
from chemner.image.numbering import with_labels
from chemner.image.scene import Drawn, Scene, read_scene
from chemner.image.seeds import SHORTEST_BOND, Seed, find_seeds, likely_bond_lengths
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
_MARGIN = 2.2
_CLEARANCE = 1.1


class GraphEngine:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        self._detector = Detector(folder, device=device)
        self._weights = folder.record.get("calibration", _UNCALIBRATED)

    def recognize(self, ink: Ink) -> Candidate | None:
        seeds = find_seeds(ink, among_text=False)
        if not seeds:
            return None
        left, top, width, height = cv2.boundingRect(cv2.compare(ink, 60, cv2.CMP_GT))  # type: ignore[call-overload]
        region = boxes.grown((left, top, left + width, top + height), 2)
        guesses = likely_bond_lengths(ink, seeds)
        if width * height > _PAGE_AREA * guesses[0] ** 2:
            best = self._main_candidate(self._search(ink), ink)
            if best is None:
                return None
            region = boxes.grown(best.structure.box, 3 * best.bond_length)
            guesses = [best.bond_length]
        readings: list[Candidate] = []
        for guess in guesses:
            if not readings or readings[0].structure.confidence < _PLAUSIBLE:
                readings += self._main_reading(ink, region, guess, settle=True)
        for factor in _SECOND_LOOKS:
            if readings and (best := _best(readings)).structure.confidence < _SURE:
                readings += self._main_reading(ink, region, best.bond_length * factor, settle=False)
        return _best(readings) if readings else None

    def find(self, ink: Ink) -> list[Structure]:
        scene = self._search(ink)
        groups = _salts(scene.drawings)
        words: list[list[Word]] = [[] for _ in groups]
        extents = [boxes.union(part.box for part in parts) for parts in groups]
        for word in scene.words if groups else []:
            words[min(range(len(groups)), key=lambda i: boxes.gap(word.box, extents[i]))].append(
                word
            )
        found = [
            (
                self._scored(to_candidate(parts, near, ion_reach=0.3), ink).structure,
                parts[0].bond_length,
            )
            for parts, near in zip(groups, words, strict=True)
        ]
        return _reading_order(with_labels(found, scene.words, ink))

    def _scored(self, candidate: Candidate, ink: Ink) -> Candidate:
        inside = boxes.intersection(candidate.structure.box, (0, 0, ink.shape[1], ink.shape[0]))
        sureness = confidence(candidate, self._weights)
        structure = replace(candidate.structure, confidence=sureness, box=boxes.rounded(inside))
        return replace(candidate, structure=structure)

    def _main_candidate(self, scene: Scene, ink: Ink) -> Candidate | None:
        """The largest drawing, with the other parts of its salt but not with pieces of neighbours."""
        drawings = sorted(
            filter(is_molecule, scene.drawings), key=lambda d: -len(d.fragment.sketch.edges)
        )
        if not drawings:
            return None
        main = drawings[0]
        parts = [main] + [drawn for drawn in drawings[1:] if _is_whole(drawn, main, ink)]
        return self._scored(to_candidate(parts, scene.words, ion_reach=4), ink)

    def _main_reading(
        self, ink: Ink, region: Box, bond_length: float, *, settle: bool
    ) -> list[Candidate]:
        scene = read_scene(self._detector, ink, region, bond_length, settle=settle)
        candidate = self._main_candidate(scene, ink)
        if candidate is None:
            return []
        labelled = with_labels([(candidate.structure, candidate.bond_length)], scene.words, ink)[0]
        return [replace(candidate, structure=labelled)]

    def _search(self, ink: Ink) -> Scene:
        """Read around each seed, until every seed lies in a drawing or has been looked at."""
        drawings: list[Drawn] = []
        words: list[Word] = []
        seen: list[tuple[Box, float]] = []
        for seed in find_seeds(ink, among_text=True):
            is_read = any(_holds(boxes.grown(d.box, d.bond_length / 2), seed.box) for d in drawings)
            is_seen = any(
                _holds(box, seed.box) and 0.6 < size / seed.bond_length < 1.7 for box, size in seen
            )
            if is_read or is_seen:
                continue
            scene, clear = self._read_around(seed, ink)
            new = [
                drawn
                for drawn in scene.drawings
                if _holds(clear, drawn.box)
                and is_molecule(drawn)
                and all(boxes.share_of_smaller(drawn.box, old.box) < 0.8 for old in drawings)
            ]
            drawings += new
            if new:
                words += [
                    w
                    for w in scene.words
                    if all(boxes.share_of_smaller(w.box, o.box) < 0.5 for o in words)
                ]
            else:
                seen.append((clear, seed.bond_length))
        return Scene(drawings, words)

    def _read_around(self, seed: Seed, ink: Ink) -> tuple[Scene, Box]:
        """Widen the view until the seed's drawing ends within it. Also give the part seen whole."""
        bond_length = max(seed.bond_length, SHORTEST_BOND)
        region = boxes.grown(seed.box, _MARGIN * bond_length)
        for _ in range(12):
            scene = read_scene(self._detector, ink, region, bond_length)
            own = [d for d in scene.drawings if boxes.gap(d.box, seed.box) == 0 and is_molecule(d)]
            if own:
                bond_length = max(own, key=lambda d: len(d.fragment.sketch.edges)).bond_length
            clear = _clear_part(region, _CLEARANCE * bond_length, ink)
            cut = [drawn.box for drawn in own if not _holds(clear, drawn.box)]
            if not cut:
                break
            region = _widened(region, clear, boxes.union(cut), bond_length)
        return scene, clear


def _best(readings: list[Candidate]) -> Candidate:
    """The surest reading among those that take in most of the drawing."""
    areas = [boxes.area(reading.structure.box) for reading in readings]
    whole = [
        reading for reading, area in zip(readings, areas, strict=True) if area > 0.7 * max(areas)
    ]
    return max(whole, key=lambda reading: reading.structure.confidence)


def _holds(outer: Box, inner: Box) -> bool:
    return boxes.union([outer, inner]) == outer


def _clear_part(region: Box, clearance: float, ink: Ink) -> Box:
    left, top, right, bottom = boxes.grown(region, -clearance)
    far = float(max(ink.shape))
    return (
        left if region[0] > 0 else -far,
        top if region[1] > 0 else -far,
        right if region[2] < ink.shape[1] else 2 * far,
        bottom if region[3] < ink.shape[0] else 2 * far,
    )


def _widened(region: Box, clear: Box, cut: Box, bond_length: float) -> Box:
    step = max(4 * bond_length, 0.4 * max(region[2] - region[0], region[3] - region[1]))
    return (
        region[0] - step * (cut[0] < clear[0]),
        region[1] - step * (cut[1] < clear[1]),
        region[2] + step * (cut[2] > clear[2]),
        region[3] + step * (cut[3] > clear[3]),
    )


def _is_whole(drawn: Drawn, main: Drawn, ink: Ink) -> bool:
    """A piece of a neighbour runs off the picture's edge; a salt's part has charges or is an acid."""
    if not 0.6 < drawn.bond_length / main.bond_length < 1.6:
        return False
    labels = [node.label for node in drawn.fragment.sketch.nodes if node.label]
    is_inside = _holds((2, 2, ink.shape[1] - 2, ink.shape[0] - 2), drawn.box)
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
