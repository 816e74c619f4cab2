import json
import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from chemner.errors import InputError
from chemner.text.labels import TAGS
from chemner.training.corpora import read_corpus
from chemner.training.fetch import blob_id, fetch
from chemner.training.formats import Annotated, Span, read_chemdner, read_conll, read_files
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
    (sentence,) = read_conll(tmp_path / "x.txt", {"MAT"})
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


TEXT = "Urea study\nZinc oxide in rats"
SPANS = [(0, 4, "Chem"), (11, 21, "Chem"), (25, 29, "Species")]
CORPORA = {
    "own.conll": "-DOCSTART- O\n\nUrea NN S-Chem\nstudy NN O\n"
    "Zinc NN B-Chem\noxide NN E-Chem\nin IN O\nrats NN B-Species\n",
    "own.pubtator": "7|t|Urea study\n7|a|Zinc oxide in rats\n7\tCID\tD1\tD2\n"
    + "".join(f"7\t{a}\t{b}\t{TEXT[a:b]}\t{label}\tD1\n" for a, b, label in SPANS),
    "own.jsonl": json.dumps(
        {
            "text": TEXT,
            "spans": [{"start": a, "end": float(b), "label": label} for a, b, label in SPANS],
        }
    )
    + "\n",
    "own.ann": "".join(f"T{a}\t{label} {a} {b}\t{TEXT[a:b]}\n" for a, b, label in SPANS)
    + "R1\tIn Arg1:T0 Arg2:T25\n",
}


@pytest.mark.parametrize("name", CORPORA)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_a_users_corpus_reads_the_same_however_it_is_saved(tmp_path, name, encoding, newline):
    path = tmp_path / (name if newline == "\n" else name.upper())
    path.write_text(f"\n{CORPORA[name]}\n\n", encoding, newline=newline)
    path.with_suffix(".txt").write_text(TEXT, encoding, newline=newline)
    (document,) = read_files([tmp_path if name == "own.ann" else path], {"Chem"})
    assert mentions(document) == ["Urea", "Zinc oxide"]
    assert mentions(read_files([path])[0]) == ["Urea", "Zinc oxide", "rats"]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("own.conll", "lonely"),
        ("own.conll", "urea chemical"),
        ("own.pubtator", "7\t1\t5\tUrea\tChem"),
        ("own.pubtator", "7 0 4 Urea Chem"),
        ("own.pubtator", "8\t0\t4\tUrea\tChem"),
        ("own.jsonl", '{"text": "ab", "spans": [{"start": 1, "end": 9, "label": "Chem"}]}'),
        ("own.jsonl", '{"text": "ab", "spans": [{"start": "0", "end": 1, "label": "Chem"}]}'),
        ("own.jsonl", '{"text": "ab"'),
        ("own.ann", "T9\tChem 1 5\tUrea"),
        ("own.ann", "T9\tChem\tUrea"),
    ],
)
def test_a_malformed_record_is_reported_with_its_line(tmp_path, name, line):
    (tmp_path / name).write_text(f"{CORPORA[name]}{line}\n")
    (tmp_path / "own.txt").write_text(TEXT)
    with pytest.raises(InputError, match=f"{name}:{len(CORPORA[name].splitlines()) + 1}: "):
        read_files([tmp_path / name])


def test_a_label_that_never_occurs_is_an_error(tmp_path):
    (tmp_path / "own.conll").write_text(CORPORA["own.conll"])
    with pytest.raises(InputError, match="no mention labelled Chemical"):
        read_files([tmp_path / "own.conll"], {"Chemical"})
