"""Annotated documents as token sequences with a target for each token."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from chemner.text.labels import BEGIN, END, INSIDE, KINDS, OUTSIDE, SINGLE, TAGS
from chemner.text.normalise import normalise
from chemner.text.words import split_tokens, token_ends
from chemner.training.corpora import read_corpus
from chemner.training.formats import Annotated, read_files
from chemner.training.text.augment import Swapper, homograph_sentence, phrase_alone, swap_materials
from chemner.training.text.materials import Lexicon, reconcile, restore_matscholar
from chemner.training.text.unlabelled import more_matscholar

NO_KIND = -100
_MORE = "matscholar_model_labelled"
Item = TypeVar("Item")


@dataclass(frozen=True)
class Example:
    tokens: list[str]
    tags: NDArray[np.float32]
    """[tokens, tags]: probabilities, or all zero where nothing is known."""
    kinds: NDArray[np.int64]

    @classmethod
    def from_annotated(cls, document: Annotated) -> "Example":
        plain = normalise(document.text)
        tokens = split_tokens(plain.text)
        ends = token_ends(tokens)
        if plain.text != document.text:
            ends = np.array([plain.original_span(end - 1, end)[1] for end in ends.tolist()])
        tags = np.full(len(tokens), OUTSIDE)
        kinds = np.full(len(tokens), NO_KIND)

        def covering(start: int, end: int) -> slice:
            return slice(int(ends.searchsorted(start, "right")), int(ends.searchsorted(end)) + 1)

        for start, end, _ in document.unsure:
            tags[covering(start, end)] = len(TAGS)
        for start, end, kind in document.spans:
            covered = tags[covering(start, end)]
            if end > start and len(covered):
                covered[:] = INSIDE
                covered[[0, -1]] = (BEGIN, END) if len(covered) > 1 else SINGLE
                kinds[covering(start, end)] = KINDS.index(kind) if kind else NO_KIND
        return cls(tokens, np.eye(len(TAGS) + 1, len(TAGS), dtype=np.float32)[tags], kinds)

    def passages(self, longest: int, rng: random.Random, *, usual: int = 70) -> Iterator["Example"]:
        """Cut at random sentence ends, and always at the first one after `usual` tokens."""
        tokens = self.tokens
        start = 0
        for end in range(1, len(tokens) + 1):
            is_last = end == len(tokens)
            is_sentence_end = not is_last and tokens[end - 1] == "." and tokens[end][1:2].isupper()
            is_cut = (
                is_sentence_end and tokens[end][0] == " " and rng.random() < (end - start) / usual
            )
            if is_last or is_cut or end - start >= longest:
                passage = [tokens[start].lstrip() or " ", *tokens[start + 1 : end]]
                yield Example(passage, self.tags[start:end], self.kinds[start:end])
                start = end


class Mixture:
    """The training splits, mixed and augmented anew for each epoch."""

    def __init__(self, data: Path, settings: dict[str, Any]) -> None:
        self._settings = settings
        names = {name.removesuffix("_restored") for name in settings["corpora"]} - {_MORE}
        self._corpora = {name: read_corpus(data, name, "train") for name in names | {"chemdner"}}
        self._own = read_files(settings.get("train", ()), settings.get("labels"))
        self.lexicon = Lexicon(self._corpora["chemdner"])
        self._swapper = Swapper(self._corpora["chemdner"])
        if _MORE in settings["corpora"]:
            self._corpora[_MORE] = more_matscholar(data, settings[_MORE], self.lexicon)
        self._materials = [
            sentence.text[start:end]
            for sentence in self._corpora.get("matscholar", ())
            for start, end, _ in sentence.spans
        ]
        for name in names & {"mulms", "mspt"}:
            self._corpora[name] = [
                reconcile(document, self.lexicon, marks_only_materials=False)
                for document in self._corpora[name]
            ]

    def passages(self, rng: random.Random) -> list[Example]:
        """One epoch."""
        documents = self._own * self._settings.get("train_repeats", 3)
        for name, repeats in self._settings["corpora"].items():
            corpus = self._corpora[name.removesuffix("_restored")]
            whole, part = divmod(round(repeats * len(corpus)), len(corpus))
            for document in corpus * whole + rng.sample(corpus, part):
                if name == "matscholar_restored":
                    restored = restore_matscholar(document, rng)
                    document = reconcile(restored, self.lexicon, marks_only_materials=True)
                elif name == "matscholar":
                    share = self._settings.get("materials_swap_share", 0)
                    document = swap_materials(document, self._materials, share, rng)
                documents.append(self._swapper.swap(document, self._settings["swap_share"], rng))
        for _ in range(self._settings["names_alone"]):
            documents.append(self._swapper.name_alone(rng))
            documents.append(phrase_alone(rng.choice(self._corpora["chemdner"]), rng))
        for _ in range(self._settings.get("homographs", 0)):
            documents.append(homograph_sentence(rng))
        longest = self._settings["longest_passage"]
        examples = map(Example.from_annotated, documents)
        return [passage for example in examples for passage in example.passages(longest, rng)]


def group_by_length(
    sized: list[tuple[int, Item]], size: int, rng: random.Random
) -> list[list[Item]]:
    """Batches in random order, each of nearly one length, so that there is next to no padding."""
    groups: list[list[Item]] = []
    for length, passage in sorted(sized, key=lambda pair: (pair[0], rng.random())):
        if not groups or (len(groups[-1]) + 1) * (length + 2) > size:
            groups.append([])
        groups[-1].append(passage)
    rng.shuffle(groups)
    return groups
