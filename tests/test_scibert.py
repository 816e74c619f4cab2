"""The parts of the NER paper."""

import itertools
import json
import random

import pytest
import torch
from making import ROOT, chemner_command

import chemner
from chemner.networks.crf import Crf
from chemner.networks.word_encoder import WordEncoder
from chemner.text.sentences import BIO, split_sentences
from chemner.text.windows import paper_windows
from chemner.training.formats import Annotated, Span
from chemner.training.run import read_config, train
from chemner.training.scibert.merge import tagged_sentences
from chemner.training.scibert.statistics import shared_entities, tokenizer_faults
from chemner.training.selection import merit

pytestmark = pytest.mark.usefixtures("training_environment")


def test_the_window_keeps_what_the_paper_keeps():
    kept = [list(range(19)[w.seen][w.kept]) for w in paper_windows(19, 8)]
    assert kept == [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9], [10, 11, 12, 13], [14, 15, 16, 17, 18]]


def encoder(data, window):
    settings = {"encoder": str(data / "encoder"), "revision": "main", "layers": [1]}
    return WordEncoder(settings | {"window": window}).eval()


def test_every_word_gets_one_vector_and_no_window_passes_the_encoders_limit(training_data):
    rng, lengths = random.Random(0), []
    for window in (4, 8, 36, 508):
        network = encoder(training_data, window)
        network.bert.register_forward_pre_hook(lambda _, given: lengths.append(given[0].shape[1]))
        sentences = [
            ["".join(rng.choices("abc", k=rng.choice([1, 2, 40]))) for _ in range(count)]
            for count in (1, 2, 7, 60)
        ]
        lengths.clear()
        assert [len(vectors) for vectors in network(sentences)] == list(map(len, sentences))
        assert max(lengths) == window + 2 <= network.bert.config.max_position_embeddings


def test_a_word_in_a_long_sentence_has_its_own_windows_vector(training_data):
    network, words = encoder(training_data, 8), list("abcdefghijklmnopqrs")
    whole, second = network([words, words[4:12]])
    assert torch.allclose(whole[6:10], second[2:6], atol=1e-5)


@pytest.mark.parametrize("window", [10, 512])
def test_a_window_must_be_divisible_by_four_and_fit(training_data, window):
    with pytest.raises(ValueError, match="divisible by 4 and of at most 510"):
        encoder(training_data, window)


def test_the_crf_sums_and_searches_over_valid_sequences_only():
    torch.manual_seed(0)
    crf, scores = Crf(BIO), 3 * torch.randn(8, 4, 3)
    torch.nn.init.normal_(crf.steps)
    mask = torch.arange(4) < torch.tensor([4, 4, 4, 3, 3, 2, 1, 1])[:, None]
    for row, own, best, chances in zip(
        scores, mask, crf.best(scores, mask), crf.chances(scores, mask), strict=True
    ):
        paths = list(itertools.product(range(3), repeat=int(own.sum())))
        padded = (torch.tensor([[*path, 0, 0, 0][:4]]) for path in paths)
        likely = torch.stack([(-crf.loss(row[None], tags, own[None])).exp() for tags in padded])
        is_valid = ["OI" not in "O" + "".join(BIO[tag] for tag in path) for path in paths]
        assert likely[is_valid].sum().item() == pytest.approx(1, abs=1e-4)
        assert list(paths[likely.argmax()]) == best
        begins = likely[[path[0] == 1 for path in paths]].sum()
        assert chances[0, 1].item() == pytest.approx(begins.item(), abs=1e-4)


def test_numbers_are_marked_with_their_offsets_intact():
    text = "We took 250 mg of H2O. It is 1,2-diol.\nE. coli"
    sentences = list(split_sentences(text))
    assert [" ".join(word.text for word in words) for words in sentences] == [
        "We took <nUm> mg of H2O .",
        "It is <nUm> , <nUm> - diol .",
        "E . coli",
    ]
    assert text[slice(*sentences[0][2][1:])] == "250"


