import random

import pytest
from making import ASPIRIN, CAFFEINE, IBUPROFEN, chain, random_smiles
from rdkit import Chem

import chemner
from chemner.chemistry.fg_smiles import canonical
from chemner.chemistry.molecule import read_sketch

PAPER_SMILES = "Cc1cc(C)c(-c2ccccc2)c(-c2ccc([N+](=O)[O-])cc2)c1"
PAPER_FG_SMILES = "[Me]c1cc([Me])c(-[Ph])c(-c2ccc([NO2])cc2)c1"


def test_the_papers_example_goes_both_ways():
    assert chemner.to_fg_smiles(PAPER_SMILES) == canonical(PAPER_FG_SMILES)
    assert chemner.from_fg_smiles(PAPER_FG_SMILES) == Chem.CanonSmiles(PAPER_SMILES)


@pytest.mark.parametrize("prime", ["'", "’", "′"])
def test_the_papers_variable_position_is_read(prime):
    template = f"c1[vR{prime}]cccc([R2])c1"
    assert chemner.from_fg_smiles(template) == "*c1cccc(*)c1"
    assert canonical(template) == canonical("[R2]C1=CC=[vR']CC=C1")


def test_every_group_is_found_and_each_spelling_means_it():
    assert len(chemner.FUNCTIONAL_GROUPS) > 100
    meanings = set()
    for group, spellings in chemner.FUNCTIONAL_GROUPS.items():
        (smiles,) = {chemner.from_fg_smiles(f"[{text}]C1CCCCCCC1") for text in spellings}
        assert chemner.to_fg_smiles(smiles, groups=[group]) == f"[{group}]C1CCCCCCC1"
        meanings.add(smiles)
    assert len(meanings) == len(chemner.FUNCTIONAL_GROUPS)


@pytest.mark.parametrize(
    ("fg_smiles", "smiles"),
    [
        ("[Ac]O[Ts]", "CC(=O)OS(=O)(=O)c1ccc(C)cc1"),
        ("[Ar][Pr]", "*CCC"),
        ("[Rb+].[Cl-]", "[Rb+].[Cl-]"),
        ("[Ph][CONH][Me]", "CNC(=O)c1ccccc1"),
        ("[Ph][(CH2)3][C@H](F)[OMe]", "c1ccccc1CCC[C@H](F)OC"),
        ("[Ph][CH2O][C@H](F)[Et]", "c1ccccc1CO[C@H](F)CC"),
        ("[CF3]/C=C\\[CO2Et]", "FC(F)(F)/C=C\\C(=O)OCC"),
        ("C[CH2O]/C=C\\F", "CCO/C=C\\F"),
        ("C1CC[NMe]C[SO2]1", "C1CCN(C)CS1(=O)=O"),
        ("[vinyl]C", "C=CC"),
        ("[D]O[D]", "[2H]O[2H]"),
    ],
)
def test_labels_are_expanded(fg_smiles, smiles):
    assert chemner.from_fg_smiles(fg_smiles) == Chem.CanonSmiles(smiles)
    assert chemner.from_fg_smiles(canonical(fg_smiles)) == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("link", ["CONH", "NHCO", "CO2", "OCH2", "SO2NH", "C(O)O", "CH2CH(CH3)"])
@pytest.mark.parametrize("ends", [("F", "Ph"), ("Ph", "F")])
def test_a_drawn_label_between_two_atoms_keeps_its_direction(link, ends):
    sketch = chain(ends[0], "", link, "", ends[1])
    sketch.edges[2].positions = (len(link) - 1, 0)
    reading = read_sketch(sketch)
    assert reading.identity.smiles == chemner.from_fg_smiles(f"[{ends[0]}]C[{link}]C[{ends[1]}]")
    assert chemner.from_fg_smiles(reading.fg_smiles) == reading.identity.smiles


def test_a_nested_group_gives_way_and_no_label_hides_stereochemistry():
    assert chemner.to_fg_smiles("COc1ccncc1") == "[OMe]c1ccncc1"
    assert "@" in chemner.to_fg_smiles("CC[C@H](C)c1ccncc1")
    assert "13C" in chemner.to_fg_smiles("[13CH3]Oc1ccncc1")


def test_molecules_survive_the_round_trip():
    rng = random.Random(0)
    for smiles in [ASPIRIN, CAFFEINE, IBUPROFEN, *(random_smiles(rng) for _ in range(150))]:
        groups = rng.sample(list(chemner.FUNCTIONAL_GROUPS), rng.choice([40, 140]))
        written = chemner.to_fg_smiles(smiles, groups=groups)
        assert chemner.from_fg_smiles(written) == Chem.CanonSmiles(smiles), written
        assert canonical(written) == written


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C1CC[Me]", "not valid FG-SMILES"),
        ("C[Qzx]", "cannot expand the label 'Qzx'"),
        ("C[vR]", "between two ring atoms"),
        ("CC[vR]CC", "between two ring atoms"),
        ("[Me]C([Me])([Me])([Me])[Me]", "not a valid molecule"),
        ("C C", "one word"),
        ("", "one word"),
        ("C" * 2001, "limit"),
        (None, "expected a string"),
    ],
)
def test_bad_fg_smiles_is_refused(text, cause):
    with pytest.raises(chemner.InputError, match=cause):
        chemner.from_fg_smiles(text)
