"""The NER paper's two studies of its data."""

from collections.abc import Callable, Iterable, Iterator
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
    try:
        from chemdataextractor.nlp.tokenize import ChemWordTokenizer
    except ModuleNotFoundError:
        yield {"tokenizer": "ChemDataExtractor", "problem": "not installed"}
    else:
        split = ChemWordTokenizer().span_tokenize
        yield {"tokenizer": "ChemDataExtractor"} | tokenizer_faults(documents, split)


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
