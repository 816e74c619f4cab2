"""Choosing the reader by a file's content."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from chemner.documents.figures import FigureStore, image_pages
from chemner.documents.parts import Part, Passage
from chemner.errors import InputError
from chemner.files import Source, decode, read_bytes, sniff, source_name


def read_document(source: Source, pages: Collection[int] | None = None) -> Iterator[Part]:
    name, content = source_name(source), read_bytes(source)
    kind = sniff(content, name)
    if pages is not None and kind not in ("pdf", "image"):
        raise InputError(name, "has no pages to choose from")
    if kind == "pdf":
        from chemner.documents.pdf import read_pdf

        return read_pdf(content, name, pages)
    if kind == "image":
        return image_pages(content, name, pages)
    if kind == "docx":
        from chemner.documents.docx import read_docx

        return read_docx(content, name)
    if kind == "markup":
        from chemner.documents.markup import read_markup

        folder = Path(source).parent if isinstance(source, str | os.PathLike) else None
        return read_markup(content, name, FigureStore(folder))
    return iter([Passage(decode(content, name))])
