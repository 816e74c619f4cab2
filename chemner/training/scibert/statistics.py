"""The NER paper's two studies of its data."""

import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, get_args

from chemner.text.sentences import split_sentences, split_words
from chemner.training.corpora import Split, read_corpus
from chemner.training.formats import Annotated, read_chemdner

Splitter = Callable[[str], Iterable[tuple[int, int]]]


def compare_tokenizers(data: Path) -> Iterator[dict[str, Any]]:
    """On CHEMDNER's training set. ChemDataExtractor's row needs that package."""
    documents = read_chemdner(data / "text" / "chemdner", "training")
    yield {"tokenizer": "SciBERT"} | tokenizer_faults(
        documents, lambda text: [word[1:] for word in split_words(text)]
    )
    if find_spec("chemdataextractor"):
        yield {"tokenizer": "ChemDataExtractor"} | tokenizer_faults(documents, _chem_splitter())
    else:
        yield {"tokenizer": "ChemDataExtractor", "problem": "not installed"}


def _chem_splitter() -> Splitter:
    """The packages around the tokenizer download models as they start, so they are not run."""
    for name in ("chemdataextractor", "chemdataextractor.nlp"):
        if name not in sys.modules and (spec := find_spec(name)):
            sys.modules[name] = module_from_spec(spec)
    from chemdataextractor.nlp.tokenize import ChemWordTokenizer

    split: Splitter = ChemWordTokenizer().span_tokenize
    return split


def tokenizer_faults(documents: Iterable[Annotated], split: Splitter) -> dict[str, int]:
    """A partial entity starts or ends inside a token."""
    partial = longest = 0
    for document in documents:
        inner: set[int] = set()
        for sentence in split_sentences(document.text):
            shift = sentence[0].start
            tokens = list(split(document.text[shift : sentence[-1].end]))
            inner.update(shift + at for start, end in tokens for at in range(start + 1, end))
            longest = max(longest, len(tokens))
        partial += sum(start in inner or end in inner for start, end, _ in document.spans)
    return {"partial_entities": partial, "longest_sequence": longest}


def shared_entities(data: Path) -> dict[str, int]:
    """Distinct entities of each whole corpus, in lower case and without spaces."""
    names = {
        corpus: {
            "".join(document.text[start:end].lower().split())
            for split in get_args(Split)
            for document in read_corpus(data, corpus, split)
            for start, end, _ in document.spans
        }
        for corpus in ("chemdner", "matscholar")
    }
    shared = names["chemdner"] & names["matscholar"]
    return {corpus: len(found) for corpus, found in names.items()} | {"shared": len(shared)}
