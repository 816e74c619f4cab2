"""From the command's arguments to sources."""

import io
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

import click

from chemner.errors import InputError
from chemner.files import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    Source,
    decode,
    encoding_of,
    read_bytes,
    reading,
    refuse_binary,
    refuse_long,
    sniff,
    source_name,
)


def expand(arguments: Iterable[str], suffixes: Collection[str], output: Path | None) -> list[str]:
    """Replace each folder by the files within it that have one of the suffixes."""
    paths: list[str] = []
    own = output.resolve() if output else None
    for argument in arguments:
        folder = Path(argument)
        if not os.path.isdir(argument):
            if argument != "-" and own and folder.resolve() == own:
                raise InputError(argument, "is also the output, which would overwrite it")
            paths.append(argument)
            continue
        found = [
            path
            for path in sorted(folder.rglob("*"))
            if path.suffix.lower() in suffixes
            and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
            and not path.is_dir()
            and not (own and path.name == own.name and path.resolve() == own)
        ]
        if not found:
            raise InputError(argument, f"a folder with no {', '.join(sorted(suffixes))} file")
        paths += map(str, found)
    return list(dict.fromkeys(paths))


def opened(path: str) -> Source:
    if path != "-":
        return path
    piped = io.BytesIO(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    piped.name = "<stdin>"
    return piped


def parse_pages(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    return None if text is None else list(_page_numbers(text))


def _page_numbers(text: str) -> Iterator[int]:
    for part in text.split(","):
        first, dash, last = (piece.strip() for piece in part.partition("-"))
        last = last if dash else first
        if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < 10**6):
            raise click.BadParameter(f"expected pages such as 1-3,7, got {text!r}")
        yield from range(int(first), int(last) + 1)


def whole_text(path: str) -> tuple[str, str]:
    source = opened(path)
    name = source_name(source)
    if isinstance(source, io.BytesIO) and not source.getbuffer():
        return name, ""
    content = read_bytes(source)
    _require_text(content, name)
    text = decode(content, name)
    refuse_long(len(text), name)
    return name, text


def text_lines(path: str) -> Iterator[tuple[str, str]]:
    """Read lazily, since a file of lines may be larger than memory."""
    name = "<stdin>" if path == "-" else path
    with (
        reading(name),
        open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file,
    ):
        head = file.peek(2048)
        if not head and path != "-":
            raise InputError(name, "the file is empty")
        _require_text(head, name)
        next_line = partial(io.TextIOWrapper(file, encoding_of(head)).readline, MAX_CHARACTERS + 1)
        for number, line in enumerate(iter(next_line, ""), start=1):
            refuse_long(len(line), f"{name}:{number}")
            yield f"{name}:{number}", refuse_binary(line.removesuffix("\n"), name)


def _require_text(head: bytes, name: str) -> None:
    if (kind := sniff(head, name)) not in ("text", "markup"):
        found = "an image" if kind == "image" else kind.upper()
        raise InputError(name, f"not plain text but {found}; use `chemner extract`")
