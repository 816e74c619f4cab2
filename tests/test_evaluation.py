import json
import random

import pytest
from making import ASPIRIN, CAFFEINE, chemner_command, drawing
from seqeval import metrics

from chemner.evaluation.drawings import Verdict, matched_boxes, threshold_table
from chemner.evaluation.generated import double_bonds
from chemner.evaluation.molecules import same_molecule
from chemner.evaluation.spans import materials_scores, span_scores
from chemner.training.formats import Annotated, Span, read_conll


def test_the_span_scorer_agrees_with_seqeval(tmp_path):
    rng = random.Random(0)
    gold = [rng.choices(["O", "O", "B-X", "I-X"], k=rng.randint(1, 15)) for _ in range(200)]
    found = [
        [tag if rng.random() < 0.8 else rng.choice(["O", "B-X", "I-X"]) for tag in tags]
        for tags in gold
    ]

    def offsets(sentences):
        path = tmp_path / "tags.txt"
        path.write_text("\n".join("".join(f"word {tag}\n" for tag in tags) for tags in sentences))
        return [[span[:2] for span in sentence.spans] for sentence in read_conll(path, {"X"})]

    scorers = metrics.precision_score, metrics.recall_score, metrics.f1_score
    expected = [100 * scorer(gold, found) for scorer in scorers]
    assert list(span_scores(offsets(found), offsets(gold)).values()) == pytest.approx(
        expected, abs=0.006
    )


def test_materials_scores_count_only_formulae_with_a_digit():
    document = Annotated(
        "TiO2 catalyst Fe2O3 Pt x", [Span(0, 4), Span(5, 13), Span(14, 19), Span(20, 22)]
    )
    scores = materials_scores([[(0, 4), (14, 17), (23, 24), (20, 22)]], [document])
    assert scores == {"formula_recall": 50, "overlap_precision": 75}


@pytest.mark.parametrize(
    ("found", "reference", "is_same"),
    [
        ("Oc1ccccn1", "O=c1cccc[nH]1", True),
        ("C/C=C/C", "C/C=C\\C", True),
        ("*CO", "[3*]CO", True),
        ("C[C@H](N)O", "CC(N)O", False),
        ("CCN", "CCN.Cl", False),
        (None, "C", False),
        ("not smiles", "not smiles", False),
    ],
)
def test_molecules_are_compared_by_the_benchmarks_rule(found, reference, is_same):
    assert same_molecule(found, reference) == is_same


def test_the_strict_score_counts_geometry():
    assert not same_molecule("C/C=C/C", "C/C=C\\C", strict=True)
    assert (double_bonds("C/C=C/CC/C=C\\CO") & double_bonds("C/C=C/CC/C=C/CN")).total() == 1


def test_a_box_is_matched_once():
    assert (
        matched_boxes(
            [(0, 0, 10, 10), (0, 0, 10, 9), (20, 0, 24, 10)], [(0, 0, 10, 10), (20, 0, 30, 10)]
        )
        == 1
    )


def test_the_threshold_table():
    first = next(
        threshold_table(
            {
                "a": [Verdict(0.9, True, True), Verdict(0.1, False, False)],
                "b": [Verdict(0.6, False, False)] * 2,
            }
        )
    )
    assert first == {"threshold": 0.5, "ignored": 25, "exact": 33.33, "a": 100, "b": 0}


def test_the_evaluate_command(tmp_path):
    text, images = tmp_path / "text" / "matscholar", tmp_path / "images" / "uob"
    text.mkdir(parents=True)
    (images / "images").mkdir(parents=True)
    (text / "dev.txt").write_text("films O\nof O\nO2Ti B-MAT\nwere O\ngrown B-MAT\n. O\n")
    drawing(ASPIRIN).save(images / "images" / "a.png")
    rows = [
        "file\tsplit\tsmiles\tcorrected",
        f"a.png\ttune\tC\t{ASPIRIN}",
        f"a.png\ttune\t{CAFFEINE}\t",
        "b.png\treport\tC\t",
    ]
    (images / "labels.tsv").write_text("\n".join(rows))
    run = chemner_command("evaluate", "matscholar", "uob", "--data", tmp_path)
    named, drawn, *_ = map(json.loads, run.stdout.splitlines())
    assert (named["precision"], named["recall"], drawn["images"], drawn["exact"]) == (
        100,
        50,
        2,
        50,
    )
