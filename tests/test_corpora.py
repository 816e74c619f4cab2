import json
import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from chemner.errors import InputError
from chemner.text.labels import TAGS
from chemner.training.corpora import Annotated, Span, read_chemdner, read_conll, read_corpus
from chemner.training.fetch import blob_id, fetch
from chemner.training.text.examples import Example
from chemner.training.text.materials import restore_matscholar


def mentions(document):
    return [document.text[start:end] for start, end, _ in document.spans]


def test_chemdner_offsets_restart_in_the_abstract(tmp_path):
    (tmp_path / "x.abstracts.txt").write_text("7\tOn urea\tNaCl helps\r\n")
    (tmp_path / "x.annotations.txt").write_text(
        "7\tT\t3\t7\turea\tTRIVIAL\n\n7\tA\t0\t4\tNaCl\tNO CLASS\n"
    )
    assert read_chemdner(tmp_path, "x") == [
        Annotated("On urea\nNaCl helps", [Span(3, 7, "trivial"), Span(8, 12)])
    ]
    (tmp_path / "x.annotations.txt").write_text("\n7\tA\t1\t5\tNaCl\tFORMULA\n")
    with pytest.raises(InputError, match=r"annotations.txt:2: the offsets hold 'aCl '"):
        read_chemdner(tmp_path, "x")


def test_chemdner_is_split_ninety_to_ten_by_document(tmp_path):
    (folder := tmp_path / "text" / "chemdner").mkdir(parents=True)
    for part in ("training", "development"):
        (folder / f"{part}.abstracts.txt").write_text(
            "".join(f"{n}\t{part} {n}\turea\n" for n in range(10))
        )
        (folder / f"{part}.annotations.txt").write_text("0\tA\t0\t4\turea\tTRIVIAL\n")
    train, dev = (
        {d.text for d in read_corpus(tmp_path, "chemdner", split)} for split in ("train", "dev")
    )
    assert (len(train), len(dev), train & dev) == (18, 2, set())


def test_matscholar_is_read_and_put_back_into_ordinary_spelling(tmp_path):
    (tmp_path / "x.txt").write_text(
        "the O\nO2Ti\tB-MAT\n( O\n<nUm> O\nnm B-PRO\n) O\nzinc B-MAT\noxide I-MAT\n. O\n"
    )
    (sentence,) = read_conll(tmp_path / "x.txt", label="MAT")
    assert (sentence.text, mentions(sentence)) == (
        "the O2Ti ( 10 nm ) zinc oxide .",
        ["O2Ti", "zinc oxide"],
    )
    restored = restore_matscholar(sentence, random.Random(0))
    assert restored.text.startswith("The TiO2 (") and restored.text.endswith(" nm) zinc oxide.")
    assert mentions(restored) == ["TiO2", "zinc oxide"]


def test_spans_become_tags_and_unsure_stretches_none():
    example = Example.from_annotated(
        Annotated("TiO₂  or urea gel", [Span(0, 4), Span(9, 13)], [Span(14, 17)])
    )
    assert "".join(TAGS[row.argmax()] if row.any() else "?" for row in example.tags) == "BIEOS?"


def test_fetch_keeps_only_what_matches_its_checksum(tmp_path):
    (tmp_path / "good.txt").write_bytes(b"hello\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    files = [
        {
            "path": "good.txt",
            "to": "a/one.txt",
            "git_blob": "ce013625030ba8dba906f756967f9e9ca394464a",
        },
        {"path": "good.txt", "to": "a/two.txt", "git_blob": blob_id(b"other")},
    ]
    manifest = tmp_path / "manifest.json"
    manifest.write_text(
        json.dumps(
            {"corpora": [{"base_url": f"http://127.0.0.1:{server.server_port}/", "files": files}]}
        )
    )
    with pytest.raises(InputError, match="expected the git blob"):
        list(fetch(manifest, tmp_path / "data"))
    server.shutdown()
    server.server_close()
    assert [path.name for path in (tmp_path / "data" / "a").iterdir()] == ["one.txt"]
