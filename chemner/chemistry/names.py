"""From a name to a structure. A wrong structure is worse than none."""

import re
from functools import lru_cache

from rdkit import Chem

from chemner.chemistry.dictionary import look_up
from chemner.chemistry.formula import hill_formula
from chemner.chemistry.identity import Identity
from chemner.chemistry.labels import expand_molecule
from chemner.chemistry.opsin import opsin_command, parse_systematic
from chemner.chemistry.pubchem import pubchem_tables
from chemner.chemistry.quiet import quiet_rdkit
from chemner.chemistry.tables import COUNTER_IONS

# Bare counts, as in C3H7NO, fit many isomers; groups and CH3 spell the bonds out.
_CONDENSED = re.compile(
    r"(?!.*C\d)(?=.*(?:Me|Et|Bu|Ph|Ac|Bn|Ts|Ms|C[HD]\d?[A-Z)]|CCl|CF3))[A-Za-z\d()-]+"
)
_LACKS_LOCANTS = re.compile(
    r"(?i)(?:mono|di|tri|tetra)?(?:fluoro|chloro|bromo|iodo|nitro|amino|hydroxy|methoxy|methyl|ethyl)"
    r"[a-z]*"
    r"(?:benzene|phenol|toluene|aniline|pyridine|naphthalene|ane|ene|anol|benzoic acid|ole|oline)"
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta"}
_ELEMENT_NAMES = {
    Chem.GetPeriodicTable()
    .GetElementName(number)
    .lower(): Chem.GetPeriodicTable().GetElementSymbol(number)
    for number in range(1, 104)
} | {"aluminum": "Al", "aluminium": "Al", "sulphur": "S", "cesium": "Cs", "caesium": "Cs"}
_PAIRED_ELEMENTS = {"H", "N", "O", "F", "Cl", "Br", "I"}


def missing_resolvers() -> list[str]:
    """What the user must install for every kind of name to get its structure."""
    missing = []
    if not pubchem_tables():
        missing.append("trivial names were not turned into structures: install the `names` extra")
    if opsin_command() is None:
        missing.append(
            "systematic names were not turned into structures: install Java and the `names` extra"
        )
    return missing


@lru_cache(maxsize=50_000)
def identify(name: str, kind: str) -> Identity:
    """`name` is normalised text, and `kind` is a `Mention`'s."""
    if kind in ("family", "multiple"):
        return Identity()
    is_word = re.search(r"[a-z]{4}|^[A-Za-z][a-z]{2,}$", name) and not re.fullmatch(
        r"\w?[A-Z]+s", name
    )
    if not is_word:
        return _from_formula(name, is_formula=kind == "formula")
    if symbol := _ELEMENT_NAMES.get(name.lower()):
        # "Nitrogen" may be the gas, or an atom of a ring.
        return Identity() if symbol in _PAIRED_ELEMENTS else _element(symbol)
    if kind == "abbreviation":
        return Identity()
    if smiles := parse_systematic(name):
        return Identity.from_smiles(smiles)
    # PubChem lists some one compound under "cyclopropyl", "hexanes" and "chlorophenol".
    is_substituent = name.endswith("yl") and kind != "trivial"
    if is_substituent or name.endswith("s") or _LACKS_LOCANTS.fullmatch(name):
        return Identity()
    inchi = look_up("".join(_GREEK.get(letter, letter) for letter in name))
    with quiet_rdkit():
        molecule = Chem.MolFromInchi(inchi) if inchi else None
    return Identity() if molecule is None else Identity.from_molecule(molecule)


def _element(symbol: str) -> Identity:
    return Identity.from_smiles(f"[{symbol}]")


def _from_formula(name: str, *, is_formula: bool) -> Identity:
    is_condensed = _CONDENSED.fullmatch(name) and (is_formula or name != name.upper())
    if is_condensed and (smiles := expand_molecule(name)):
        return Identity.from_smiles(smiles)
    if not is_formula:
        return Identity()
    if name in COUNTER_IONS and hill_formula(name):
        return Identity.from_smiles(COUNTER_IONS[name])
    return Identity(formula=hill_formula(name))
