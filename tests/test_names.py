import random
import shutil

import pytest
from making import ASPIRIN, CAFFEINE

import chemner
from chemner.chemistry import names
from chemner.chemistry.formula import hill_formula
from chemner.chemistry.names import identify

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="OPSIN needs Java")


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("TiO2", "O2Ti"),
        ("CO", "CO"),
        ("Co", "Co"),
        ("CH3COONa", "C2H3NaO2"),
        ("CuSO4·5H2O", "CuH10O9S"),
        ("Ca3(PO4)2", "Ca3O8P2"),
        ("La0.60Sr0.4CoO3", "CoLa0.6O3Sr0.4"),
        ("Fe(3)O(4)", "Fe3O4"),
        ("α-Fe2O3", "Fe2O3"),
        ("Ca2+", "Ca+2"),
        ("Ba1-xSrxTiO3", None),
        ("Fe(III)", None),
        ("O2-", None),
        ("NaOAc", None),
        ("Ca(OH", None),
        ("", None),
    ],
)
def test_hill_formula(text, formula):
    assert hill_formula(text) == formula


def test_a_formula_in_hill_order_stays_as_it_is():
    rng = random.Random(0)
    pieces = """
        C H O Fe La 2 0.5 0 ( ) [ · - + x . 12
        """.split()
    found = list(
        filter(None, (hill_formula("".join(rng.choices(pieces, k=4))) for _ in range(3000)))
    )
    neutral = [formula for formula in found if "+" not in formula and "-" not in formula]
    assert len(neutral) > 50
    assert list(map(hill_formula, neutral)) == neutral


@pytest.mark.parametrize(
    ("name", "kind", "smiles"),
    [
        ("aspirin", "trivial", ASPIRIN),
        ("Caffeine", "trivial", CAFFEINE),
        ("EtOAc", "formula", "CCOC(C)=O"),
        ("CH2Cl2", "formula", "ClCCl"),
        ("cobalt", "systematic", "[Co]"),
        ("CO", "formula", None),
        ("C3H7NO", "formula", None),
        ("alcohol", "family", None),
        ("TCE", "abbreviation", None),
        ("DMF", "trivial", None),
        ("polystyrene", "systematic", None),
        ("cyclopropyl", "systematic", None),
        ("hexanes", "systematic", None),
        ("chlorophenol", "systematic", None),
    ],
)
def test_a_wrong_structure_is_worse_than_none(name, kind, smiles):
    assert identify(name, kind).smiles == smiles


@needs_java
def test_systematic_names_keep_their_stereo_and_write_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (
        identify("(2S)-2-amino-7-bromoheptanoic acid", "systematic").smiles
        == "N[C@@H](CCCCCBr)C(=O)O"
    )
    assert identify("notachemicalname", "systematic").smiles is None
    assert identify("7-iodoheptan-2-one", "systematic").smiles == "CC(=O)CCCCCI"
    assert not list(tmp_path.iterdir())


def test_an_abbreviation_resolves_only_through_its_definition():
    defined = chemner.tag("We used tetrahydrofuran (THF). The THF was dry.", resolve=True)
    assert [mention.smiles for mention in defined] == ["C1CCOC1"] * 3
    (alone,) = chemner.tag("It was dissolved in THF and stirred.", resolve=True)
    assert (alone.text, alone.smiles, alone.formula) == ("THF", None, None)


def test_the_result_says_when_a_resolver_is_missing(monkeypatch):
    monkeypatch.setattr(names, "opsin_command", lambda: None)
    assert any("Java" in warning for warning in chemner.extract(b"We took aspirin.").warnings)
