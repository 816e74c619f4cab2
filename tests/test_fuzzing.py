"""Damaged input may only give chemner's own errors. CHEMNER_FUZZ multiplies the rounds."""

import copy
import json
import os
import random
import shutil
from contextlib import suppress

import pytest
from making import ASPIRIN, PAPER, drawing, encoded
from rdkit import Chem
from test_corpora import CORPORA, TEXT

import chemner
from chemner.chemistry.fg_smiles import canonical
from chemner.chemistry.formula import hill_formula
from chemner.chemistry.labels import Attachment, expand_molecule
from chemner.chemistry.meaning import label_meaning
from chemner.model_folder import SHIPPED
from chemner.output import read_jsonl
from chemner.training.formats import read_chemdner, read_files

ROUNDS = int(os.environ.get("CHEMNER_FUZZ", "1"))
ODD = [
    *"()[]{}=#+-.:,'*@/\\%0129 \t\n\r|\"·²٣é\0\ud800",
    "99999999999",
    "((((((",
    "[v",
    "H",
    "null",
]


def mutants(seeds, count):
    rng = random.Random(0)
    for _ in range(count * ROUNDS):
        text = rng.choice(seeds)
        for _ in range(rng.choice([1, 1, 2, 5])):
            at, other = rng.randint(0, len(text)), rng.choice(seeds)
            piece = other[rng.randrange(len(other)) :][: rng.randint(1, 6)]
            new = rng.choice(["", rng.choice(ODD), piece, piece, piece * 9])
            text = text[:at] + new + text[at + rng.choice([0, 0, 1, 3]) :]
        yield text


def test_fg_smiles():
    seeds = [
        "[Me]c1cc([OMe])c(-[Ph])[vR1]cc1",
        "c1[vR']cc[vR]cc([R2])c1",
        "[Ph][CONH][C@H]([(CH2)3]F)/C=C\\[CO2Et].[Na+]",
        "C1[SO2][C@@]2([H])[NBoc]C[C@H]2[(CH2)n]1",
        "C=[NOH].[N+(CH3)3]C#[N].[13CH3][OH]",
    ]
    read = 0
    for text in mutants(seeds, 3000):
        for convert in (chemner.to_fg_smiles, canonical):
            with suppress(chemner.InputError):
                convert(text)
        with suppress(chemner.InputError):
            assert Chem.MolFromSmiles(chemner.from_fg_smiles(text)), text
            read += 1
    assert read > 100


def test_labels():
    seeds = ["CO2Et", "(CH2)3NHBoc", "P(O)(OEt)2", "N+(CH3)3", "p-MeOC6H4", "13CH3", "R1'", "C≡CH"]
    rng, groups = random.Random(0), 0
    for text in mutants([*seeds, "n-C8H17", "SO3Na", "Fe2+"], 2000):
        bonds = [
            Attachment(rng.choice([1, 1, 1, 2]), rng.choice([0, len(text) - 1])) for _ in "abc"
        ]
        meaning = label_meaning(text, 0, tuple(bonds[: rng.choice([0, 1, 1, 1, 2, 3])]), False)
        expand_molecule(text)
        if meaning.kind == "atom":
            assert meaning.atom().GetAtomicNum()
        groups += meaning.kind == "group" and bool(meaning.fragment())
    assert groups > 20


def test_formulae():
    seeds = ["CuSO4·5H2O", "La0.6Sr0.4CoO3", "[Co(NH3)6]Cl3", "Ca(2+)", "α-Fe(2)O(3)"]
    formulae = [hill_formula(text) for text in mutants(seeds, 4000)]
    assert sum(map(bool, formulae)) > 100
    assert all(formula.isascii() for formula in formulae if formula)


@pytest.mark.parametrize("name", [*CORPORA, "own.annotations.txt"])
def test_corpus_readers(tmp_path, name):
    (tmp_path / "own.txt").write_text(TEXT)
    (tmp_path / "own.abstracts.txt").write_text("7\tUrea study\tZinc oxide\n")
    seed, refused = CORPORA.get(name, "7\tA\t0\t4\tZinc\tTRIVIAL\n"), 0
    for text in mutants([seed], 400):
        (tmp_path / name).write_bytes(text.encode(errors="surrogatepass"))
        try:
            found = (
                read_files([tmp_path / name]) if name in CORPORA else read_chemdner(tmp_path, "own")
            )
        except chemner.InputError as error:
            refused += name in str(error)
        else:
            assert all(0 <= a <= b <= len(d.text) for d in found for a, b, _ in d.spans)
    assert refused > 20


def test_stored_results(tmp_path):
    stored, refused = (PAPER.parent.parent / "tests/stored/format_1.jsonl").read_text(), 0
    for text in [*mutants([stored], 200), "[" * 100_000]:
        (tmp_path / "x.jsonl").write_bytes(text.encode(errors="surrogatepass"))
        try:
            list(read_jsonl(tmp_path / "x.jsonl"))
        except chemner.InputError:
            refused += 1
    assert refused > 20


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP"])
def test_images(format):
    rng, content, refused = random.Random(0), encoded(drawing("CCO"), format), 0
    for _ in range(25 * ROUNDS):
        damaged = bytearray(content[: rng.choice([len(content), rng.randrange(20, len(content))])])
        damaged[rng.randrange(min(len(damaged), 150))] ^= 1 << rng.randrange(8)
        try:
            chemner.recognize_image(bytes(damaged))
        except chemner.InputError:
            refused += 1
    assert refused


def damaged_records(record, path=()):
    """Each part of a model's record that inference reads, taken out or made something else."""
    for key, value in list(record.items())[:5] if path else record.items():
        if key not in ("training_data", "trainer"):
            yield from (((*path, key), wrong) for wrong in ("gone", None, "x", [], -1))
            if isinstance(value, dict):
                yield from damaged_records(value, (*path, key))


@pytest.mark.parametrize("model", ["fast", "graph", "image2smiles"])
def test_model_records(tmp_path, model):
    shutil.copytree(SHIPPED / model, tmp_path, dirs_exist_ok=True)
    record, image = json.loads((tmp_path / "model.json").read_text()), drawing(ASPIRIN, bond=24)
    changes, refused = list(damaged_records(record)), 0
    for (*parents, key), wrong in random.Random(0).sample(changes, min(len(changes), 30 * ROUNDS)):
        part = damaged = copy.deepcopy(record)
        for parent in parents:
            part = part[parent]
        part[key] = wrong
        if wrong == "gone":
            del part[key]
        (tmp_path / "model.json").write_text(json.dumps(damaged))
        try:
            if model == "fast":
                assert chemner.Tagger(tmp_path).tag("We took aspirin.")
            else:
                assert chemner.Recognizer(tmp_path).recognize(image).smiles == ASPIRIN
        except chemner.ModelError:
            refused += 1
    assert refused
