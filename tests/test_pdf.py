import io
import shutil

import numpy as np
import pypdfium2
import pytest
from making import ASPIRIN, CAFFEINE, IBUPROFEN, PAPER, drawing, encoded, pdf
from PIL import Image, ImageDraw, ImageFont

import chemner
from chemner.documents.ligatures import Ligatures
from chemner.documents.parts import Passage

needs_ocr = pytest.mark.skipif(not shutil.which("tesseract"), reason="OCR needs Tesseract")


def names(result):
    assert all(result.text[m.start : m.end] == m.text for m in result.mentions)
    return [mention.name for mention in result.mentions]


def lines(x, y, *texts):
    return [(x, y + 12 * number, text) for number, text in enumerate(texts)]


def scan(smiles=ASPIRIN):
    page = Image.new("RGB", (1500, 2000), "white")
    text = (
        "The residue was dissolved in toluene and then\nwashed twice with methanol before drying."
    )
    ImageDraw.Draw(page).multiline_text(
        (100, 150), text, "black", ImageFont.load_default(34), spacing=14
    )
    page.paste(drawing(smiles, bond=50), (300, 500))
    return page


def test_the_example_paper_gives_names_and_drawings(paper):
    found = [(s.label, s.smiles, s.page) for s in paper.structures]
    assert found == [
        ("1", "O=C(O)c1ccccc1O", 1),
        ("2", ASPIRIN, 1),
        ("3", "CC(=O)Nc1ccc(O)cc1", 1),
        ("4", IBUPROFEN, 1),
    ]
    assert {"aspirin", "H2SO4", "MgSO4", "N-(4-hydroxyphenyl)acetamide"} <= set(names(paper))
    assert {block.kind for block in paper.blocks} >= {"title", "paragraph", "caption"}
    assert all(mention.page == 1 and mention.boxes for mention in paper.mentions)


def test_atom_labels_are_not_mentions(paper):
    assert not {"OH", "HO", "O", "N", "H", "N H"} & set(names(paper))


def test_subscripts_stay_in_a_formula_and_citations_out_of_a_name():
    runs = [
        ("Cells of Li", 0),
        ("2", -2),
        ("MnO", 0),
        ("3", -2),
        (" hold Ca", 0),
        ("2+", 4),
        (" and aspirin", 0),
        ("12,13", 4),
        (" too.", 0),
    ]
    assert names(chemner.extract(pdf([(50, 200, runs)]))) == ["Li2MnO3", "Ca2+", "aspirin"]


def test_columns_are_read_in_order_however_they_were_written():
    left = lines(
        50,
        200,
        "The first column tells how the acid was put",
        "into a flask and warmed with some dichloro-",
        "methane for an hour, after which we added 2-",
    )
    right = lines(
        320,
        200,
        "bromopyridine, as the second column tells,",
        "and later washed the whole with toluene too.",
    )
    result = chemner.extract(pdf([right[0], left[0], left[1], right[1], left[2]]))
    assert names(result) == ["dichloromethane", "2-bromopyridine", "toluene"]
    first, second = result.mentions[0].boxes
    assert first[0] > 170 and second[0] == pytest.approx(50, abs=1)
    assert first[1] < 212 < first[3] and second[1] < 224 < second[3]


def test_running_heads_and_page_numbers_are_left_out():
    pages = [
        [
            (50, 30, f"Journal of Benzene, page {n}"),
            (50, 300, "We took aspirin."),
            (300, 780, str(n)),
        ]
        for n in (1, 2, 3)
    ]
    result = chemner.extract(pdf(*pages))
    assert [(m.name, m.page) for m in result.mentions] == [("aspirin", page) for page in (1, 2, 3)]
    assert "Journal" not in result.text


def test_references_are_left_out_but_not_what_follows_them():
    page = [
        (50, 200, "We took aspirin."),
        (50, 240, "References"),
        (50, 270, "1. A. B. Cole, Toluene at scale, 1999."),
        (50, 320, "Table 1. Yields in methanol"),
    ]
    assert names(chemner.extract(pdf(page))) == ["aspirin", "methanol"]


def test_pages_can_be_chosen_and_boxes_are_points():
    document = pdf([(50, 200, "We took toluene.")], [(100, 300, drawing(CAFFEINE))])
    result = chemner.extract(document, pages=[2])
    (structure,) = result.structures
    assert (structure.smiles, structure.page, result.mentions) == (CAFFEINE, 2, ())
    assert structure.box[:2] == pytest.approx((104, 304), abs=6)
    with pytest.raises(chemner.InputError, match="no page 3"):
        chemner.extract(document, pages=[3])


def test_boxes_follow_a_turned_and_cropped_page():
    document = pypdfium2.PdfDocument(pdf([(100, 200, "Aspirin was taken daily.")]))
    document[0].set_cropbox(50, 0, 600, 700)
    document[0].set_rotation(90)
    document.save(saved := io.BytesIO())
    ((left, top, right, bottom),) = chemner.extract(saved.getvalue()).mentions[0].boxes
    assert (
        left < 603 < right
        and top == pytest.approx(50, abs=1)
        and bottom == pytest.approx(80, abs=3)
    )


def test_a_scan_without_ocr_gives_its_drawings_and_a_warning():
    result = chemner.Extractor(use_ocr=False).extract(pdf([(50, 200, "Words.")], [(0, 0, scan())]))
    assert [(s.smiles, s.page) for s in result.structures] == [(ASPIRIN, 2)]
    assert any("page 2" in warning and "not read" in warning for warning in result.warnings)


@needs_ocr
def test_a_scan_is_read_by_ocr():
    result = chemner.extract(pdf([(0, 0, scan())]))
    assert names(result) == ["toluene", "methanol"]
    assert result.mentions[0].boxes[0][1] == pytest.approx(62, abs=5)


def test_every_page_of_a_tiff_is_read():
    tiff = encoded(drawing(ASPIRIN), "TIFF", save_all=True, append_images=[drawing(CAFFEINE)])
    assert [(s.page, s.smiles) for s in chemner.extract(tiff).structures] == [
        (1, ASPIRIN),
        (2, CAFFEINE),
    ]
    with pytest.raises(chemner.InputError, match="several pages"):
        chemner.recognize_image(tiff)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf([(50, 200, "Words.")], encrypt="secret"), "encrypted"),
        (PAPER.read_bytes()[:500], "damaged"),
    ],
    ids=["encrypted", "damaged"],
)
def test_an_unreadable_pdf_names_its_cause(content, cause):
    with pytest.raises(chemner.InputError, match=cause):
        chemner.extract(content)


def test_one_bad_page_costs_only_that_page():
    document = pdf(
        *([(50, 200, f"We took {name}.")] for name in ("toluene", "methanol", "aspirin"))
    )
    second = document.split(b"/Kids [ ")[1].split(b" R ")[1]
    result = chemner.extract(document.replace(b" R " + second + b" R", b" R 0 0 R"))
    assert names(result) == ["toluene", "aspirin"]
    assert any("page 2" in warning for warning in result.warnings)


def test_private_ligatures_are_spelled_out():
    text = "A signi\ue103cant e\ue102ect of ge\ue103tinib and \uf061-pinene"
    ligatures = Ligatures()
    ligatures.learn(text)
    passage = ligatures.spell_out(Passage(text, boxes=np.zeros((len(text), 4), np.float32)))
    assert passage.text == "A significant effect of gefitinib and α-pinene"
    assert len(passage.boxes) == len(passage.text)
