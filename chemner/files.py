"""Reading a user's input, and replacing a file safely."""

import codecs
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from chemner.errors import InputError

MAX_FILE_BYTES = 1 << 30
MAX_CHARACTERS = 30_000_000

_SUFFIXES = {
    "pdf": (".pdf",),
    "docx": (".docx",),
    "image": (
        ".png",
        ".jpg",
        ".jpeg",
        ".tif",
        ".tiff",
        ".gif",
        ".bmp",
        ".webp",
        ".jp2",
        ".pbm",
        ".pgm",
        ".ppm",
    ),
    "markup": (".xml", ".nxml", ".html", ".htm", ".xhtml"),
    "text": (".txt", ".md", ".tex"),
}
SUFFIXES = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_SIGNATURES = {
    "pdf": re.compile(rb"(?s).{0,1024}?%PDF-\d\.\d\s"),
    "docx": re.compile(rb"PK\x03\x04"),
    "image": re.compile(
        rb"(?s)\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|BM....\0\0\0\0|RIFF....WEBP"
        rb"|\0\0\0\x0cjP|P[1-6]\s+(?:#.*?\n)?\d+ \d+\s"
    ),
}
_MARKUP = re.compile(
    r"(?i)\s*<(?:\?xml|!doctype|!--|html|head|body|article|us-patent|pmc-articleset)"
)

Source = str | os.PathLike[str] | bytes | BinaryIO


def source_name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return str(os.fspath(source))
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else f"<{type(source).__name__}>"


def read_bytes(source: Source) -> bytes:
    name = source_name(source)
    too_large = InputError(name, f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    with reading(name):
        if isinstance(source, str | os.PathLike):
            if os.path.getsize(source) > MAX_FILE_BYTES:
                raise too_large
            with open(source, "rb") as file:
                # A device or a pipe has no size, and may have no end.
                content = file.read() if os.path.isfile(source) else file.read(MAX_FILE_BYTES + 1)
        else:
            content = source.read(MAX_FILE_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(content, bytes):
        raise InputError(name, "expected a path, bytes or a file opened in binary mode")
    if len(content) > MAX_FILE_BYTES:
        raise too_large
    if not content:
        raise InputError(name, "the file is empty")
    return content


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn what goes wrong in reading and decoding into an `InputError`."""
    try:
        yield
    except UnicodeDecodeError as error:
        around = error.object[max(0, error.start - 12) : error.end + 12]
        cause = (
            f"not {error.encoding.upper()} text near {around.decode('ascii', 'replace')!r}; "
            "if it is in Windows-1252 or another encoding, save it as UTF-8"
        )
        raise InputError(name, cause) from error
    except (OSError, ValueError) as error:
        raise InputError(name, str(getattr(error, "strerror", None) or error).lower()) from error


def encoding_of(head: bytes) -> str:
    """UTF-8, or UTF-16 with its byte-order mark. Other encodings could only be guessed."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def decode(content: bytes, name: str) -> str:
    with reading(name):
        return refuse_binary(content.decode(encoding_of(content)), name)


def refuse_long(length: int, name: str) -> None:
    if length > MAX_CHARACTERS:
        raise InputError(name, f"more text than the limit of {MAX_CHARACTERS:,} characters")


def refuse_binary(text: str, name: str) -> str:
    if "\0" in text:
        raise InputError(name, "binary data, or UTF-16 without a byte-order mark")
    return text


def read_text(source: Source) -> str:
    return decode(read_bytes(source), source_name(source))


def sniff(content: bytes, name: str) -> str:
    """Tell pdf, docx, image, markup and text apart, by the content first."""
    for kind, signature in _SIGNATURES.items():
        if signature.match(content):
            return kind
    suffix = Path(name).suffix.lower()
    claimed = SUFFIXES.get(suffix)
    if claimed in _SIGNATURES:
        raise InputError(name, f"named {suffix}, but damaged or of another kind")
    if content.startswith((b"{\\rtf", b"%!PS", b"\xd0\xcf\x11\xe0")):
        raise InputError(name, "RTF, PostScript or an old Office file; save it as PDF or DOCX")
    # Whatever the encoding, the first tag is ASCII.
    head = content[:400].replace(b"\0", b"").decode("ascii", "ignore")
    return "markup" if claimed == "markup" or (claimed is None and _MARKUP.match(head)) else "text"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write, which takes the place of `path` only once it is whole."""
    path = Path(os.path.realpath(path))
    partial = path.with_name(f".{path.name[:40]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
