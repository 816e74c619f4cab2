"""Each kind of text model, as a function from tokens to likely spans."""

from collections.abc import Callable
from functools import partial
from operator import index
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chemner.errors import needing_extra
from chemner.model_folder import ModelFolder
from chemner.text.abbreviations import Definition
from chemner.text.consistency import harmonise
from chemner.text.decoding import Candidate, candidates
from chemner.text.windows import Scores, score_in_windows
from chemner.text.word_lstm import WordLstmEngine
from chemner.text.words import Tokens

_THRESHOLD = 0.48


class Found(NamedTuple):
    spans: list[Candidate]
    threshold: float
    kinds: NDArray[np.float32]


Scorer = Callable[[list[str]], Scores]
Finder = Callable[[Tokens, list[Definition]], Found]


def load_finder(folder: ModelFolder, device: str) -> Finder:
    if folder.architecture == "scibert":
        return _paper_finder(folder, device)
    settings, score = folder.record["preprocessing"], _load_scorer(folder, device)
    threshold = float(settings.get("threshold", _THRESHOLD))
    if "partner" in settings:
        partner = _load_scorer(ModelFolder.from_name(settings["partner"], task="text"), "cpu")
        score = partial(_averaged, score, partner)

    def find(tokens: Tokens, defined: list[Definition]) -> Found:
        tags, kinds = score(tokens.tokens)
        spans = list(candidates(tokens.tokens, np.exp(tags, out=tags)))
        return Found(harmonise(tokens, spans, defined), threshold, kinds)

    return find


def _averaged(one: Scorer, other: Scorer, tokens: list[str]) -> Scores:
    """Networks of different kinds make different errors, so their geometric mean beats each."""
    tags, kinds = ((a + b) / 2 for a, b in zip(one(tokens), other(tokens), strict=True))
    return tags - np.log(np.exp(tags).sum(1, keepdims=True)), kinds


def _paper_finder(folder: ModelFolder, device: str) -> Finder:
    """The paper's spans stand as its CRF gives them. It has no kinds, so `fast` tells those."""
    with needing_extra("train"):
        from chemner.text.scibert import SciBertEngine
    engine = SciBertEngine(folder, device=device)
    score = _load_scorer(ModelFolder.from_name("fast", task="text"), "cpu")
    return lambda tokens, _: Found(list(engine.spans(tokens)), 0.0, score(tokens.tokens)[1])


def _load_scorer(folder: ModelFolder, device: str) -> Scorer:
    architecture, window = folder.architecture, folder.record["preprocessing"]
    size, margin = index(window["window"]), index(window["window_margin"])
    if not 0 <= 2 * margin < size:
        raise ValueError("the window is no longer than its margins")
    engine: Scorer
    if architecture == "word_lstm":
        engine = WordLstmEngine(folder, device=device)
    elif architecture == "adapted_encoder":
        with needing_extra("train"):
            from chemner.text.adapted_encoder import AdaptedEncoderEngine
        engine = AdaptedEncoderEngine(folder, device=device)
    else:
        raise folder.unknown()
    return partial(score_in_windows, score=engine, size=size, margin=margin)