def test_no_sentence_ends_inside_a_mention():
    document = Annotated("Take  St. John oil. Ser845 no", [Span(6, 18), Span(20, 23)])
    assert [sentence.tags for sentence in tagged_sentences([document])] == [
        (0, 1, 2, 2, 2, 0),
        (1, 0),
    ]


def test_merge_strips_other_labels_and_shuffles_the_same_way_each_time(training_data):
    path = training_data / "text/merged/merged.train.conll"
    before = path.read_text()
    assert chemner_command("data", "merge").returncode == 0
    assert path.read_text() == before
    assert "heated\tO\nO2Ti\tB-CHEM\nto\tO\n<nUm>\tO\n" in before
    sources = ["heated" in sentence for sentence in before.split("\n\n")]
    assert (len(sources), sum(sources)) == (54 + 12, 12) and sources != sorted(sources)


def test_the_papers_selection_needs_recall_above_85():
    precise = {"precision": 95, "recall": 85, "f1": 89.7}
    even = {"precision": 89, "recall": 92, "f1": 90.5}
    wanted = {"precision": 91, "recall": 86, "f1": 88.4}
    assert max([precise, even, wanted], key=merit("precision")) is wanted
    assert max([precise, even, wanted], key=merit("f1")) is even


def test_the_studies_of_the_data(training_data):
    document = Annotated("Ser845 is S-transferase. No", [Span(0, 3), Span(10, 11)])

    def at_spaces(text):
        return [(text.index(word), text.index(word) + len(word)) for word in text.split()]

    assert tokenizer_faults([document], at_spaces) == {"partial_entities": 2, "longest_sequence": 3}
    assert shared_entities(training_data) == {"chemdner": 3, "matscholar": 2, "shared": 1}


def test_the_default_encoder_is_scibert(monkeypatch):
    monkeypatch.delenv("CHEMNER_ENCODER")
    model = read_config(ROOT / "training_configs/scibert_char.jsonnet")["model"]
    assert (model["encoder"], model["layers"]) == ("allenai/scibert_scivocab_cased", [12])


@pytest.mark.parametrize("variant", ["finetune", "bilstm", "char"])
def test_each_variant_learns_and_tags(variant, tmp_path):
    overrides = {
        "data": {"features": str(tmp_path / "features"), "tokens_per_batch": 100},
        "trainer": {"epochs": 15, "learning_rate": 0.002, "bfloat16": False, "select": "precision"},
    }
    config = ROOT / f"training_configs/scibert_{variant}.jsonnet"
    train(config, tmp_path, overrides=json.dumps(overrides), threads=1)
    assert json.loads((tmp_path / "model.json").read_text())["scores"]["development"]["f1"] == 100
    text = "They  heated O2Ti to 1500 K.\r\n\r\nA study We gave toluene to rats."
    found = chemner.tag(text, model=tmp_path)
    assert [(text[m.start : m.end], m.confidence > 0.5) for m in found] == [
        ("O2Ti", True),
        ("toluene", True),
    ]


def test_a_users_own_corpus_trains_from_the_command_line(tmp_path):
    spans = [{"start": 8, "end": 12, "label": "Drug"}, {"start": 16, "end": 20, "label": "Animal"}]
    record = json.dumps({"text": "We gave urea to rats.", "spans": spans})
    (tmp_path / "own.jsonl").write_text(f"{record}\n" * 20)
    options = "--corpus", "own.jsonl", "--label", "Drug", "--overrides", "{trainer: {epochs: 30}}"
    config = ROOT / "training_configs/scibert_char.jsonnet"
    assert chemner_command("train", config, *options, cwd=tmp_path).returncode == 0
    found = chemner.tag("We gave urea to rats.", model=tmp_path / "runs/scibert_char")
    assert [mention.text for mention in found] == ["urea"]


def test_a_missing_encoder_says_what_to_do(tmp_path):
    with pytest.raises(chemner.ModelError, match="hf download"):
        encoder(tmp_path, 8)
