"""Files as people save them, and writes that are cut short."""

import json
import os
import shutil

import pytest
from making import PAPER, chemner_command

import chemner
from chemner.files import replacing
from chemner.model_folder import ModelFolder, write_model
from chemner.output import write

TEXT = "At 25 °C, α-tocopherol and ethyl\nacetate were mixed.\n\nThen came Fe₂O₃.\n"
NAMES = ["α-tocopherol", "ethyl acetate", "Fe₂O₃"]


def names(path):
    return [mention.name for mention in chemner.extract(path).mentions]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_and_markup_in_each_encoding(tmp_path, encoding, newline):
    paragraphs = "".join(f"<p>{part}</p>" for part in TEXT.split("\n\n"))
    for suffix, content in {
        "TXT": TEXT,
        "HTML": f'<html><head><meta charset="utf-8"></head>{paragraphs}</html>',
        "htm": f'<html><script charset="latin1"></script>{paragraphs}</html>',
        "Xml": f'<?xml version="1.0" encoding="UTF-8"?><article>{paragraphs}</article>',
    }.items():
        path = tmp_path / f"Résumé final (2).{suffix}"
        path.write_text(content, encoding, newline=newline)
        assert names(path) == NAMES


@pytest.mark.parametrize("declared", ["windows-1252", "ISO-8859-1"])
def test_a_page_that_declares_a_windows_encoding_is_read_in_it(declared):
    page = f"<html><meta charset={declared}><p>CuSO4·5H2O – “pure”"
    assert chemner.extract(page.encode("cp1252")).text == "CuSO4·5H2O – “pure”"


@pytest.mark.parametrize("head", ["", "<html>", "<html><meta charset=utf-8>"])
def test_windows_1252_that_is_not_declared_is_refused_by_name(head):
    with pytest.raises(chemner.InputError, match=r"near '.*25 .C.*Windows-1252.*save it as UTF-8"):
        chemner.extract(f"{head}At 25 °C, urea".encode("cp1252"))


def test_a_folder_with_odd_names_and_upper_case_extensions(tmp_path):
    (folder := tmp_path / "données de l'été").mkdir()
    shutil.copy(PAPER.with_name("caffeine.png"), folder / "café 1.PNG")
    assert chemner_command("recognize", folder, "-o", folder / "Résultat.JSONL").returncode == 0
    record = json.loads((folder / "Résultat.JSONL").read_text())
    assert (
        record["source"].endswith("café 1.PNG")
        and record["structures"][0]["formula"] == "C8H10N4O2"
    )


def test_an_interrupted_write_leaves_the_good_file(tmp_path, paper):
    def interrupted():
        yield paper
        raise KeyboardInterrupt

    for name in ("a.jsonl", "a.csv", "a.sdf", "a.html", "a.pubtator"):
        (tmp_path / name).write_text("good")
        with pytest.raises(KeyboardInterrupt):
            write(interrupted(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"] * 5


def test_an_interrupted_export_leaves_the_whole_earlier_model(tmp_path):
    record = {"task": "text", "architecture": {}, "preprocessing": {}}
    write_model(tmp_path, record, {"a": b"old", "b": b"old"})

    with pytest.raises(OSError):
        write_model(tmp_path, record, {"a": b"new", "no/such/folder": b"new"})
    assert ModelFolder.from_name(tmp_path, task="text").read("a") == b"old"


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_replaced_file_keeps_its_link_and_stays_private(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with replacing(tmp_path / "link") as partial:
        partial.write_text("new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == (
        "new",
        0o600,
    )


def test_a_table_is_printed_to_a_console_without_greek_letters():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = chemner_command(
        "tag", "--format", "table", "-t", "We took α-tocopherol.", env=environment
    )
    assert done.returncode == 0 and "\\u03b1-tocopherol" in done.stdout


def test_an_output_folder_that_cannot_be_made_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    molecules = PAPER.with_name("molecules.smi")
    done = chemner_command("data", "generate", molecules, "-o", tmp_path / "file")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "file" in done.stderr
