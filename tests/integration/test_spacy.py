import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

import chemner

TEXTS = [
    "We dried ethyl acetate over MgSO4 in Paris.",
    "",
    "Nothing here.",
    "We took aspirin and water.",
]


def entities(doc):
    return [(ent.text, ent.label_) for ent in doc.ents]


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Paris"}])
    pipeline.add_pipe("chemner", config={"always": ["water"], "resolve": True})
    return pipeline


def test_chemicals_join_the_other_entities(nlp):
    doc = nlp(TEXTS[0])
    assert entities(doc) == [("ethyl acetate", "CHEMICAL"), ("MgSO4", "CHEMICAL"), ("Paris", "GPE")]
    assert doc._.chemicals == chemner.tag(TEXTS[0], resolve=True)
    assert (doc.ents[0]._.chemical.smiles, doc.ents[2]._.chemical) == ("CCOC(C)=O", None)


def test_a_mention_inside_a_token_keeps_its_own_offsets(nlp):
    doc = nlp("The Ca2+/calmodulin complex formed.")
    assert [mention.text for mention in doc._.chemicals] == ["Ca2+"]
    assert doc.ents[0].text.startswith("Ca2+")


@pytest.mark.parametrize("processes", [1, 2])
def test_pipe_gives_what_single_calls_give(nlp, processes):
    piped = [(entities(doc), doc._.chemicals) for doc in nlp.pipe(TEXTS * 20, n_process=processes)]
    assert piped == [(entities(doc), doc._.chemicals) for doc in map(nlp, TEXTS * 20)]


def test_pipelines_and_documents_serialise(nlp, tmp_path):
    assert entities(pickle.loads(pickle.dumps(nlp))(TEXTS[3])) == entities(nlp(TEXTS[3]))
    stored = DocBin(docs=[nlp(TEXTS[0])], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    assert doc._.chemicals == nlp(TEXTS[0])._.chemicals
    nlp.to_disk(tmp_path)
    program = (
        f"import spacy; print([e.text for e in spacy.load({str(tmp_path)!r})({TEXTS[3]!r}).ents])"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True)
        == "['aspirin', 'water']\n"
    )
