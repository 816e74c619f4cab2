import pytest
from making import chain, sketch_of
from rdkit import Chem

from chemner.chemistry.molecule import read_sketch
from chemner.chemistry.sketch import Edge, Node, Stroke


@pytest.mark.parametrize(
    "smiles",
    [
        "C[C@H](N)C(=O)O",
        "C/C=C/C=C\\CO",
        "CN1CC[C@]23c4c5ccc(O)c4O[C@H]2[C@@H](O)C=C[C@H]3[C@H]1C5",
        "C[N+](C)(C)CC(=O)[O-]",
        "[2H]C([2H])([2H])[13CH2]O",
        "c1ccc2[nH]ccc2c1",
        "C[S@](=O)c1ccccc1",
    ],
)
@pytest.mark.parametrize("circles", [False, True])
def test_a_laid_out_molecule_reads_back(smiles, circles):
    reading = read_sketch(sketch_of(smiles, circles=circles))
    assert reading.identity.smiles == Chem.CanonSmiles(smiles)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(reading.molblock)) == reading.identity.smiles


def test_groups_are_expanded_in_smiles_and_kept_in_fg_smiles():
    reading = read_sketch(sketch_of("C[C@H](N)c1ccccc1", {0: "CO2Et", 2: "NHBoc"}))
    assert reading.identity.smiles == Chem.CanonSmiles("CCOC(=O)[C@H](NC(=O)OC(C)(C)C)c1ccccc1")
    assert "[CO2Et]" in reading.fg_smiles and "[NHBoc]" in reading.fg_smiles
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(reading.molblock)) == reading.identity.smiles


def test_the_molblock_has_the_drawings_coordinates():
    points = (
        Chem.MolFromMolBlock(read_sketch(chain("", "", "OMe")).molblock)
        .GetConformer()
        .GetPositions()
    )
    assert points[:3, :2].ravel() == pytest.approx([0, 0, 1.3, -0.75, 2.6, 0], abs=0.01)


def test_a_wavy_or_crossed_bond_leaves_the_geometry_open():
    single, double = Stroke.SINGLE, Stroke.DOUBLE
    assert read_sketch(chain("", "", "", "", strokes=[single, double])).identity.smiles == "C/C=C/C"
    for strokes in ([single, double, Stroke.WAVY], [single, Stroke.CROSSED]):
        reading = read_sketch(chain("", "", "", "", strokes=strokes))
        assert reading.identity.smiles == "CC=CC"
        assert Chem.MolToSmiles(Chem.MolFromMolBlock(reading.molblock)) == "CC=CC"


def test_bold_and_dashed_bonds_have_no_direction():
    smiles = "C[C@@H](O)[C@H](N)[C@@H](F)CC"
    sketch = sketch_of(smiles)
    for edge in sketch.edges:
        if plain := {Stroke.WEDGE: Stroke.BOLD, Stroke.HASH: Stroke.DASHED}.get(edge.stroke):
            edge.first, edge.second, edge.stroke = edge.second, edge.first, plain
    assert read_sketch(sketch).identity.smiles == Chem.CanonSmiles(smiles)


def test_a_double_bond_inside_a_label_has_no_geometry():
    reading = read_sketch(chain("", "", "CH=CHCH3"))
    assert reading.identity.smiles == "CC=CCC"
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(reading.molblock)) == "CC=CCC"


def test_an_unknown_label_is_a_star_and_a_problem():
    reading = read_sketch(chain("", "", "Kqz"))
    assert (reading.identity.smiles, reading.fg_smiles) == ("*CC", "[Kqz]CC")
    assert "Kqz" in reading.problem and reading.identity.inchikey is None


def test_an_impossible_atom_is_a_problem():
    reading = read_sketch(chain("", "", "", strokes=[Stroke.TRIPLE, Stroke.TRIPLE]))
    assert reading.identity.smiles is None and "valence" in reading.problem


@pytest.mark.parametrize(
    ("index", "smiles", "is_markush"), [("3", "NCCCO", False), ("n", "N*O", True)]
)
def test_repeats(index, smiles, is_markush):
    sketch = chain("NH2", "", "OH")
    for edge in sketch.edges:
        edge.repeat = index
    reading = read_sketch(sketch)
    assert (reading.identity.smiles, reading.is_markush) == (smiles, is_markush)
    assert f"[(CH2){index}]" in reading.fg_smiles


def test_a_bond_into_a_ring_has_a_variable_position():
    sketch = sketch_of("c1ccccc1")
    middle = (sketch.point(0) + sketch.point(1)) / 2
    sketch.nodes += Node(0, 0), Node(2 * middle.real, 2 * middle.imag, "R'")
    sketch.edges.append(Edge(6, 7))
    reading = read_sketch(sketch)
    assert reading.is_markush and reading.identity.smiles == "*c1ccccc1"
    assert reading.fg_smiles.replace("[vR']", "") == "c1ccccc1" != reading.fg_smiles


@pytest.mark.parametrize(("reach", "smiles"), [(0.5, "*CCO"), (1, "CC(C)CCO")])
def test_a_short_bar_across_a_bond_is_an_attachment(reach, smiles):
    sketch = chain("", "", "", "OH")
    sketch.nodes += [Node(-0.5 * side, 0.866 * side) for side in (reach, -reach)]
    sketch.edges += Edge(0, 4), Edge(0, 5)
    assert read_sketch(sketch).identity.smiles == smiles


def test_salts():
    assert read_sketch(chain("", "", "CO2Na")).identity.smiles == "CCC(=O)[O-].[Na+]"
    assert read_sketch(chain("", "", "NH2"), ("Cl",)).identity.smiles == "CCN.Cl"
