"""Score several text models on the test sets of CHEMDNER and Matscholar: the NER paper's Table 3.

Usage: python scripts/compare_taggers.py DATA MODEL...

The figures are those of `chemner evaluate`. Each text goes to all the models in turn, so that those
over one frozen encoder encode it only once.
"""

import sys
from pathlib import Path

from tqdm import tqdm

import chemner
from chemner.evaluation.spans import span_scores
from chemner.training.corpora import read_corpus


def main():
    data, *models = sys.argv[1:]
    for corpus in ("matscholar", "chemdner"):
        documents = read_corpus(Path(data), corpus, "test")
        found = {model: [] for model in models}
        for document in tqdm(documents, corpus, mininterval=2):
            for model in models:
                found[model].append(
                    [(m.start, m.end) for m in chemner.tag(document.text, model=model)]
                )
        gold = [[span[:2] for span in document.spans] for document in documents]
        for model in models:
            print(corpus, model, span_scores(found[model], gold), flush=True)


if __name__ == "__main__":
    main()
