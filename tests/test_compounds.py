import pickle

from making import ASPIRIN, CAFFEINE, IBUPROFEN, PAPER, drawing, pdf, rendered, sketch_of

import chemner
from chemner.chemistry.identity import Identity
from chemner.compounds import label_mentions, link_compounds


def link(text, *drawn):
    structures = [
        chemner.Structure(
            **Identity.from_smiles(smiles)._asdict(), label=label, confidence=0.9, box=(0, 0, 1, 1)
        )
        for label, smiles in drawn
    ]
    named = chemner.tag(text, resolve=True)
    mentions = sorted(named + label_mentions(text, named, structures), key=lambda m: m.start)
    return link_compounds(text, mentions, structures)


def test_names_labels_and_the_drawing_make_one_compound(paper):
    (aspirin,) = (compound for compound in paper.compounds if compound.smiles == ASPIRIN)
    assert set(aspirin.names) == {"2-acetoxybenzoic acid", "aspirin"}
    assert aspirin.labels == ("2",) and len(aspirin.structures) == 1
    assert aspirin.mentions[-1].text == "2" and not aspirin.conflicts
    assert pickle.loads(pickle.dumps(paper)) == paper


def test_an_abbreviation_joins_its_long_form():
    (polymer,) = link("Films of poly(vinyl alcohol) (PVA) were cast. The PVA dried.")
    assert (set(polymer.names), len(polymer.mentions), polymer.smiles) == (
        {"poly(vinyl alcohol)", "PVA"},
        3,
        None,
    )


def test_a_label_gives_an_unknown_name_its_drawing():
    (compound,) = link(
        "We isolated verticillamine (3a). Later, compound 3a decayed.", ("3a", CAFFEINE)
    )
    assert (compound.names, compound.labels, compound.smiles) == (
        ("verticillamine",),
        ("3a",),
        CAFFEINE,
    )
    assert [mention.text for mention in compound.mentions] == ["verticillamine", "3a"]


def test_a_list_of_labels_links_each():
    compounds = link(
        "Compounds 1 and 2b were tested, and compound 9 was not.", ("1", ASPIRIN), ("2b", CAFFEINE)
    )
    assert [(c.smiles, [m.text for m in c.mentions]) for c in compounds] == [
        (ASPIRIN, ["1"]),
        (CAFFEINE, ["2b"]),
    ]


def test_a_name_and_a_drawing_that_disagree_are_a_conflict():
    named, drawn = link("We took aspirin (3a) daily.", ("3a", CAFFEINE))
    assert (named.smiles, drawn.smiles) == (ASPIRIN, CAFFEINE)
    assert (
        named.conflicts
        == drawn.conflicts
        == (f"3a is named aspirin ({ASPIRIN}) but drawn as {CAFFEINE}",)
    )
    assert named.confidence <= 0.5


def test_a_name_for_a_part_of_a_drawing_is_no_conflict():
    part, whole = link("The piperidine (28) was weaker.", ("28", "O=C(CCc1ccccc1)N1CCCCC1"))
    assert (part.labels, part.conflicts, whole.labels, whole.conflicts) == ((), (), ("28",), ())


def test_salts_and_stereoisomers_stay_apart():
    mirrored = IBUPROFEN.replace("@", "@@")
    assert (
        len(
            link(
                "",
                (None, IBUPROFEN),
                (None, mirrored),
                (None, IBUPROFEN),
                (None, "CCN"),
                (None, "CCN.Cl"),
            )
        )
        == 4
    )


def test_a_formula_joins_an_inorganic_name_but_no_isomer():
    compounds = link("Both sodium chloride and NaCl, both ethanol and C2H6O, and some flavonoids.")
    assert [set(c.names) for c in compounds] == [
        {"sodium chloride", "NaCl"},
        {"ethanol"},
        {"C2H6O"},
    ]


def test_a_scaffold_stays_one_markush_structure_with_a_warning():
    page = [(50, 100, rendered(sketch_of("Cc1ccncc1", {0: "R"}))), (50, 300, "R = Me, Et, Ph")]
    result = chemner.extract(pdf(page))
    assert [(s.fg_smiles, s.is_markush) for s in result.structures] == [("[R]c1ccncc1", True)]
    assert any("R-groups" in warning for warning in result.warnings)


def test_extract_many_keeps_order_and_returns_errors(tmp_path, paper):
    drawing(CAFFEINE).save(tmp_path / "é b.PNG")
    first, error, last = chemner.extract_many(
        [PAPER, tmp_path, tmp_path / "é b.PNG"], on_error="return"
    )
    assert first == paper and "directory" in error.cause
    assert [compound.smiles for compound in last.compounds] == [CAFFEINE]
