"""Reading the data folder's lists, which are kept compressed."""

import lzma
from pathlib import Path

from chemner.errors import InputError
from chemner.files import read_bytes


def read_unpacked(path: Path) -> bytes:
    content = read_bytes(path)
    try:
        return lzma.decompress(content) if path.suffix.lower() == ".xz" else content
    except lzma.LZMAError as error:
        raise InputError(str(path), str(error)) from error
