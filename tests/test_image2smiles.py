"""The paper's data recipe, and the shipped decoder."""

import csv
import json
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from making import (
    ASPIRIN,
    CAFFEINE,
    IBUPROFEN,
    PAPER,
    chemner_command,
    drawing,
    random_smiles,
    rendered,
    sketch_of,
)
from PIL import Image
from rdkit import Chem

import chemner
from chemner.chemistry.fg_smiles import canonical
from chemner.chemistry.molecule import read_sketch
from chemner.image.writer import Writer
from chemner.model_folder import SHIPPED
from chemner.training.image2smiles import recipe, sampling
from chemner.training.image2smiles.substitution import R_GROUPS, choose_labels, labelled_sketch
from chemner.training.image2smiles.walk import Walker


@pytest.mark.parametrize(
    ("smiles", "chance"),
    [
        ("C" * 30, 0.25),
        ("C" * 60, 0.1),
        ("C" * 61, 0),
        ("CC", 1),
        ("C1CC1" + "C" * 27, 0.25 * 1.5),
        ("C1CC2CCC1C2" + "C" * 23, 0.25 * 1.5),
        ("C1CC2CC1C2[Se]" + "C" * 23, 0.25 * 1.5**3),
    ],
)
def test_sampling_follows_the_papers_equations(smiles, chance):
    assert sampling.chance(Chem.MolFromSmiles(smiles)) == pytest.approx(chance)


def test_one_of_two_nested_groups_is_left_and_half_are_substituted():
    rng, molecule = random.Random(0), Chem.MolFromSmiles("COc1ccncc1")
    chosen = [list(choose_labels(molecule, rng).values()) for _ in range(2000)]
    assert max(map(len, chosen)) == 1
    counts = Counter(labels[0] for labels in chosen if labels)
    assert (counts["OMe"] + counts["OCH3"]) / 2000 == pytest.approx(0.25, abs=0.03)
    assert sum(counts[label] for label in R_GROUPS) / 2000 == pytest.approx(0.25, abs=0.03)
    assert counts["R"] > 3 * counts["R10"] > 0 and sum(R_GROUPS.values()) == pytest.approx(1)


def test_a_ring_gets_one_variable_position_and_a_molecule_two():
    def most(smiles):
        rng, molecule = random.Random(0), Chem.MolFromSmiles(smiles)
        labels = {
            o: "R" for _ in range(20) for o in choose_labels(molecule, rng) if o.group == "Me"
        }
        sketch = labelled_sketch(molecule, labels, rng, variable_share=1)
        return read_sketch(sketch).fg_smiles.count("[vR]")

    assert most("Cc1cccc(C)c1") == 1
    assert most("Cc1cc(C)cc(C)c1") == 0
    assert most("Cc1ccccc1N(c1ccccc1C)c1ccccc1C") == 2


def test_the_walk_spells_what_is_drawn_from_any_start():
    rng, marks = random.Random(0), Counter()
    departures = recipe.Departures(variable_positions=1, print_habits=0.3)
    molecules = [random_smiles(rng) for _ in range(50)] + ["Cc1ccccc1Cc1ccc(C)s1"] * 10
    for smiles in molecules:
        if drawn := recipe.draw(Chem.MolFromSmiles(smiles), rng, departures):
            walker = Walker(drawn[1])
            steps = walker.steps(rng.choice(walker.starts()))
            written = "".join(step.token for step in steps[:-1])
            assert canonical(written) == read_sketch(drawn[1]).fg_smiles
            marks.update(set(written))
    assert min(marks[mark] for mark in "@/\\v") > 1


def test_generate_gives_the_same_files_on_any_number_of_cores(tmp_path):
    (tmp_path / "few.smi").write_text(f"{ASPIRIN} aspirin\n\n{IBUPROFEN}\n{CAFFEINE}\n")
    for jobs in (1, 2):
        arguments = tmp_path / "few.smi", "-n", 40, "-j", jobs, "-o", tmp_path / str(jobs)
        assert chemner_command("data", "generate", *arguments).returncode == 0
    with (tmp_path / "1/labels.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 40 and len({row["fg_smiles"] for row in rows}) > 10
    for row in rows:
        one, other = (Image.open(tmp_path / jobs / "images" / row["file"]) for jobs in "12")
        assert one.size == (384, 384) and np.array_equal(one, other)
        assert "[v" in row["fg_smiles"] or chemner.from_fg_smiles(row["fg_smiles"]) == row["smiles"]


def read(image, model="image2smiles"):
    return chemner.recognize_image(image, model=model)


@pytest.mark.parametrize("smiles", [ASPIRIN, CAFFEINE, IBUPROFEN, "C/C=C\\c1ccncc1"])
def test_the_decoder_reads_drawings(smiles):
    found = read(drawing(smiles))
    assert found.smiles == Chem.CanonSmiles(smiles) and found.confidence > 0.5
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(found.molblock)) == found.smiles


def test_the_decoder_keeps_groups_and_r_labels():
    found = read(rendered(sketch_of("Cc1ccc(C)nc1", {0: "R2", 5: "CO2Et"})))
    assert found.fg_smiles == canonical("[R2]c1ccc([CO2Et])nc1")
    assert (found.smiles, found.is_markush) == (Chem.CanonSmiles("*c1ccc(C(=O)OCC)nc1"), True)


def test_a_cut_off_sequence_is_no_molecule(tmp_path):
    shutil.copytree(SHIPPED / "image2smiles", tmp_path, dirs_exist_ok=True)
    record = json.loads((tmp_path / "model.json").read_text())
    record["preprocessing"]["longest_sequence"] = 4
    (tmp_path / "model.json").write_text(json.dumps(record))
    found = read(drawing("OCCCCCCN"), tmp_path)
    assert (found.smiles, found.confidence) == (None, 0) and "cut off" in found.problem


def test_an_invalid_sequence_is_no_molecule(monkeypatch):
    write = Writer.write

    def with_an_open_ring(*arguments):
        written = write(*arguments)
        for one in written:
            one.trail.tokens.append("9")
        return written

    monkeypatch.setattr(Writer, "write", with_an_open_ring)
    found = read(drawing(ASPIRIN))
    assert found.smiles is None and "not valid FG-SMILES" in found.problem


def test_a_salt_is_not_passed_off_as_its_larger_ion():
    found = read(drawing("C[N+](C)(C)Cc1ccccc1.[Cl-]"))
    assert "several parts" in found.problem and found.confidence <= 0.1


def test_the_decoder_serves_extract_and_the_command_line(paper):
    structures = chemner.extract(PAPER, image_model="image2smiles").structures
    assert [(s.smiles, s.box, s.label) for s in structures] == [
        (s.smiles, s.box, s.label) for s in paper.structures
    ]
    image = PAPER.with_name("caffeine.png")
    printed = chemner_command("recognize", image, "--model", "image2smiles").stdout
    assert json.loads(printed)["structures"] == [read(image).to_dict()]
    assert read(Image.new("L", (200, 200), 255)) is None
