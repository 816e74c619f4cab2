"""The real package, with small stand-ins for the models that it would download."""

import json
import os
import pickle
import string
from types import SimpleNamespace

import pytest
from making import chemner_command
from manual import examples


def parse_flatly(sentences):
    """Stands in for Stanza: every word hangs on the root."""
    words = [[SimpleNamespace(head=0, deprel="root") for _ in sentence] for sentence in sentences]
    return SimpleNamespace(sentences=[SimpleNamespace(words=own) for own in words])


@pytest.fixture(scope="module", autouse=True)
def offline_models(tmp_path_factory):
    import pycrfsuite
    import stanza
    from nltk.tokenize.punkt import PunktSentenceTokenizer

    folder = tmp_path_factory.mktemp("chemdataextractor")
    models = folder / "models"
    (models / "hf_bert_crf_tagger").mkdir(parents=True)
    symbols = string.ascii_letters + string.digits + string.punctuation + "°"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *symbols, *(f"##{s}" for s in symbols)]
    for name in ("scibert_uncased_vocab-1.0.txt", "hf_bert_crf_tagger/vocab.txt"):
        (models / name).write_text("\n".join(pieces), encoding="utf-8")
    (models / "hf_bert_crf_tagger/config.json").write_text('{"model_type": "bert"}')
    (models / "punkt_chem-1.0.pickle").write_bytes(pickle.dumps(PunktSentenceTokenizer()))
    (models / "clusters_chem1500-1.0.pickle").write_bytes(pickle.dumps({}))
    nouns_only = pycrfsuite.Trainer(verbose=False)
    nouns_only.append([["bias"]], ["NN"])
    nouns_only.train(str(models / "pos_crf_wsj_genia-1.0.pickle"))
    (folder / "config.yml").write_text(f"data_dir: {folder}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setitem(os.environ, "CHEMDATAEXTRACTOR_CONFIG", str(folder / "config.yml"))
        patch.setattr(stanza, "Pipeline", lambda *_, **__: parse_flatly)
        import chemdataextractor.data

        patch.setattr(chemdataextractor.data, "AUTO_DOWNLOAD", False)
        yield


def test_one_sentence_is_tagged():
    from chemdataextractor.doc import Sentence

    from chemner.integrations.chemdataextractor import ChemnerTagger

    sentence = Sentence("We dried ethyl acetate over MgSO4.", taggers=[ChemnerTagger()])
    assert [token.ner_tag for token in sentence.tokens] == [
        "O",
        "O",
        "B-CM",
        "I-CM",
        "O",
        "B-CM",
        "O",
    ]


def test_a_document_is_tagged_in_a_batch():
    from chemdataextractor.doc import Document, Paragraph

    from chemner.integrations.chemdataextractor import ChemnerTagger

    taggers = [*Paragraph.taggers, ChemnerTagger()]
    texts = ["Nothing here. We made 2-bromopyridine in toluene.", "Films of TiO2 were grown."]
    document = Document(*(Paragraph(text, taggers=taggers) for text in texts))
    assert {cem.text for cem in document.cems} == {"2-bromopyridine", "toluene", "TiO2"}


def test_its_parsers_work_on_our_mentions_as_the_docs_show():
    names = {}
    exec(examples("docs/chemdataextractor.md", "python"), names)
    (record,) = (r["MeltingPoint"] for r in names["records"] if "MeltingPoint" in r)
    assert record["value"] == [168.0] and record["compound"]["Compound"]["names"] == ["paracetamol"]


@pytest.mark.usefixtures("training_environment")
def test_its_tokenizer_is_compared_without_its_models(monkeypatch):
    monkeypatch.delenv("CHEMDATAEXTRACTOR_CONFIG")
    rows = list(map(json.loads, chemner_command("data", "stats").stdout.splitlines()))
    assert rows[1] == {
        "tokenizer": "ChemDataExtractor",
        "partial_entities": 0,
        "longest_sequence": 6,
    }
