"""The real configurations, shrunk, on corpora made here."""

import json
import lzma
import random
import string

import numpy as np
import pytest
import torch
from making import ASPIRIN, CAFFEINE, IBUPROFEN, ROOT, drawing
from transformers import BertConfig, BertModel, BertTokenizerFast

import chemner
from chemner.training.drawing.generator import Generator
from chemner.training.run import read_config, train

CHEMICALS = ["urea", "toluene", "glycine"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("text/chemdner", "text/unlabelled", "molecules", "encoder"):
        (folder / name).mkdir(parents=True)
    for part in ("training", "development"):
        names = dict(enumerate(CHEMICALS * 10))
        abstracts = (f"{n}\tA study\tWe gave {name} to rats.\n" for n, name in names.items())
        mentions = (f"{n}\tA\t8\t{8 + len(name)}\t{name}\tTRIVIAL\n" for n, name in names.items())
        (folder / f"text/chemdner/{part}.abstracts.txt").write_text("".join(abstracts))
        (folder / f"text/chemdner/{part}.annotations.txt").write_text("".join(mentions))
    unlabelled = json.dumps({"text": "We gave urea to mice."})
    (folder / "text/unlabelled/notes.jsonl.xz").write_bytes(lzma.compress(unlabelled.encode()))
    (folder / "molecules/few.smi.xz").write_bytes(
        lzma.compress(f"C\n{ASPIRIN}\n{IBUPROFEN}\n".encode())
    )
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *string.ascii_letters]
    pieces += [f"##{letter}" for letter in string.ascii_letters] + CHEMICALS
    (folder / "encoder/vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast.from_pretrained(folder / "encoder").save_pretrained(folder / "encoder")
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder / "encoder")
    return folder


@pytest.fixture(autouse=True)
def environment(data, monkeypatch):
    monkeypatch.setenv("CHEMNER_DATA", str(data))
    monkeypatch.setenv("CHEMNER_ENCODER", str(data / "encoder"))


def run(name, folder, steps, **overrides):
    overrides["trainer"] = {
        "steps": steps,
        "warmup_steps": 2,
        "decay_steps": 2,
        "bfloat16": False,
        "learning_rate": 0.01,
    }
    train(
        ROOT / "training_configs" / f"{name}.jsonnet",
        folder,
        overrides=json.dumps(overrides),
        threads=1,
    )
    return torch.load(folder / "checkpoint.pt")


def text_data(**more):
    others = dict.fromkeys(["bc5cdr", "matscholar", "matscholar_restored", "mulms", "mspt"])
    return {
        "corpora": others,
        "swap_share": 0,
        "names_alone": 0,
        "homographs": 0,
        "tokens_per_batch": 128,
        **more,
    }


def test_a_teacher_and_its_student_learn_and_training_resumes(tmp_path):
    teacher, student = tmp_path / "teacher", tmp_path / "student"
    calibration = {"corpora": ["chemdner"]}
    run("accurate", teacher, 60, data=text_data(), calibration=calibration)
    sources = dict.fromkeys(
        [
            "pubmed-abstracts",
            "pmc-paragraphs",
            "chemrxiv",
            "materials-abstracts",
            "organic-procedures",
            "arxiv-cond-mat",
        ]
    )
    distil = {"teacher": str(teacher), "bfloat16": False, "tokens": sources | {"notes": 100}}
    small = {"embedding_width": 16, "filters": 8, "width": 16, "hidden": 16}
    run("fast", student, 1, model=small, data=text_data(distil=distil), calibration=None)
    state = run(
        "fast", student, 50, model=small, data=text_data(distil=distil), calibration=calibration
    )
    assert state["step"] == state["optimizer"]["state"][0]["step"] == 50
    for model in (teacher, student):
        found = chemner.tag("A study\nWe gave toluene to rats.", model=model)
        assert [(mention.text, mention.kind) for mention in found] == [("toluene", "trivial")]
    with pytest.raises(chemner.ChemnerError, match="made for another model"):
        run("fast", student, 60, model=small | {"hidden": 8}, data=text_data(distil=distil))


def test_graph_training_writes_a_model_that_runs(tmp_path):
    sources = dict.fromkeys(
        read_config(ROOT / "training_configs/graph.jsonnet")["data"]["molecules"]
    )
    settings = {
        "molecules": sources | {"few": 1},
        "pool": 8,
        "crops_per_batch": 4,
        "strip_width": 256,
    }
    model = {"widths": [8, 8, 8], "bond_hidden": 8, "reader_hidden": 8}
    before = run("graph", tmp_path, 1, model=model, data=settings, calibration=None)["network"]
    after = run("graph", tmp_path, 3, model=model, data=settings, calibration=None)["network"]
    for name in ("atoms.head.weight", "bonds.sample.weight", "reader.head.weight"):
        assert after[name].isfinite().all() and not torch.equal(before[name], after[name])
    assert chemner.recognize_image(drawing(CAFFEINE), model=tmp_path) is None


def test_the_generator_is_seeded_and_its_corners_lie_on_ink():
    def pictures():
        generator = Generator([([ASPIRIN, IBUPROFEN, CAFFEINE], 1)], random.Random(0))
        return [generator.picture() for _ in range(30)]

    first = pictures()
    assert all(
        np.array_equal(one.ink, other.ink) for one, other in zip(first, pictures(), strict=True)
    )
    corners = [
        (p.ink, int(s.at.real), int(s.at.imag)) for p in first for s in p.spots if s.mark == 0
    ]
    assert np.mean([ink[y - 2 : y + 3, x - 2 : x + 3].max() > 50 for ink, x, y in corners]) > 0.97
