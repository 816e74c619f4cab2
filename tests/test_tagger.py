import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

import chemner

SENTENCES = [
    "The residue was dissolved in ethyl acetate and dried over MgSO4.",
    "Patients received aspirin or ibuprofen daily.",
    "Thin films of TiO2 were grown on sapphire.",
    "Nothing happened.",
    "",
]


def names(text, **options):
    mentions = chemner.tag(text, **options)
    assert all(text[m.start : m.end] == m.text for m in mentions)
    return [mention.name for mention in mentions]


@pytest.mark.parametrize("text", ["", " ", "\n\n\t", "\u200b"])
def test_empty_text_has_no_mentions(text):
    assert chemner.tag(text) == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We took ibu\u200bprofen daily.", "ibuprofen"),
        ("We took ibu\u00adprofen daily.", "ibuprofen"),
        ("We took cafe\u0301 and then ibuprofen.", "ibuprofen"),
        ("We took ibuprofe\u0301n daily.", "ibuprofe\u0301n"),
        ("🙂 𝛼 We took ibuprofen daily.", "ibuprofen"),
        ("First line.\r\nWe took\r\nibuprofen daily.", "ibuprofen"),
        ("\ufeffIbuprofen was given.", "Ibuprofen"),
        ("A lone \ud800 and ibuprofen.", "ibuprofen"),
    ],
)
def test_odd_characters_keep_names_and_offsets(text, name):
    assert names(text) == [name]


@pytest.mark.parametrize(
    "name",
    [
        "Fe₂O₃",
        "Ca²⁺",
        "CuSO4·5H2O",
        "La0.6Sr0.4CoO3−δ",
        "Ba1-xSrxTiO3",
        "Yb$_2$O$_3$",
        "zinc sulﬁde",
        "tris(acetylacetonato)iron(III)",
        "Pd(PPh3)4",
        "vitamin B(6)",
        "2-(4-chlorophenyl)-N,N-dimethylacetamide hydrochloride",
        "poly(vinyl alcohol)",
    ],
)
def test_a_name_is_one_whole_mention(name):
    assert names(f"The sample contained {name} in small amounts.") == [name]


def test_a_name_alone_is_the_whole_cell():
    assert names("3-Bromo-1,2-propanediol") == ["3-Bromo-1,2-propanediol"]


def test_cells_and_paragraphs_are_not_run_together():
    assert names("sodium\tchloride\n\nbenzene") == ["sodium", "chloride", "benzene"]


def test_a_polymer_is_found():
    (name,) = names("Bottles are made of high-density polyethylene.")
    assert name.endswith("polyethylene")


def test_an_abbreviation_carries_its_long_form():
    text = "We used N-methyl-2-pyrrolidone (NMP) as the solvent. Later the NMP was removed."
    found = [(mention.text, mention.long_form) for mention in chemner.tag(text)]
    assert found == [("N-methyl-2-pyrrolidone", None), *[("NMP", "N-methyl-2-pyrrolidone")] * 2]


@pytest.mark.parametrize(
    "text", ["In this study", "As shown", "He said", "No change", "lead to", "Fig. S1"]
)
def test_ordinary_words_are_not_chemicals(text):
    assert names(text) == []


@pytest.mark.parametrize(
    ("broken", "name"),
    [
        ("dichloro-\nmethane", "dichloromethane"),
        ("dichloro-\r\n  methane", "dichloromethane"),
        ("dichloro\u00ad\nmethane", "dichloromethane"),
        ("ethyl\nacetate", "ethyl acetate"),
        ("2-\nbromopyridine", "2-bromopyridine"),
        ("tert-\nbutyl bromide", "tert-butyl bromide"),
    ],
)
def test_a_line_end_does_not_change_a_name(broken, name):
    assert names(f"It was dissolved in {broken} and cooled.") == [name]


def test_kinds():
    text = "Aspirin, NaCl, 2-chloropyridine and flavonoids were kept in dimethyl sulfoxide (DMSO)."
    kinds = {mention.text: mention.kind for mention in chemner.tag(text)}
    expected = {"Aspirin": "trivial", "NaCl": "formula", "2-chloropyridine": "systematic"}
    assert kinds.items() >= (expected | {"flavonoids": "family", "DMSO": "abbreviation"}).items()


def test_long_text_is_not_cut_short():
    assert (
        names("the cells were then treated with ibuprofen and left alone " * 5000)
        == ["ibuprofen"] * 5000
    )


@pytest.mark.parametrize("filler", ["x", "a-", "(", "$_{"])
def test_text_without_spaces_is_not_cut_short(filler):
    assert names(filler * (100_000 // len(filler)) + ". Then we took ibuprofen.")[-1] == "ibuprofen"


def test_a_result_does_not_depend_on_its_batch():
    alone = [chemner.Tagger().tag(text) for text in SENTENCES]
    tagger = chemner.Tagger(threads=2, batch_size=3)
    assert list(tagger.tag_many(SENTENCES[::-1] * 4)) == alone[::-1] * 4
    assert any(alone)


def test_tag_many_is_lazy():
    endless = (f"Sample {number} held ethanol." for number in count())
    assert [found[0].text for found in islice(chemner.tag_many(endless), 3)] == ["ethanol"] * 3


def test_errors_can_be_returned_in_place():
    first, error, last = chemner.tag_many(["aspirin", None, "ethanol"], on_error="return")
    assert (first[0].text, last[0].text) == ("aspirin", "ethanol")
    assert isinstance(error, chemner.InputError)
    with pytest.raises(chemner.InputError, match="expected a string"):
        list(chemner.tag_many([b"aspirin"]))
    with pytest.raises(TypeError, match="put it in a list"):
        chemner.tag_many("aspirin")


def test_offsets_hold_on_random_text():
    rng = random.Random(0)
    pieces = [
        "ethanol",
        "Fe₂O₃",
        "$_2$",
        "-\n",
        " ",
        "  ",
        "\r\n",
        "\u200b",
        "\u0301",
        "ﬁ",
        "(",
        ")",
        "🙂",
        "\t",
        "\0",
    ]
    found = 0
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 14)))
        mentions = chemner.tag(text)
        found += len(mentions)
        assert all(text[m.start : m.end] == m.text != "" for m in mentions)
        assert [m.start for m in mentions] == sorted(m.start for m in mentions)
    assert found > 50


def test_own_terms_overrule_the_model():
    tagger = chemner.Tagger(always=["water", "acetate"], never=["ethanol"])
    found = tagger.tag("Water, ethanol and ethyl acetate were mixed in the waterbath with water.")
    assert [mention.text for mention in found] == ["Water", "ethyl acetate", "water"]
    assert found[0].confidence == 1


def test_threads_and_forks_give_the_same_results():
    expected = [chemner.tag(text) for text in SENTENCES]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(chemner.tag, SENTENCES * 8)) == expected * 8
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(chemner.tag, SENTENCES).get(60) == expected


def test_mentions_are_frozen_and_pickle():
    mention = chemner.tag("We took aspirin.")[0]
    assert pickle.loads(pickle.dumps(mention)) == mention
    assert mention.to_dict()["text"] == "aspirin"
    with pytest.raises(AttributeError):
        mention.text = "other"
