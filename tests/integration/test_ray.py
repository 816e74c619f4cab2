"""On a real local Ray. Run it under scripts/offline."""

import pyarrow.parquet
from making import chemner_command
from manual import examples

from chemner.output import read_jsonl
from chemner.output.jsonl import from_record, to_record


def stored(folder):
    records = pyarrow.parquet.read_table(folder).to_pylist()
    return sorted((to_record(from_record(record)) for record in records), key=lambda r: r["source"])


def test_ray_gives_the_same_records_and_adds_only_what_is_missing(clone, capsys):
    (clone / "examples" / "broken.pdf").write_bytes(b"%PDF-1.4\nbroken")
    first = chemner_command("extract", "examples", "--ray", "-o", "parquet")
    assert first.returncode == 1 and "broken.pdf: a damaged PDF" in first.stderr, first.stderr
    (clone / "examples" / "later.txt").write_text("We took aspirin.")
    chemner_command("extract", "examples", "--ray", "-o", "parquet")
    chemner_command("extract", "examples", "-o", "plain")
    assert stored("parquet") == [
        to_record(outcome) for outcome in read_jsonl("plain/results.jsonl")
    ]
    assert len(stored("parquet")) == 4

    exec(examples("docs/ray.md", "python"), {})
    assert "aspirin" in capsys.readouterr().out

    (clone / "examples" / "later.txt").write_text("We took toluene instead.")
    assert (
        "use a new folder"
        in chemner_command("extract", "examples", "--ray", "-o", "parquet").stderr
    )
