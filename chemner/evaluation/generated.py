"""Scoring on generated drawings of molecules that training never saw."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from rdkit import Chem

from chemner.chemistry.molecule import Reading, read_sketch
from chemner.evaluation.drawings import Verdict
from chemner.evaluation.spans import percent
from chemner.image.geometry import Ink
from chemner.image.recognizer import recognize_image, recognize_images
from chemner.model_folder import ModelName
from chemner.results import Structure
from chemner.training.drawing.decorate import Habits
from chemner.training.drawing.generator import draw, read_molecules
from chemner.training.image2smiles.generate import generate_one

_SEEDS = {"tune": 1, "report": 2}


def samples(
    molecules: list[str], habits: Habits, is_wanted: Callable[[Reading], bool], rng: random.Random
) -> Iterator[tuple[str, Ink, Reading]]:
    """Worn and cluttered drawings, but only those large enough for a person to read."""
    while True:
        smiles = rng.choice(molecules)
        drawn = draw(smiles, habits, rng, is_legible=True)
        if drawn and not (truth := read_sketch(drawn[1])).problem and is_wanted(truth):
            yield smiles, 255 - drawn[0].ink, truth


def double_bonds(smiles: str | None) -> Counter[tuple[str, ...]]:
    """Each stereo double bond's E or Z and neighbours, which survive a misreading elsewhere."""
    molecule = Chem.MolFromSmiles(smiles or "")
    Chem.rdCIPLabeler.AssignCIPLabels(molecule)

    def surroundings(atom: Chem.Atom) -> str:
        return str(atom.GetSymbol()) + "".join(
            sorted(other.GetSymbol() for other in atom.GetNeighbors())
        )

    return Counter(
        (
            bond.GetProp("_CIPCode"),
            *sorted(map(surroundings, (bond.GetBeginAtom(), bond.GetEndAtom()))),
        )
        for bond in molecule.GetBonds()
        if bond.HasProp("_CIPCode")
    )


def evaluate_generated(
    data: Path, split: str, model: ModelName, count: int = 2000
) -> dict[str, float]:
    """Half of the images have stereo double bonds, and half are Markush drawings."""
    rng = random.Random(_SEEDS[split])
    molecules = [s for s in read_molecules(data, "chembl", held_out=True) if "." not in s]
    alkenes = [smiles for smiles in molecules if "/" in smiles]
    right = total = 0
    for smiles, image, _ in islice(
        samples(alkenes, Habits(written_methyls=0.3), bool, rng), count // 2
    ):
        found = recognize_image(image, model=model)
        expected = double_bonds(smiles)
        right += (expected & double_bonds(found.smiles if found else None)).total()
        total += expected.total()
    markush = samples(
        molecules, Habits(groups=0.2, placeholders=0.3), lambda truth: truth.is_markush, rng
    )
    exact = [
        (found := recognize_image(image, model=model)) is not None
        and found.fg_smiles == truth.fg_smiles
        for _, image, truth in islice(markush, count // 2)
    ]
    return {
        "images": count,
        "e_z": percent(right, total),
        "markush_exact": percent(sum(exact), len(exact)),
    }


def judge_recipe(data: Path, split: str, model: ModelName, count: int) -> list[Verdict]:
    """The Image2SMILES paper's test: exact FG-SMILES, on pictures made by its whole recipe."""
    molecules = read_molecules(data, "chembl", held_out=True, longest=None)
    truths: deque[str] = deque()

    def images() -> Iterator[Ink]:
        for number in range(count):
            image, fg_smiles, _ = generate_one(molecules, _SEEDS[split], number)
            truths.append(fg_smiles)
            yield image

    verdicts = []
    for found in recognize_images(images(), model=model):
        found = found if isinstance(found, Structure) else Structure(box=(0, 0, 0, 0))
        is_right = found.fg_smiles == truths.popleft()
        verdicts.append(Verdict(found.confidence, is_right, is_right))
    return verdicts
