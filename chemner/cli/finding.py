"""The commands that find chemicals: tag, recognize, extract and serve."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from chemner.cli import inputs
from chemner.errors import ChemnerError, InputError, needing_extra
from chemner.files import SUFFIXES, source_name
from chemner.output.jsonl import Outcome
from chemner.output.writing import FORMATS, chunks, format_of, write
from chemner.results import Extraction, Table

Command = Callable[..., Any]


def complain(error: ChemnerError) -> None:
    click.echo(f"chemner: {' '.join(str(error).splitlines())}", err=True)


def _common_options(command: Command) -> Command:
    options = [
        click.argument("paths", nargs=-1, metavar="[FILE|FOLDER|-]..."),
        click.option("-o", "--output", type=Path, help=f"Write a file: .{', .'.join(FORMATS)}."),
        click.option(
            "--format",
            "shown_as",
            type=click.Choice(["table", *FORMATS[:-1]]),
            help="What to print.  [default: a table on a terminal, JSON Lines in a pipe]",
        ),
        click.option("-j", "--jobs", type=click.IntRange(1), help="Cores to use.  [default: all]"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _arguments(paths: tuple[str, ...], kinds: set[str], output: Path | None) -> list[str]:
    if not paths and sys.stdin.isatty():
        raise click.UsageError("name a file or a folder, or pipe one in")
    suffixes = [suffix for suffix, kind in SUFFIXES.items() if kind in kinds]
    return inputs.expand(paths or ["-"], suffixes, output)


class _NothingRead(Exception):
    """Every input failed."""


def _print(outcomes: Iterable[Outcome], table: Table, shown_as: str) -> None:
    if shown_as == "table":
        from chemner.cli.terminal import table_lines

        for line in table_lines(outcomes, table):
            click.echo(line)
    else:
        for chunk in chunks(outcomes, shown_as, table):
            sys.stdout.buffer.write(chunk.encode(errors="replace"))
            sys.stdout.buffer.flush()


def _deliver(
    outcomes: Iterable[Outcome], table: Table, output: Path | None, shown_as: str | None
) -> int:
    """Report each input that fails and go on. Give the exit status."""
    failures = 0

    def watched() -> Iterator[Outcome]:
        nonlocal failures
        held: list[InputError] | None = []
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                failures += 1
                complain(outcome)
                if held is not None:
                    held.append(outcome)
                    continue
            yield from (*(held or ()), outcome)
            held = None
        if held:
            raise _NothingRead

    shown_as = shown_as or ("table" if sys.stdout.isatty() else "jsonl")
    # With nothing to show, what an earlier run wrote is left as it is.
    with suppress(_NothingRead):
        if output:
            write(watched(), output, table=table)
        else:
            _print(watched(), table, shown_as)
    return min(failures, 1)


@click.command()
@_common_options
@click.option("-t", "--text", "texts", multiple=True, help="Tag this text instead of a file.")
@click.option("--lines", is_flag=True, help="Take each line as a text of its own.")
@click.option("--model", default="fast", help="fast, accurate, or a model folder.")
@click.option("--resolve", is_flag=True, help="Also turn names into structures.")
@click.option("--always", multiple=True, help="A term to tag wherever it stands.")
@click.option("--never", multiple=True, help="A term never to tag.")
def tag(
    paths: tuple[str, ...],
    output: Path | None,
    shown_as: str | None,
    jobs: int | None,
    texts: tuple[str, ...],
    lines: bool,
    model: str,
    resolve: bool,
    always: tuple[str, ...],
    never: tuple[str, ...],
) -> None:
    """Find the chemical names in plain text."""
    from chemner.runtime import core_count, map_lazily
    from chemner.text.tagger import Tagger

    files = _arguments(paths, {"text"}, output) if paths or not texts else []
    tagger = Tagger(model, always=always, never=never)
    resolve |= "sdf" in (shown_as, output and format_of(output))
    if resolve:
        from chemner.chemistry.names import missing_resolvers

        for advice in missing_resolvers():
            click.echo(f"chemner: warning: {advice}", err=True)

    def read() -> Iterator[tuple[str, str] | InputError]:
        yield from (("<text>", text) for text in texts)
        for path in files:
            try:
                yield from inputs.text_lines(path) if lines else [inputs.whole_text(path)]
            except InputError as error:
                yield error

    def run(item: tuple[str, str] | InputError) -> Outcome:
        if isinstance(item, InputError):
            return item
        name, text = item
        return Extraction(source=name, text=text, mentions=tuple(tagger.tag(text, resolve=resolve)))

    outcomes = map_lazily(
        run, read(), threads=jobs or core_count(), batch_size=16 if lines else 1, on_error="return"
    )
    sys.exit(_deliver(outcomes, "mentions", output, shown_as))


@click.command()
@_common_options
@click.option("--model", default="graph", help="graph, image2smiles, or a model folder.")
@click.option(
    "--all", "find_all", is_flag=True, help="Read every drawing in a figure or on a page."
)
def recognize(
    paths: tuple[str, ...],
    output: Path | None,
    shown_as: str | None,
    jobs: int | None,
    model: str,
    find_all: bool,
) -> None:
    """Read the structure drawing in each image."""
    from dataclasses import replace

    from chemner.image.geometry import snapshot
    from chemner.image.loading import load_ink
    from chemner.image.recognizer import Recognizer
    from chemner.runtime import core_count, map_lazily

    files = _arguments(paths, {"image"}, output)
    recognizer = Recognizer(model)
    is_report = "html" in (shown_as, output and format_of(output))

    def run(path: str) -> Outcome:
        ink = load_ink(source := inputs.opened(path))
        main = None if find_all else recognizer.recognize_ink(ink)
        found = [main] if main else recognizer.find_in_ink(ink) if find_all else []
        found = [replace(s, image=snapshot(ink, s.box)) if is_report else s for s in found]
        return Extraction(source=source_name(source), structures=tuple(found))

    outcomes = map_lazily(run, files, threads=jobs or core_count(), batch_size=1, on_error="return")
    sys.exit(_deliver(outcomes, "structures", output, shown_as))


@click.command()
@_common_options
@click.option("--text-model", default="fast", help="fast, accurate, or a model folder.")
@click.option("--image-model", default="graph", help="graph, image2smiles, or a model folder.")
@click.option("--pages", callback=inputs.parse_pages, help="Such as 1-3,7.")
@click.option(
    "--table",
    type=click.Choice(["compounds", "mentions", "structures"]),
    default="compounds",
    help="What to list.",
)
@click.option("--no-ocr", is_flag=True, help="Leave the text of scanned pages unread.")
@click.option(
    "--ray",
    "ray_address",
    is_flag=False,
    flag_value="local",
    metavar="[ADDRESS]",
    help="Run on Ray, here or at an address, and write Parquet into the folder that -o names.",
)
def extract(
    paths: tuple[str, ...],
    output: Path | None,
    shown_as: str | None,
    jobs: int | None,
    text_model: str,
    image_model: str,
    pages: list[int] | None,
    table: Table,
    no_ocr: bool,
    ray_address: str | None,
) -> None:
    """Find the compounds that documents name or draw.

    With several files and -o, a run that was stopped goes on where it was.
    """
    from chemner import corpus

    files = _arguments(paths, set(SUFFIXES.values()), output)
    job = corpus.Job(text_model, image_model, tuple(pages) if pages else None, not no_ocr)
    if ray_address:
        if output is None or "-" in files:
            raise click.UsageError("--ray needs files to read, and a folder to write after -o")
        with needing_extra("ray"):
            from chemner.integrations.ray import extract_to_parquet
        failures = extract_to_parquet(files, output, job, address=ray_address, workers=jobs)
        for failure in failures:
            complain(failure)
        sys.exit(1 if failures else 0)
    if output and (output.is_dir() or not output.suffix):
        output = output / "results.jsonl"
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ChemnerError(f"{output.parent}: cannot be made ({error.strerror})") from error
    if output:
        format_of(output)
    if len(files) == 1 or "-" in files:
        failed = _deliver((job.run(inputs.opened(path)) for path in files), table, output, shown_as)
    elif output:
        with corpus.resumable(files, job, output, workers=jobs) as outcomes:
            failed = _deliver(outcomes, table, output, shown_as)
    else:
        failed = _deliver(
            corpus.run_in_processes(files, job, workers=jobs), table, output, shown_as
        )
    sys.exit(failed)


@click.command()
@click.option("--host", default="127.0.0.1", help="The server has no login, so keep it private.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535))
@click.option("--max-upload", default=50, type=click.IntRange(1), help="In MiB.")
@click.option("--text-model", default="fast", help="fast, accurate, or a model folder.")
@click.option("--image-model", default="graph", help="graph, image2smiles, or a model folder.")
def serve(host: str, port: int, max_upload: int, text_model: str, image_model: str) -> None:
    """Serve the review page and the HTTP API."""
    with needing_extra("server"):
        import uvicorn

        from chemner.server.app import create_app

    app = create_app(text_model, image_model, host=host, max_upload=max_upload << 20)
    uvicorn.run(app, host=host, port=port, access_log=False)
