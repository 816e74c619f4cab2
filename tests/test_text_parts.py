import random

import numpy as np
import pytest

from chemner.text.abbreviations import definitions
from chemner.text.decoding import Candidate, candidates, choose
from chemner.text.labels import TAGS
from chemner.text.normalise import normalise
from chemner.text.windows import windows
from chemner.text.words import split_tokens


def spans(tokens, tags):
    probabilities = np.eye(len(TAGS), dtype=np.float32)[[TAGS.index(tag) for tag in tags]]
    return [span[:2] for span in choose(list(candidates(tokens, probabilities)), threshold=0.5)]


def test_tokens_keep_their_spaces_and_split_formulae():
    assert split_tokens("TiO2 in HCl") == ["Ti", "O", "2", " in", " HCl"]


def test_normalised_offsets_lead_back():
    text = "a  Yb$_2$O₃ sulﬁde"
    plain = normalise(text)
    assert plain.text == "a Yb2O3 sulfide"
    assert text[slice(*plain.original_span(2, 7))] == "Yb$_2$O₃"
    assert text[slice(*plain.original_span(8, 15))] == "sulﬁde"


def test_only_well_formed_tags_make_spans():
    assert spans(list("abcdefg"), "BIEOSBO") == [(0, 3), (4, 5)]


def test_a_span_with_an_open_bracket_is_refused():
    assert spans(["a", "(", "b", ")"], "BIEO") == []
    assert spans(["a", "(", "b", ")"], "BIIE") == [(0, 4)]


def test_the_likelier_of_overlapping_spans_wins():
    found = choose(
        [Candidate(0, 3, 0.6), Candidate(2, 4, 0.9), Candidate(0, 1, 0.55)], threshold=0.5
    )
    assert [span[:2] for span in found] == [(0, 1), (2, 4)]


def test_windows_keep_every_token_once():
    rng = random.Random(0)
    for _ in range(300):
        length, size = rng.randint(1, 300), 4 * rng.randint(1, 20)
        seen = [(range(length)[w.seen], w.kept) for w in windows(length, size, size // 4)]
        assert [token for tokens, kept in seen for token in tokens[kept]] == list(range(length))
        assert max(len(tokens) for tokens, _ in seen) <= size


@pytest.mark.parametrize(
    ("text", "long_form"),
    [
        ("It binds the growth factor receptor (GFR) well", "growth factor receptor"),
        ("in tetrahydrofuran (THF, 5 mL)", "tetrahydrofuran"),
        ("in water (5 mL)", None),
        ("as before (see above)", None),
    ],
)
def test_definitions(text, long_form):
    found = [text[d.long_start : d.long_end] for d in definitions(text) if d.is_spelled]
    assert found == ([long_form] if long_form else [])
