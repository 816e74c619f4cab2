"""The commands for those who train and measure models: evaluate, train and data."""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from chemner.cli.data import data_option
from chemner.errors import needing_extra

_CORPORA = ("chemdner", "matscholar", "bc5cdr", "mulms", "mspt")
_IMAGE_SETS = ("uspto", "uob", "clef", "jpo", "usan", "markush")
_OTHERS = ("pages", "generated", "recipe", "negatives", "text-speed", "text-memory", "image-speed")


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
@click.option("--limit", type=click.IntRange(1), help="Score only so many items of each benchmark.")
@data_option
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
            verdicts[name] = drawings.judge_set(data, name, split, image_model, limit)
            yield {"benchmark": name} | drawings.accuracy(verdicts[name])
        elif name == "pages":
            yield {"benchmark": name} | drawings.evaluate_pages(data, split, image_model)
        elif name == "generated":
            from chemner.evaluation.generated import evaluate_generated

            yield {"benchmark": name} | evaluate_generated(data, split, image_model)
        elif name == "recipe":
            from chemner.evaluation.generated import judge_recipe

            verdicts[name] = judge_recipe(data, split, image_model, limit or 2000)
            yield {"benchmark": name} | drawings.accuracy(verdicts[name])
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
@click.option("--corpus", multiple=True, help="Your own annotated text, to train on.")
@click.option("--dev", multiple=True, help="Your own annotated text, to choose a checkpoint by.")
@click.option("--label", multiple=True, help="A label that means a chemical.  [default: all]")
@click.option("--overrides", default="{}", help="Jsonnet to merge into the configuration.")
@click.option("--device", help="Such as cpu or cuda.  [default: a GPU if there is one]")
@click.option("--threads", type=click.IntRange(1))
def train(
    config: Path,
    output: Path | None,
    corpus: tuple[str, ...],
    dev: tuple[str, ...],
    label: tuple[str, ...],
    overrides: str,
    device: str | None,
    threads: int | None,
) -> None:
    """Train a model. Run the same command again to go on from its last checkpoint."""
    with needing_extra("train"):
        from chemner.training import run

    folder = output or Path("runs") / config.stem
    own = {"train": corpus, "dev": dev} if corpus else {"dev": dev} if dev else {}
    if own := own | ({"labels": label} if label else {}):
        overrides = f"({overrides}) + {{data+: {json.dumps(own)}}}"
    run.train(config, folder, overrides=overrides, device=device, threads=threads)
    click.echo(f"The model is in {folder}", err=True)


@click.command()
@click.argument("archive", type=Path)
@click.option("-o", "--output", type=Path, required=True, help="The model's folder.")
def convert(archive: Path, output: Path) -> None:
    """Turn the model.tar.gz of `allennlp train` into a model folder."""
    with needing_extra("train"):
        from chemner.training.scibert.archive import convert as write

    write(archive, output)
    click.echo(f"The model is in {output}", err=True)
