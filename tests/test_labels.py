import random

import pytest
from rdkit import Chem

from chemner.chemistry.labels import Attachment, expand_label
from chemner.chemistry.tables import COUNTER_IONS, GROUPS


def expanded(label, *positions):
    found = expand_label(label, tuple(Attachment(1, p % len(label)) for p in positions))
    return found and Chem.CanonSmiles(found.smiles)


@pytest.mark.parametrize(
    ("rightwards", "leftwards", "smiles"),
    [
        ("OMe", "MeO", "OC"),
        ("CO2Me", "MeO2C", "C(=O)OC"),
        ("COOH", "HOOC", "C(=O)O"),
        ("CO2CH3", "CH3O2C", "C(=O)OC"),
        ("OCH2CH3", "CH3CH2O", "OCC"),
        ("COCH3", "CH3CO", "C(C)=O"),
        ("CHO", "OHC", "C=O"),
        ("CN", "NC", "C#N"),
        ("NO2", "O2N", "[N+](=O)[O-]"),
        ("NHCO2Et", "EtO2CHN", "NC(=O)OCC"),
        ("NHBoc", "BocHN", "NC(=O)OC(C)(C)C"),
        ("NHBoc", "BocNH", "NC(=O)OC(C)(C)C"),
        ("OTBS", "TBSO", "O[Si](C)(C)C(C)(C)C"),
        ("SO2NH2", "H2NO2S", "S(N)(=O)=O"),
        ("SO3H", "HO3S", "S(=O)(=O)O"),
        ("SO2CH3", "CH3SO2", "S(C)(=O)=O"),
        ("N(CH3)2", "(H3C)2N", "N(C)C"),
        ("B(OH)2", "(HO)2B", "B(O)O"),
        ("(CH2)3OH", "HO(CH2)3", "CCCO"),
        ("C6H4Cl", "ClC6H4", "c1ccc(Cl)cc1"),
        ("CH=CH2", "H2C=CH", "C=C"),
        ("CO2-", "-O2C", "C(=O)[O-]"),
    ],
)
def test_labels_read_in_either_direction(rightwards, leftwards, smiles):
    assert expanded(rightwards, 0) == expanded(leftwards, -1) == Chem.CanonSmiles("[*:1]" + smiles)
    assert expand_label(leftwards, (Attachment(1, len(leftwards) - 1),)).forward == rightwards


@pytest.mark.parametrize(
    ("label", "smiles"),
    [
        ("SOCH3", "S(C)=O"),
        ("SCOCH3", "SC(C)=O"),
        ("OOH", "OO"),
        ("CO2NH2", "C(=O)ON"),
        ("P(O)(OEt)2", "P(=O)(OCC)OCC"),
        ("NMe3+", "[N+](C)(C)C"),
        ("NR1R2", "N(*)*"),
        ("t-C4H9", "C(C)(C)C"),
        ("(CF2)2H", "C(F)(F)C(F)F"),
        ("CD3", "C([2H])([2H])[2H]"),
        ("m-C6H4F", "c1cccc(F)c1"),
    ],
)
def test_condensed_formulae(label, smiles):
    assert expanded(label, 0) == Chem.CanonSmiles("[*:1]" + smiles)


@pytest.mark.parametrize(
    ("label", "smiles"),
    [
        ("(CH2)3", "CCC"),
        ("CONH", "C(=O)N"),
        ("NHCO", "NC(=O)"),
        ("SO2", "S(=O)(=O)"),
        ("O2S", "S(=O)(=O)"),
    ],
)
def test_labels_between_two_bonds(label, smiles):
    assert expanded(label, 0, -1) == Chem.CanonSmiles(f"[*:1]{smiles}[*:2]")


def test_a_bracket_before_its_atom_may_lean_either_way():
    assert expanded("(CH3CH2)2N", -1) == expanded("Et2N", -1) == "CCN(CC)[*:1]"
    assert expanded("(EtO)2P(O)", -1) == expanded("P(O)(OEt)2", 0)


def test_an_open_isomer_is_marked_as_assumed():
    assert expand_label("C6H4Cl", (Attachment(1),)).is_assumed
    assert not expand_label("p-C6H4Cl", (Attachment(1),)).is_assumed


@pytest.mark.parametrize(
    "label", ["Xyz", "CH5", "OMe2", "(CH2", "C" * 200, "((((((((((CH2)9)9)9)9)9)9)9)9)9)9"]
)
def test_nonsense_is_not_guessed_at(label):
    assert expanded(label, 0) is None


def test_the_tables_hold_valid_molecules():
    assert all(Chem.MolFromSmiles(smiles) for smiles in {*GROUPS.values(), *COUNTER_IONS.values()})


def test_random_labels_give_a_molecule_or_nothing():
    rng = random.Random(0)
    pieces = """
        C H O N S P 2 3 12 ( ) [ ] Me Ph R ' + - = ≡ C6H4 C2H5 C2H4 t Cl Na
        """.split()
    found = 0
    for _ in range(3000):
        label = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        bonds = tuple(
            Attachment(rng.choice([1, 1, 2]), rng.randrange(len(label)))
            for _ in range(rng.randint(1, 2))
        )
        if expansion := expand_label(label, bonds):
            found += 1
            molecule = Chem.MolFromSmiles(expansion.smiles, sanitize=False)
            ends = [a for a in molecule.GetAtoms() if a.GetAtomMapNum()]
            assert [atom.GetDegree() for atom in ends] == [1] * len(bonds), label
    assert found > 100


def test_a_label_with_many_charges_is_given_up_on():
    assert expand_label("SO3N" + "Fe2+" * 9, (Attachment(1, 39),)) is None
