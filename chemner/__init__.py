"""Find the chemicals in papers and patents, whether they are written or drawn."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime reads this once, as it is imported. Without it, it stores a device id and calls home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"

if TYPE_CHECKING:
    from chemner.chemistry.fg_smiles import from_fg_smiles as from_fg_smiles
    from chemner.chemistry.fg_smiles import to_fg_smiles as to_fg_smiles
    from chemner.chemistry.tables import FUNCTIONAL_GROUPS as FUNCTIONAL_GROUPS
    from chemner.errors import ChemnerError as ChemnerError
    from chemner.errors import InputError as InputError
    from chemner.errors import ModelError as ModelError
    from chemner.extraction import Extractor as Extractor
    from chemner.extraction import extract as extract
    from chemner.extraction import extract_many as extract_many
    from chemner.image.recognizer import Recognizer as Recognizer
    from chemner.image.recognizer import find_structures as find_structures
    from chemner.image.recognizer import recognize_image as recognize_image
    from chemner.image.recognizer import recognize_images as recognize_images
    from chemner.results import Block as Block
    from chemner.results import Compound as Compound
    from chemner.results import Extraction as Extraction
    from chemner.results import Mention as Mention
    from chemner.results import Structure as Structure
    from chemner.text.tagger import Tagger as Tagger
    from chemner.text.tagger import tag as tag
    from chemner.text.tagger import tag_many as tag_many

_MODULES = {
    "chemistry.fg_smiles": ("from_fg_smiles", "to_fg_smiles"),
    "chemistry.tables": ("FUNCTIONAL_GROUPS",),
    "errors": ("ChemnerError", "InputError", "ModelError"),
    "extraction": ("Extractor", "extract", "extract_many"),
    "image.recognizer": ("Recognizer", "find_structures", "recognize_image", "recognize_images"),
    "results": ("Block", "Compound", "Extraction", "Mention", "Structure"),
    "text.tagger": ("Tagger", "tag", "tag_many"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'chemner' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"chemner.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
