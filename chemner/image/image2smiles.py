"""The `image2smiles` engine. The paper's drawings were cropped by hand; here `graph` finds them."""

from collections import defaultdict
from dataclasses import replace

from chemner import boxes
from chemner.chemistry import fg_smiles
from chemner.chemistry.identity import Identity
from chemner.chemistry.molecule import BOND_ANGSTROMS, molblock_at
from chemner.errors import InputError
from chemner.image.geometry import Ink, window
from chemner.image.structures import UNREAD_CONFIDENCE, Candidate
from chemner.image.writer import Writer, Written
from chemner.model_folder import ModelFolder
from chemner.results import Structure

_MARGIN = 0.7


class Image2SmilesReader:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        self._writer = Writer(folder, device=device)

    def read(self, ink: Ink, found: Candidate) -> Structure:
        """Of what was `found`, only the box, the scale and the label are used for the reading."""
        blank = Structure(box=found.structure.box, label=found.structure.label)
        region = boxes.grown(blank.box, _MARGIN * found.bond_length)
        written = self._writer.write(window(ink, *map(round, region)), found.bond_length)
        if not written:
            return replace(blank, problem="the decoder was shown no atom, or too many")
        structure = _agreed([_structure(one, blank) for one in written])
        if structure.smiles and "." in (found.structure.smiles or ""):
            problem = "the drawing has several parts, and image2smiles reads only one"
            return replace(
                structure, problem=problem, confidence=min(structure.confidence, UNREAD_CONFIDENCE)
            )
        return structure


def _agreed(readings: list[Structure]) -> Structure:
    """The best-supported reading. Its confidence is the mean over all, with 0 for any other."""
    support: dict[str | None, float] = defaultdict(float)
    for reading in readings:
        support[reading.fg_smiles] += reading.confidence / len(readings)
    best = max(readings, key=lambda reading: (bool(reading.smiles), support[reading.fg_smiles]))
    return replace(best, confidence=round(support[best.fg_smiles], 4))


def _structure(written: Written, blank: Structure) -> Structure:
    if not written.is_ended:
        return replace(blank, problem="the decoder's sequence was cut off at its longest length")
    try:
        drawn = fg_smiles.parse(written.fg_smiles)
        molecule, is_markush, _ = fg_smiles.expand(drawn, written.fg_smiles)
        canonical = fg_smiles.canonical(written.fg_smiles)
    except InputError as error:
        return replace(blank, problem=f"the decoder's sequence is {error.cause}")
    places = {
        atom.GetIdx(): written.places[atom.GetIntProp(fg_smiles.NUMBER)].conjugate()
        * BOND_ANGSTROMS
        for atom in molecule.GetAtoms()
        if written.places and atom.HasProp(fg_smiles.NUMBER)
    }
    identity = Identity.from_molecule(molecule)
    return replace(
        blank,
        **identity._asdict(),
        fg_smiles=canonical,
        molblock=molblock_at(molecule, places),
        is_markush=is_markush,
        confidence=written.confidence,
    )
