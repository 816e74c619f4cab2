"""What chemists draw, from the generator through the shipped model.

The Image2SMILES paper's failures (its Table 5 and Figures 10 to 21) are each among these.
"""

import pytest
from making import chain, rendered, sketch_of
from rdkit import Chem

import chemner
from chemner.chemistry.sketch import SQUIGGLE, Edge, Node, Stroke


def read(sketch, **options):
    return chemner.recognize_image(rendered(sketch, **options))


@pytest.mark.parametrize(
    ("label", "group"),
    [
        ("NMe2", "N(C)C"),
        ("OMs", "OS(C)(=O)=O"),
        ("CO2Me", "C(=O)OC"),
        ("NHBoc", "NC(=O)OC(C)(C)C"),
        ("OTBS", "O[Si](C)(C)C(C)(C)C"),
        ("SO2NH2", "S(N)(=O)=O"),
        ("C6H4Cl", "c1ccc(Cl)cc1"),
        ("PCy2", "P(C1CCCCC1)C1CCCCC1"),
        ("OtBu", "OC(C)(C)C"),
        ("Ad", "C12CC3CC(CC(C3)C1)C2"),
        ("Trt", "C(c1ccccc1)(c1ccccc1)c1ccccc1"),
    ],
)
def test_groups_on_either_side(label, group):
    found = read(sketch_of("Cc1ccc(C)cc1", {0: label, 5: label}))
    assert found.smiles == Chem.CanonSmiles(f"c8({group})ccc({group})cc8")
    assert found.fg_smiles.count(f"[{label}]") == 2


def test_a_label_between_two_bonds():
    assert read(chain("", "", "O", "(CH2)3", "", "Cl")).smiles == "CCOCCCCCl"


@pytest.mark.parametrize("raised_indices", [False, True])
@pytest.mark.parametrize("label", ["R", "R1", "R2", "R'", "R''", "R12", "Ar", "X", "#"])
def test_placeholders(label, raised_indices):
    found = read(sketch_of("Cc1ccncc1", {0: label}), raised_indices=raised_indices)
    assert (found.smiles, found.fg_smiles, found.is_markush) == (
        "*c1ccncc1",
        f"[{label}]c1ccncc1",
        True,
    )


def test_a_bond_into_a_rings_middle():
    sketch = sketch_of("c1ccccc1")
    middle = (sketch.point(0) + sketch.point(1)) / 2
    sketch.nodes += (
        Node(0.2 * middle.real, 0.2 * middle.imag),
        Node(2.1 * middle.real, 2.1 * middle.imag, "R"),
    )
    sketch.edges.append(Edge(6, 7))
    found = read(sketch)
    assert "[vR]" in found.fg_smiles and found.is_markush


def test_a_repeat_in_brackets():
    sketch = chain("Ph", "", "", "", "OH")
    sketch.edges[1].repeat = sketch.edges[2].repeat = "n"
    found = read(sketch)
    assert "[(CH2)n]" in found.fg_smiles and found.is_markush


def test_a_squiggle_is_an_attachment_point():
    assert read(sketch_of("CC(=O)c1ccccc1", {0: SQUIGGLE})).smiles == "*C(=O)c1ccccc1"


def test_a_label_that_cannot_be_expanded_is_never_guessed():
    found = read(sketch_of("Cc1ccncc1", {0: "Dnk"}))
    assert (found.smiles, found.fg_smiles) == ("*c1ccncc1", "[Dnk]c1ccncc1")
    assert found.confidence <= 0.1 and "Dnk" in found.problem


@pytest.mark.parametrize(
    "smiles",
    [
        "CC(=O)O[C@H]1C[C@@H](C)[C@H](O)[C@@H](N)C1",
        "O=C1CC[C@H]2CCCN[C@@H]2C1",
        "c1cc2ccc3ccc4ccc5ccc6ccc1c1c2c3c4c5c61",
        "O=C1CC2CCC(C1)N2",
        "CCCCCCCCCCCCCCCCCCCCCC(=O)O",
        "CC(C)=O",
        "Cc1ccc(S(=O)(=O)[O-])cc1.C[N+](C)(C)C",
        "[13CH3]c1ccc([18F])cc1",
        "CC[Sn](CC)(CC)c1ccccc1",
        "COc1ccc(C(=O)Nc2ccc(Oc3ccnc4cc(OCCCN5CCOCC5)c(OC)cc34)c(F)c2)cc1Cl",
    ],
    ids=[
        "stereo",
        "explicit H",
        "fused",
        "bridged",
        "long",
        "tiny",
        "ions",
        "isotopes",
        "metal",
        "large",
    ],
)
def test_skeletons(smiles):
    assert read(sketch_of(smiles)).smiles == Chem.CanonSmiles(smiles)


def test_a_hydrogen_on_a_bond_is_not_iodine():
    assert read(sketch_of("CC(=O)c1ccccc1", {0: "H"})).smiles == "O=Cc1ccccc1"


def test_circles_in_rings():
    assert read(sketch_of("Oc1ccc2ccccc2c1", circles=True)).smiles == "Oc1ccc2ccccc2c1"


@pytest.mark.parametrize(("edge", "stroke"), [(3, Stroke.BOLD), (0, Stroke.WAVY)])
def test_bold_and_wavy_bonds_are_single_and_give_no_stereo(edge, stroke):
    sketch = sketch_of("OC1CCCCC1C")
    sketch.edges[edge].stroke = stroke
    assert read(sketch).smiles == "CC1CCCCC1O"


def test_bonds_that_cross_do_not_meet():
    sketch = sketch_of("C1CCCCC1")
    places = [(0, 0), (0.9, 0.45), (2, 0.45), (2.7, -0.1), (1.8, -0.55), (0.7, -0.55), (1.45, -1.5)]
    sketch.nodes = [Node(x, y) for x, y in places]
    sketch.edges += Edge(1, 6), Edge(6, 4)
    assert read(sketch).smiles == "C1CC2CCC1C2"
