"""The real configurations, shrunk, on corpora made here."""

import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from making import ASPIRIN, CAFFEINE, IBUPROFEN, ROOT, drawing
from manual import examples

import chemner
from chemner.networks.image2smiles import Image2Smiles
from chemner.training.drawing.generator import Generator
from chemner.training.run import read_config, train

pytestmark = pytest.mark.usefixtures("training_environment")


def run(name, folder, steps, **overrides):
    overrides["later_stages"] = None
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
    run(
        "accurate",
        teacher,
        60,
        preprocessing={"partner": None},
        data=text_data(),
        calibration=calibration,
    )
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
    distil = {"teacher": str(teacher), "tokens": sources | {"notes": 100}}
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


def test_the_papers_image_network_has_the_papers_shape():
    config = read_config(ROOT / "training_configs/image2smiles.jsonnet")
    network = Image2Smiles(config["model"], 10).eval()
    with torch.no_grad():
        assert network.cells(torch.zeros(1, 384, 384)).shape == (1, 48 * 48, 512)
    assert (config["trainer"]["optimizer"], config["trainer"]["learning_rate"]) == ("radam", 3e-4)


def test_the_papers_image_network_trains_in_two_processes(tmp_path):
    decoder = {"width": 16, "heads": 2, "layers": 1, "hidden": 16}
    overrides = {
        "model": {"resnet_depths": [1, 1], "decoder": decoder},
        "preprocessing": {"longest_sequence": 5},
        "data": {
            "molecules": {"chembl": None, "few": 1},
            "pictures_per_batch": 2,
            "new_per_batch": 2,
            "pool": 2,
        },
        "trainer": {"steps": 2, "bfloat16": False, "workers": 1},
    }
    arguments = ["train", ROOT / "training_configs/image2smiles.jsonnet", "--device", "cpu"]
    arguments += "--overrides", json.dumps(overrides)
    launcher = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        "2",
    ]
    subprocess.run(
        [sys.executable, *launcher, "-m", "chemner", *arguments, "-o", tmp_path / "two"],
        check=True,
        timeout=300,
    )
    train(arguments[1], tmp_path / "one", overrides=arguments[-1], threads=1)
    one, two = (torch.load(tmp_path / name / "checkpoint.pt") for name in ("one", "two"))
    # The first process draws the same pictures in both runs, so only the second's gradients differ.
    assert two["step"] == 2
    assert not torch.allclose(*(state["optimizer"]["state"][0]["exp_avg"] for state in (one, two)))
    assert chemner.recognize_image(drawing(CAFFEINE), model=tmp_path / "two").box


def test_the_compact_image_network_trains_and_runs(tmp_path):
    config = read_config(ROOT / "training_configs/image2smiles_compact.jsonnet")
    sizes = {"pictures_per_batch": 2, "new_per_batch": 1, "pool": 4}
    settings = {"molecules": dict.fromkeys(config["data"]["molecules"]) | {"few": 1}, **sizes}
    options = {
        "model": {"decoder": {"width": 24, "layers": 1}},
        "data": settings,
        "preprocessing": {"longest_sequence": 5},
    }
    before, after = (run("image2smiles_compact", tmp_path, n, **options)["network"] for n in (1, 3))
    for name in ("cells.letters.0.0.weight", "decoder.pointer.key.weight", "decoder.head.weight"):
        assert after[name].isfinite().all() and not torch.equal(before[name], after[name])
    assert chemner.recognize_image(drawing(CAFFEINE), model=tmp_path).confidence < 0.1


def test_the_manuals_examples_run_as_written(tmp_path):
    for folder in ("examples", "training_configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = (
        f'chemner() {{ "{sys.executable}" -m chemner "$@"; }}\n{examples("docs/training.md", "sh")}'
    )
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)
    assert (tmp_path / "runs/own/model.json").exists()
    assert len(list((tmp_path / "generated/images").iterdir())) == 20


def test_later_stages_change_the_settings_and_train_on(tmp_path):
    (tmp_path / "own.jsonl").write_text(
        '{"text": "Take zorbex.", "spans": [{"start": 5, "end": 11}]}'
    )
    overrides = {"data": text_data(train=[str(tmp_path / "own.jsonl")]), "calibration": None}
    base = read_config(ROOT / "training_configs/accurate.jsonnet", json.dumps(overrides))
    base["trainer"] |= {"steps": 2, "bfloat16": False}
    base["later_stages"] = [
        {"trainer": {"steps": 3, "learning_rate": 0.5}},
        {"trainer": {"steps": 5}},
    ]
    (tmp_path / "staged.json").write_text(json.dumps(base))
    for _ in range(2):
        train(tmp_path / "staged.json", tmp_path, threads=1)
        assert torch.load(tmp_path / "checkpoint.pt")["optimizer"]["state"][0]["step"] == 5
    record = json.loads((tmp_path / "model.json").read_text())
    assert record["trainer"]["learning_rate"] == 0.5 and "partner" not in record["preprocessing"]


def test_a_partners_scores_are_averaged_in(tmp_path):
    run("accurate", tmp_path, 1, data=text_data(), calibration=None)
    found = chemner.tag("We took aspirin.", model=tmp_path)
    assert [mention.text for mention in found] == ["aspirin"]
    assert found[0].confidence < chemner.tag("We took aspirin.")[0].confidence
