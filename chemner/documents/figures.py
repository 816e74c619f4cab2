"""Image files as documents, and the figures that other documents point to."""

import base64
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from chemner.documents.parts import MAX_PAGES, Figure, Note, Part
from chemner.errors import InputError
from chemner.files import read_bytes
from chemner.image.loading import count_pages, decoding, load_ink, open_image, to_ink, upright

_LIKELY_SUFFIXES = ("", ".png", ".tif", ".tiff", ".jpg", ".jpeg", ".gif", ".TIF")
_NAMED_IN_A_NOTE = 5


def chosen_pages(count: int, pages: Collection[int] | None, name: str) -> list[int]:
    numbers = range(1, count + 1) if pages is None else pages
    if len(numbers) > MAX_PAGES:
        raise InputError(
            name, f"more than the limit of {MAX_PAGES} pages; choose some with `pages`"
        )
    for number in numbers:
        if not 1 <= number <= count:
            raise InputError(name, f"has pages 1 to {count}, and no page {number}")
    return sorted(set(numbers))


def image_pages(content: bytes, name: str, pages: Collection[int] | None) -> Iterator[Part]:
    image = open_image(content, name)
    with decoding(name):
        count = count_pages(image, max(pages or [0]) + MAX_PAGES + 1)
    for number in chosen_pages(count, pages, name):
        try:
            with decoding(name):
                image.seek(number - 1)
                ink = to_ink(upright(image, name))
        except InputError as error:
            if count == 1:
                raise
            yield Note(f"page {number} could not be read: {error.cause}")
        else:
            yield Figure(ink, Path(name).name, number, is_scan=True)


class FigureStore:
    """Loads figures that are embedded or lie in the document's folder, and counts the others."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder.resolve() if folder else None
        self._seen: set[str | bytes] = set()
        self._unread: dict[str, list[str]] = {}

    def by_reference(self, reference: str, name: str | None) -> Iterator[Figure]:
        if not reference or reference in self._seen:
            return
        self._seen.add(reference)
        name = name or ("embedded image" if reference.startswith("data:") else reference)
        try:
            content = self._fetch(reference)
        except (InputError, OSError, ValueError):
            content = None
        if content is None:
            self._unread.setdefault("not found beside the file", []).append(name)
        else:
            yield from self.by_content(content, name)

    def by_content(self, content: bytes, name: str) -> Iterator[Figure]:
        try:
            yield Figure(load_ink(content), name)
        except InputError:
            self._unread.setdefault("damaged, or in a format such as EMF or SVG", []).append(name)

    def notes(self) -> Iterator[Note]:
        for reason, names in self._unread.items():
            listed = ", ".join(names[:_NAMED_IN_A_NOTE]) + ", …" * (len(names) > _NAMED_IN_A_NOTE)
            yield Note(f"figures not read ({len(names)}), {reason}: {listed}")

    def _fetch(self, reference: str) -> bytes | None:
        if reference.startswith("data:"):
            return base64.b64decode(reference.partition(";base64,")[2])
        if self._folder is None:
            return None
        path = unquote(urlsplit(reference).path)
        for stem in (path, path.rpartition("/")[2]):
            for suffix in _LIKELY_SUFFIXES:
                file = (self._folder / (stem + suffix)).resolve()
                # A document may not reach outside its own folder.
                if file.is_relative_to(self._folder) and file.is_file():
                    return read_bytes(file)
        return None
