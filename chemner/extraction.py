"""Text and figures together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from chemner import boxes
from chemner.chemistry.names import missing_resolvers
from chemner.compounds import label_mentions, link_compounds
from chemner.documents import ocr
from chemner.documents.body import Body
from chemner.documents.furniture import without_references
from chemner.documents.parts import MAX_PAGES, Figure, Note, Part, Passage
from chemner.documents.reading import read_document
from chemner.errors import InputError
from chemner.files import Source, refuse_long, source_name
from chemner.image.geometry import snapshot
from chemner.image.recognizer import Recognizer, shared_recognizer
from chemner.model_folder import ModelName
from chemner.results import Extraction, Mention, Structure
from chemner.runtime import OnError, core_count, map_lazily, positive
from chemner.text.tagger import Tagger, shared_tagger

_LONGEST_ATOM_LABELS = 60


class Extractor:
    """Finds the chemicals in whole documents. One object may serve several threads."""

    def __init__(
        self,
        text_model: ModelName | Tagger = "fast",
        image_model: ModelName | Recognizer = "graph",
        *,
        threads: int | None = None,
        use_ocr: bool = True,
    ) -> None:
        """Pass a `Tagger` or a `Recognizer` to set its device or your own terms."""
        self._tagger = text_model if isinstance(text_model, Tagger) else shared_tagger(text_model)
        self._recognizer = (
            image_model if isinstance(image_model, Recognizer) else shared_recognizer(image_model)
        )
        self._threads = positive("threads", core_count() if threads is None else threads)
        self._use_ocr = use_ocr

    def extract(self, source: Source, *, pages: Iterable[int] | None = None) -> Extraction:
        return self.extract_parts(read_document(source, _listed(pages)), source_name(source))

    def extract_many(
        self,
        sources: Iterable[Source],
        *,
        pages: Iterable[int] | None = None,
        on_error: OnError = "raise",
    ) -> Iterator[Extraction | InputError]:
        extract = partial(self.extract, pages=_listed(pages))
        return map_lazily(extract, sources, threads=self._threads, batch_size=1, on_error=on_error)

    def extract_parts(self, parts: Iterable[Part], source: str) -> Extraction:
        gathered = _Gathered(self._recognizer, use_ocr=self._use_ocr and ocr.has_ocr())
        for part in parts:
            if isinstance(part, Passage):
                refuse_long(gathered.body.length + len(part.text), source)
            gathered.add(part)
        text, structures = gathered.body.text, gathered.structures
        named = self._tagger.tag(text, resolve=True)
        found = sorted(named + label_mentions(text, named, structures), key=lambda m: m.start)
        mentions = [gathered.located(mention) for mention in found]
        return Extraction(
            source=source,
            text=text,
            blocks=tuple(gathered.body.blocks),
            mentions=tuple(mentions),
            structures=tuple(structures),
            compounds=tuple(link_compounds(text, mentions, structures)),
            warnings=(*gathered.warnings(), *(missing_resolvers() if named else ())),
        )


def _listed(pages: Iterable[int] | None) -> list[int] | None:
    """One page past the limit is enough for a reader to refuse them."""
    return None if pages is None else list(islice(pages, MAX_PAGES + 1))


class _Gathered:
    """What is kept of a document's parts. Each picture is let go as soon as it is read."""

    def __init__(self, recognizer: Recognizer, *, use_ocr: bool) -> None:
        self.body = Body()
        self.structures: list[Structure] = []
        self._recognizer = recognizer
        self._use_ocr = use_ocr
        self._notes: list[str] = []
        self._scanned_pages: list[int] = []
        self._latest: list[Structure] = []

    def add(self, part: Part) -> None:
        if isinstance(part, Note):
            self._notes.append(part.text)
        elif isinstance(part, Figure):
            self._add_figure(part)
        elif not self._is_inside_drawing(part):
            self.body.add(part)

    def located(self, mention: Mention) -> Mention:
        page, places = self.body.locate(mention.start, mention.end)
        return replace(mention, page=page, boxes=places) if page else mention

    def warnings(self) -> Iterator[str]:
        yield from self._notes
        if self._scanned_pages:
            outcome = "it was read by OCR, which misreads some names"
            if not self._use_ocr:
                outcome = "it was not read, for want of OCR (the program `tesseract`)"
            yield f"no text layer on page {', '.join(map(str, self._scanned_pages))}: {outcome}"
        if count := sum(structure.is_markush for structure in self.structures):
            yield f"Markush structures ({count}) stay scaffolds: no table of R-groups was expanded"

    def _add_figure(self, figure: Figure) -> None:
        found = self._recognizer.find_in_ink(figure.ink)
        self._latest = [
            replace(
                s,
                box=boxes.rounded(boxes.moved(s.box, 0, 0, figure.unit)),
                page=figure.page,
                figure=figure.name,
                image=snapshot(figure.ink, s.box),
            )
            for s in found
        ]
        self.structures += self._latest
        rest = ocr.without_drawings(figure.ink, [s.box for s in found]) if figure.is_scan else None
        if rest is not None:
            self._scanned_pages.append(figure.page or 1)
            for part in without_references(ocr.read_scan(rest, figure)) if self._use_ocr else ():
                self.add(part)

    def _is_inside_drawing(self, passage: Passage) -> bool:
        """A vector drawing's atom labels are in the text layer too, and are not mentions."""
        if passage.boxes is None or len(passage.text) > _LONGEST_ATOM_LABELS:
            return False
        places = passage.boxes[~np.isnan(passage.boxes[:, 0])]
        centres = (places[:, :2] + places[:, 2:]) / 2
        is_inside = np.zeros(len(centres), bool)
        for structure in self._latest:
            if structure.page == passage.page:
                box = boxes.grown(structure.box, 4)
                is_inside |= ((centres > box[:2]) & (centres < box[2:])).all(1)
        return bool(is_inside.mean() > 0.6) and max(map(len, passage.text.split())) < 14


def extract(
    source: Source,
    *,
    text_model: ModelName = "fast",
    image_model: ModelName = "graph",
    pages: Iterable[int] | None = None,
) -> Extraction:
    """Find the chemicals that a document names or draws. `pages` count from 1."""
    return Extractor(text_model, image_model).extract(source, pages=pages)


def extract_many(
    sources: Iterable[Source],
    *,
    text_model: ModelName = "fast",
    image_model: ModelName = "graph",
    pages: Iterable[int] | None = None,
    on_error: OnError = "raise",
) -> Iterator[Extraction | InputError]:
    """Lazily extract from each document, in order."""
    return Extractor(text_model, image_model).extract_many(sources, pages=pages, on_error=on_error)
