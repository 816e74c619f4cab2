"""The public way to find chemicals in text."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from chemner.errors import InputError
from chemner.files import refuse_long
from chemner.model_folder import ModelFolder, ModelName, loaded_once
from chemner.results import Mention
from chemner.runtime import OnError, core_count, map_lazily, positive
from chemner.text.abbreviations import definitions
from chemner.text.consistency import long_forms
from chemner.text.decoding import choose
from chemner.text.finders import load_finder
from chemner.text.labels import KINDS
from chemner.text.normalise import display_name, normalise
from chemner.text.terms import Terms
from chemner.text.words import Tokens


class Tagger:
    """Finds chemical names. One object may serve several threads."""

    def __init__(
        self,
        model: ModelName = "fast",
        *,
        threads: int | None = None,
        device: str = "cpu",
        batch_size: int = 16,
        always: Iterable[str] = (),
        never: Iterable[str] = (),
    ) -> None:
        """`always` and `never` are the user's own terms, which overrule the model."""
        self._threads = positive("threads", core_count() if threads is None else threads)
        self._batch_size = positive("batch_size", batch_size)
        self._terms = Terms(always, never)
        folder = ModelFolder.from_name(model, task="text")
        with folder.trusting_record():
            self._find = load_finder(folder, device)
            calibration = folder.record.get("calibration", {"from": [0, 1], "to": [0, 1]})
            pairs = zip(calibration["from"], calibration["to"], strict=True)
            self._scores, self._confidences = np.array([list(map(float, p)) for p in pairs]).T

    def tag(self, text: str, *, resolve: bool = False) -> list[Mention]:
        if not isinstance(text, str):
            raise InputError(f"<{type(text).__name__}>", "expected a string")
        refuse_long(len(text), "<str>")
        plain = normalise(text)
        tokens = Tokens(plain.text)
        if not tokens.tokens:
            return []
        defined = list(definitions(plain.text))
        spans, threshold, kinds = self._find(tokens, defined)
        spans = choose(self._terms.overrule(tokens, spans), threshold=threshold)
        if not spans:
            return []
        confidences = np.interp(
            [span.probability for span in spans], self._scores, self._confidences
        )
        best_kinds = [_kind(kinds[s.first : s.stop], is_term=s.probability > 1) for s in spans]
        meanings = long_forms(tokens, spans, defined)
        mentions = []
        for span, kind, confidence in zip(spans, best_kinds, confidences.tolist(), strict=True):
            start, end = plain.original_span(*tokens.offsets(span.first, span.stop))
            meaning = meanings.get(tokens.spelling(span.first, span.stop))
            mentions.append(
                Mention(
                    text=text[start:end],
                    start=start,
                    end=end,
                    name=display_name(text[start:end]),
                    kind=kind,
                    confidence=1.0 if span.probability > 1 else round(confidence, 4),
                    long_form=meaning and display_name(text[slice(*plain.original_span(*meaning))]),
                )
            )
        if resolve:
            from chemner.text.resolution import resolve_mentions

            return resolve_mentions(mentions)
        return mentions

    def tag_many(
        self, texts: Iterable[str], *, resolve: bool = False, on_error: OnError = "raise"
    ) -> Iterator[list[Mention] | InputError]:
        return map_lazily(
            partial(self.tag, resolve=resolve),
            texts,
            threads=self._threads,
            batch_size=self._batch_size,
            on_error=on_error,
        )


def _kind(scores: NDArray[np.float32], *, is_term: bool) -> str:
    """A user's term names one substance, whatever the model makes of a word that it passes over."""
    choices = KINDS.index("family") if is_term else len(KINDS)
    return KINDS[int(scores.sum(0)[:choices].argmax())]


shared_tagger = loaded_once(Tagger)


def tag(text: str, *, model: ModelName = "fast", resolve: bool = False) -> list[Mention]:
    """Find the chemicals in a text, in reading order. `resolve` also gives their structures."""
    return shared_tagger(model).tag(text, resolve=resolve)


def tag_many(
    texts: Iterable[str],
    *,
    model: ModelName = "fast",
    resolve: bool = False,
    on_error: OnError = "raise",
) -> Iterator[list[Mention] | InputError]:
    """Lazily tag each text, in order, on every core."""
    return shared_tagger(model).tag_many(texts, resolve=resolve, on_error=on_error)
