"""Finding the drawings on a page, by reading only around its seeds."""

from chemner import boxes
from chemner.image.detection import Detector
from chemner.image.geometry import Ink
from chemner.image.scene import Drawn, Scene, read_scene
from chemner.image.seeds import SHORTEST_BOND, Seed, find_seeds
from chemner.image.structures import is_molecule
from chemner.results import Box

# In bond lengths: how much is seen around a seed, and how much must be seen around a drawing.
_MARGIN = 3.0
_CLEARANCE = 1.1


def search(detector: Detector, ink: Ink, known: Scene) -> Scene:
    """Add to the `known` drawings those that other seeds lead to."""
    drawings, words = list(filter(is_molecule, known.drawings)), list(known.words)
    seen: list[tuple[Box, float]] = []
    for seed in find_seeds(ink, among_text=True):
        is_read = any(
            boxes.holds(boxes.grown(d.box, d.bond_length / 4), seed.box) for d in drawings
        )
        is_seen = any(
            boxes.holds(box, seed.box) and 0.6 < size / seed.bond_length < 1.7 for box, size in seen
        )
        if is_read or is_seen:
            continue
        scene, clear = _read_around(detector, seed, ink)
        whole = [
            drawn
            for drawn in scene.drawings
            if boxes.holds(clear, drawn.box) and is_molecule(drawn)
        ]
        for drawn in whole:
            drawings = _with(drawings, drawn)
        if whole:
            words += [
                w
                for w in scene.words
                if all(boxes.share_of_smaller(w.box, o.box) < 0.5 for o in words)
            ]
        else:
            seen.append((clear, seed.bond_length))
    return Scene(drawings, words)


def _with(drawings: list[Drawn], new: Drawn) -> list[Drawn]:
    """Views overlap, so a drawing may be read twice. Keep the fuller reading."""
    rivals = [
        old
        for old in drawings
        if boxes.share_of_smaller(new.box, old.box) > 0.8 and _coincide(new, old)
    ]
    if any(boxes.area(new.box) < 1.15 * boxes.area(old.box) for old in rivals):
        return drawings
    return [old for old in drawings if not any(old is rival for rival in rivals)] + [new]


def _coincide(one: Drawn, other: Drawn) -> bool:
    """A small drawing may stand in a corner of a large one's box, and share no atom with it."""
    return any(abs(a - b) < 0.5 * one.bond_length for a in one.points for b in other.points)


def _read_around(detector: Detector, seed: Seed, ink: Ink) -> tuple[Scene, Box]:
    """Widen the view until the seed's drawing ends within it. Also give the part seen whole."""
    bond_length = max(seed.bond_length, SHORTEST_BOND)
    region = boxes.grown(seed.box, _MARGIN * bond_length)
    for _ in range(12):
        scene = read_scene(detector, ink, region, bond_length)
        own = [d for d in scene.drawings if boxes.gap(d.box, seed.box) == 0 and is_molecule(d)]
        if own:
            bond_length = max(own, key=lambda d: len(d.fragment.sketch.edges)).bond_length
        clear = _clear_part(region, _CLEARANCE * bond_length, ink)
        cut = [drawn.box for drawn in own if not boxes.holds(clear, drawn.box)]
        if not cut:
            break
        region = _widened(region, clear, boxes.union(cut), bond_length)
    return scene, clear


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
