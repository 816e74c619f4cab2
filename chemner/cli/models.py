"""The commands for those who train and measure models: evaluate, train and data."""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from chemner.errors import needing_extra

_CORPORA = ("chemdner", "matscholar", "bc5cdr", "mulms", "mspt")
_IMAGE_SETS = ("uspto", "uob", "clef", "jpo", "usan", "markush")
_OTHERS = ("pages", "generated", "negatives", "text-speed", "text-memory", "image-speed")

_data_option = click.option(
    "--data",
    "folder",
    type=Path,
    default="data",
    envvar="CHEMNER_DATA",
    show_envvar=True,
    help="The corpora's folder.",
)


@click.command()
@click.argument(
    "benchmarks", nargs=-1, required=True, type=click.Choice([*_CORPORA, *_IMAGE_SETS, *_OTHERS])
)
@click.option(
    "--split",
    type=click.Choice(["tune", "dev", "test", "report"]),
    default="tune",
    help="dev is another name for tune, and report for test.",
)
@click.option("--model", help="A shipped name or a model folder.  [default: fast, or graph]")
@click.option(
    "--limit", type=click.IntRange(1), help="Score only so many documents of a text corpus."
)
@_data_option
def evaluate(
    benchmarks: tuple[str, ...], split: str, model: str | None, limit: int | None, folder: Path
) -> None:
    """Score or time a model, through the public API."""
    from chemner.cli.terminal import aligned

    with needing_extra("train"):
        rows = _measure(benchmarks, folder, model, limit, is_final=split in ("test", "report"))
        for columns, group in groupby(rows, key=list):
            if sys.stdout.isatty():
                cells = [[str(value) for value in row.values()] for row in group]
                click.echo("\n".join([*aligned([columns, *cells]), ""]))
            else:
                for row in group:
                    click.echo(json.dumps(row))


def _measure(
    benchmarks: tuple[str, ...], data: Path, model: str | None, limit: int | None, *, is_final: bool
) -> Iterator[dict[str, Any]]:
    from chemner.evaluation import drawings, spans

    text_model, image_model = model or "fast", model or "graph"
    split = "report" if is_final else "tune"
    verdicts = {}
    for name in benchmarks:
        if name in _CORPORA:
            yield {"benchmark": name} | spans.evaluate_corpus(
                data, name, "test" if is_final else "dev", text_model, limit
            )
        elif name in _IMAGE_SETS:
            verdicts[name] = drawings.judge_set(data, name, split, image_model)
            yield {"benchmark": name} | drawings.accuracy(verdicts[name])
        elif name == "pages":
            yield {"benchmark": name} | drawings.evaluate_pages(data, split, image_model)
        elif name == "generated":
            from chemner.evaluation.generated import evaluate_generated

            yield {"benchmark": name} | evaluate_generated(data, split, image_model)
        elif name == "negatives":
            from chemner.evaluation.negatives import evaluate_negatives

            yield {"benchmark": name} | evaluate_negatives(split, image_model)
        else:
            from chemner.evaluation import speed

            timers = {"text-speed": speed.text_speed, "text-memory": speed.text_memory}
            yield from (
                timers[name](data, text_model)
                if name in timers
                else speed.image_speed(data, image_model)
            )
    if verdicts:
        yield from drawings.threshold_table(verdicts)


@click.command()
@click.argument("config", type=Path)
@click.option("-o", "--output", type=Path, help="The model's folder.  [default: runs/NAME]")
@click.option("--overrides", default="{}", help="Jsonnet to merge into the configuration.")
@click.option("--device", help="Such as cpu or cuda.  [default: a GPU if there is one]")
@click.option("--threads", type=click.IntRange(1))
def train(
    config: Path, output: Path | None, overrides: str, device: str | None, threads: int | None
) -> None:
    """Train a model. Run the same command again to go on from its last checkpoint."""
    with needing_extra("train"):
        from chemner.training import run

    folder = output or Path("runs") / config.stem
    run.train(config, folder, overrides=overrides, device=device, threads=threads)
    click.echo(f"The model is in {folder}", err=True)


@click.group()
def data() -> None:
    """Get training data."""


@data.command()
@click.option("--manifest", type=Path, default="datasets/manifest.json")
@_data_option
def fetch(manifest: Path, folder: Path) -> None:
    """Download CHEMDNER, Matscholar and BC5CDR, checked against the manifest."""
    from chemner.training.fetch import fetch as download

    for path in download(manifest, folder):
        click.echo(path)
