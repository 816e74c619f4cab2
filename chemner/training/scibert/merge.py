"""The paper's combined corpus, as sentences of tagged words."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from chemner.files import replacing
from chemner.text.normalise import normalise
from chemner.text.sentences import BIO, split_sentences, split_words
from chemner.training.corpora import read_corpus
from chemner.training.formats import Annotated

_SHUFFLE_SEED = 0


class Tagged(NamedTuple):
    words: tuple[str, ...]
    tags: tuple[int, ...]


def tagged_sentences(documents: Iterable[Annotated]) -> Iterator[Tagged]:
    """A mention that ends inside a word takes all of it. No sentence ends inside a mention."""
    for document in documents:
        plain = normalise(document.text)
        words = split_words(plain.text)
        places = [plain.original_span(word.start, word.end) for word in words]
        starts, ends = [start for start, _ in places], [end for _, end in places]
        tags: dict[int, int] = {}
        # Of two mentions that overlap, the first or the longer is kept.
        for start, end, _ in sorted(document.spans, key=lambda span: (span.start, -span.end)):
            covered = words[bisect_right(ends, start) : bisect_left(starts, end)]
            if covered and end > start and covered[0].start not in tags:
                tags |= {word.start: BIO.index("I") for word in covered}
                tags[covered[0].start] = BIO.index("B")
        inside = {start for start, tag in tags.items() if BIO[tag] == "I"}
        for sentence in split_sentences(plain.text, unbroken=inside):
            yield Tagged(
                tuple(word.text for word in sentence),
                tuple(tags.get(word.start, BIO.index("O")) for word in sentence),
            )


def merge(data: Path) -> Iterator[tuple[Path, list[Tagged]]]:
    """Write each corpus alone and both together, in CoNLL's format."""
    for split in ("train", "dev"):
        parts = {
            name: list(tagged_sentences(read_corpus(data, name, split)))
            for name in ("chemdner", "matscholar")
        }
        parts["merged"] = parts["chemdner"] + parts["matscholar"]
        for name, sentences in parts.items():
            if split == "train":
                random.Random(_SHUFFLE_SEED).shuffle(sentences)
            path = data / "text" / "merged" / f"{name}.{split}.conll"
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as partial:
                partial.write_text("\n".join(map(_conll, sentences)), encoding="utf-8")
            yield path, sentences


def _conll(sentence: Tagged) -> str:
    names = ("O", "B-CHEM", "I-CHEM")
    return "".join(f"{word}\t{names[tag]}\n" for word, tag in zip(*sentence, strict=True))
