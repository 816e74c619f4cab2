import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest
from making import ASPIRIN, CAFFEINE, PAPER, chemner_command, drawing, encoded

import chemner
from chemner.corpus import Job, run_in_processes
from chemner.output import read_jsonl

BAD_FILES = {
    "missing.txt": (None, "no such file"),
    "empty.txt": (b"", "empty"),
    "corrupt.png": (encoded(drawing(ASPIRIN))[:200], "damaged|not plain text"),
    "corrupt.pdf": (b"\x00\x01\xfe", "damaged|not a readable image"),
    "program.bin": (b"\x7fELF\x02\x00\xff\xfe", "not UTF-8|not a readable image"),
}


def records(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_tag_reads_a_pipe_and_writes_json_lines():
    (record,) = records(chemner_command("tag", "-", input="We took aspirin."))
    assert [(m["text"], m["start"]) for m in record["mentions"]] == [("aspirin", 8)]
    assert records(chemner_command("tag"))[0]["mentions"] == []


def test_tag_takes_each_line_apart():
    found = records(
        chemner_command("tag", "--lines", "--always", "water", input="toluene\n\nWater is wet\n")
    )
    assert [(r["source"], len(r["mentions"])) for r in found] == [
        ("<stdin>:1", 1),
        ("<stdin>:2", 0),
        ("<stdin>:3", 1),
    ]


def test_recognize_reads_a_folder_and_goes_on_past_a_bad_file(tmp_path):
    drawing(ASPIRIN).save(tmp_path / "a.PNG")
    (tmp_path / "b.png").write_bytes(b"nonsense")
    drawing(CAFFEINE).save(tmp_path / "c é.jpg")
    run = chemner_command("recognize", tmp_path)
    first, bad, last = records(run)
    assert (first["structures"][0]["smiles"], last["structures"][0]["smiles"]) == (
        ASPIRIN,
        CAFFEINE,
    )
    assert run.returncode == 1 and "b.png" in run.stderr and "error" in bad


def test_extract_prints_a_table():
    table = chemner_command("extract", PAPER, "--format", "table").stdout
    assert any("aspir" in line and line.endswith(ASPIRIN) for line in table.splitlines())


@pytest.mark.parametrize("command", ["tag", "recognize", "extract"])
def test_each_bad_file_gives_one_line_and_spares_the_output(tmp_path, command):
    for name, (content, _) in BAD_FILES.items():
        if content is not None:
            (tmp_path / name).write_bytes(content)
    (tmp_path / "out.csv").write_text("earlier results")
    run = chemner_command(command, *BAD_FILES, "-o", "out.csv", cwd=tmp_path)
    assert run.returncode == 1
    for line, (name, (_, cause)) in zip(run.stderr.splitlines(), BAD_FILES.items(), strict=True):
        assert re.match(f"chemner: {name}: .*({cause})", line)
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out.csv"]
    assert (tmp_path / "out.csv").read_text() == "earlier results"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tag", PAPER], "use `chemner extract`"),
        (["extract", PAPER, "-o", "out.xlsx"], "expected an extension"),
        (["extract", PAPER, "-o", "nowhere/out.csv"], "cannot be written"),
        (["extract", "page.html", "-o", "page.html"], "would overwrite"),
        (["extract", "."], "a folder with no"),
        (["tag", "-t", "x", "--model", "graph"], "expected a model for text"),
        (["evaluate", "chemdner", "--data", "nowhere"], "no such file"),
        (["train", "nothing.jsonnet"], "no such file"),
    ],
)
def test_mistakes_give_one_line(tmp_path, arguments, cause):
    run = chemner_command(*arguments, cwd=tmp_path)
    assert run.returncode == 1 and cause in run.stderr and len(run.stderr.splitlines()) == 1


def test_a_killed_corpus_run_goes_on_with_nothing_lost_or_doubled(tmp_path):
    folder, output = tmp_path / "papers", tmp_path / "out.jsonl"
    folder.mkdir()
    for number in range(30):
        (folder / f"{number:02}.pdf").write_bytes(b"broken" if number == 20 else PAPER.read_bytes())
    journal = tmp_path / "out.jsonl.journal"
    with subprocess.Popen(
        [sys.executable, "-m", "chemner", "extract", folder, "-o", output, "-j2"]
    ) as first:
        while first.poll() is None and not (
            journal.exists() and journal.read_bytes().count(b"\n") > 2
        ):
            time.sleep(0.02)
        first.kill()
    assert not output.exists()
    # Mark a finished entry, to see that it is not done again, and cut the last one short.
    journal.write_bytes(journal.read_bytes().replace(b"This note", b"That note", 1)[:-20])
    run = chemner_command("extract", folder, "-o", output)
    results = list(read_jsonl(output))
    assert [result.source for result in results] == sorted(map(str, folder.iterdir()))
    assert [n for n, result in enumerate(results) if isinstance(result, chemner.InputError)] == [20]
    assert "That note" in results[0].text and results[29].compounds == results[1].compounds
    assert run.returncode == 1 and not journal.exists()


@dataclass(frozen=True)
class Fatal(Job):
    def run(self, source):
        if source == "fatal":
            os.kill(os.getpid(), signal.SIGKILL)
        return chemner.Extraction(source=source)


def test_a_file_that_kills_its_worker_costs_only_that_file():
    paths = ["a", "b", "c", "fatal", "d", "e"]
    outcomes = list(run_in_processes(paths, Fatal(), workers=2))
    assert [outcome.source for outcome in outcomes] == paths
    assert [o.source for o in outcomes if isinstance(o, chemner.InputError)] == ["fatal"]
