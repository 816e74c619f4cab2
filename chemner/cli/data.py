"""The commands that get, make and describe training data."""

import json
from pathlib import Path

import click

data_option = click.option(
    "--data",
    "folder",
    type=Path,
    default="data",
    envvar="CHEMNER_DATA",
    show_envvar=True,
    help="The corpora's folder.",
)


@click.group()
def data() -> None:
    """Get training data."""


@data.command()
@click.option("--manifest", type=Path, default="datasets/manifest.json")
@data_option
def fetch(manifest: Path, folder: Path) -> None:
    """Download CHEMDNER, Matscholar and BC5CDR, checked against the manifest."""
    from chemner.training.fetch import fetch as download

    for path in download(manifest, folder):
        click.echo(path)


@data.command()
@data_option
def merge(folder: Path) -> None:
    """Write the NER paper's combined corpus, and its two halves, to text/merged."""
    from chemner.training.scibert.merge import merge as write

    for path, sentences in write(folder):
        click.echo(f"{path}: {len(sentences):,} sentences")


@data.command()
@data_option
def stats(folder: Path) -> None:
    """Compare the NER paper's two tokenizers, and count the entities that its corpora share."""
    from chemner.training.scibert.statistics import compare_tokenizers, shared_entities

    for row in [*compare_tokenizers(folder), shared_entities(folder)]:
        click.echo(json.dumps(row))


@data.command()
@click.argument("molecules", type=Path)
@click.option("-o", "--output", type=Path, required=True, help="The folder to write.")
@click.option("-n", "--count", type=click.IntRange(1), default=1000)
@click.option("--seed", type=int, default=0)
@click.option("-j", "--jobs", type=click.IntRange(1), help="Cores to use.  [default: all]")
def generate(molecules: Path, output: Path, count: int, seed: int, jobs: int | None) -> None:
    """Draw pictures by the Image2SMILES recipe. MOLECULES has one SMILES a line, and may be .xz."""
    from chemner.runtime import core_count
    from chemner.training.drawing.generator import read_smiles
    from chemner.training.image2smiles.generate import generate as write

    click.echo(write(read_smiles(molecules), output, count, seed=seed, jobs=jobs or core_count()))
