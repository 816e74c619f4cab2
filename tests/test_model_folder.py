import shutil

import pytest

import chemner
from chemner.model_folder import SHIPPED, update_record


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "fast", tmp_path / "model")


def test_a_folder_serves_as_its_name_does(folder):
    assert chemner.tag("We took aspirin.", model=folder) == chemner.tag("We took aspirin.") != []


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "context.onnx").write_bytes(b"half"), "checksum"),
        (lambda folder: (folder / "tokens.onnx").unlink(), "No such file"),
        (lambda folder: (folder / "model.json").write_text("{"), "not a chemner model"),
        (lambda folder: (folder / "model.json").unlink(), "fast, accurate"),
        (lambda folder: update_record(folder, format_version=99), "newer"),
        (
            lambda folder: update_record(folder, architecture={"name": "other"}),
            "unknown architecture",
        ),
    ],
)
def test_a_damaged_or_newer_model_is_refused(folder, damage, cause):
    damage(folder)
    with pytest.raises(chemner.ModelError, match=cause):
        chemner.tag("aspirin", model=folder)


def test_the_shipped_weights_fit_their_budget():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()) <= 35e6
