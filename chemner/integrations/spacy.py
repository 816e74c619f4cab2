"""The spaCy component `chemner`. spaCy finds it through an entry point."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from chemner.errors import InputError
from chemner.output.jsonl import mention_from_dict
from chemner.results import Mention
from chemner.text.tagger import Tagger

_DEFAULTS = {"model": "fast", "resolve": False, "label": "CHEMICAL", "always": [], "never": []}
_KEY = "chemner"


@Language.factory("chemner", default_config=_DEFAULTS, assigns=["doc.ents", "doc.spans"])  # type: ignore[untyped-decorator]
def make_component(
    nlp: Language,
    name: str,
    model: str,
    resolve: bool,
    label: str,
    always: list[str],
    never: list[str],
) -> "ChemnerComponent":
    return ChemnerComponent(model, resolve=resolve, label=label, always=always, never=never)


class ChemnerComponent:
    """It holds no state but its settings, which spaCy saves in the pipeline's config."""

    def __init__(
        self, model: str, *, resolve: bool, label: str, always: list[str], never: list[str]
    ) -> None:
        self._settings = model, resolve, label, always, never
        self._tagger = Tagger(model, always=always, never=never)
        self._resolve = resolve
        self._label = label

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self._tagger.tag(doc.text, resolve=self._resolve))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        ahead, behind = tee(docs)
        results = self._tagger.tag_many((doc.text for doc in ahead), resolve=self._resolve)
        for mentions, doc in zip(results, behind, strict=True):
            assert not isinstance(mentions, InputError)
            yield self._annotate(doc, mentions)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._settings

    def __setstate__(self, settings: tuple[Any, ...]) -> None:
        model, resolve, label, always, never = settings
        ChemnerComponent.__init__(
            self, model, resolve=resolve, label=label, always=always, never=never
        )

    def _annotate(self, doc: Doc, mentions: list[Mention]) -> Doc:
        # Plain values, so that a DocBin can store them.
        doc.user_data[_KEY] = [mention.to_dict() for mention in mentions]
        # A mention may end inside one of spaCy's tokens, as in "Fe-doped".
        found = (
            doc.char_span(m.start, m.end, self._label, m.inchikey or "", alignment_mode="expand")
            for m in mentions
        )
        doc.spans[_KEY] = spans = [span for span in found if span is not None]
        ours = filter_spans(spans)
        taken = {index for span in ours for index in range(span.start, span.end)}
        others = [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
        doc.set_ents([*others, *ours], default="outside" if doc.ents else "unmodified")
        return doc


def _mentions(doc: Doc) -> list[Mention]:
    return [mention_from_dict(record) for record in doc.user_data.get(_KEY, ())]


def _mention(span: Span) -> Mention | None:
    records = span.doc.user_data.get(_KEY, ())
    first = bisect_left(records, span.start_char, key=lambda record: record["start"])
    is_inside = first < len(records) and records[first]["end"] <= span.end_char
    return mention_from_dict(records[first]) if is_inside else None


Doc.set_extension("chemicals", getter=_mentions, force=True)
Span.set_extension("chemical", getter=_mention, force=True)
