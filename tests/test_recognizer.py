import io
import multiprocessing
import pickle
import random

import numpy as np
import pytest
from making import ASPIRIN, CAFFEINE, IBUPROFEN, drawing, encoded
from PIL import Image, ImageDraw, ImageFont, ImageOps
from rdkit import Chem, RDConfig

import chemner
from chemner import boxes
from chemner.evaluation import negatives

FONT = ImageFont.load_default(20)


def read(image):
    found = chemner.recognize_image(image)
    return found and found.smiles


def clear_background(image, ink=0):
    layer = Image.new("L", image.size, ink)
    return Image.merge("RGBA", [layer, layer, layer, ImageOps.invert(image.convert("L"))])


def turned_with_exif(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(image.rotate(90, expand=True), "JPEG", exif=exif, quality=95)


SAVED_AS = {
    "transparent": lambda image: encoded(clear_background(image)),
    "white on transparent": lambda image: encoded(clear_background(image, 255)),
    "transparent border": lambda image: encoded(
        ImageOps.expand(image.convert("RGBA"), 40, (0, 0, 0, 0))
    ),
    "palette": lambda image: encoded(image.quantize(16), "GIF"),
    "1-bit": lambda image: encoded(image.convert("1", dither=Image.Dither.NONE), "TIFF"),
    "16-bit": lambda image: encoded(
        Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 257)
    ),
    "cmyk": lambda image: encoded(image.convert("CMYK"), "JPEG", quality=95),
    "exif": turned_with_exif,
    "white on dark": lambda image: ImageOps.colorize(image.convert("L"), "white", "#102030"),
    "pale": lambda image: ImageOps.colorize(image.convert("L"), "#b0b0b0", "white"),
    "tinted": lambda image: ImageOps.colorize(image.convert("L"), "black", "#f3d9a0"),
    "jpeg": lambda image: encoded(image, "JPEG", quality=30),
    "half": lambda image: image.reduce(2),
    "four times": lambda image: image.resize(
        (image.width * 4, image.height * 4), Image.Resampling.BICUBIC
    ),
    "wide margins": lambda image: ImageOps.expand(image, 900, "white"),
    "no margin": lambda image: image.crop(ImageOps.invert(image).getbbox()),
    "array": np.asarray,
    "float array": lambda image: np.asarray(image) / 255,
    "open file": lambda image: io.BytesIO(encoded(image)),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_form_of_an_image_gives_the_same_molecule(name):
    assert read(SAVED_AS[name](drawing(IBUPROFEN, bond=44))) == IBUPROFEN


@pytest.mark.parametrize(
    "options",
    [
        {"colour": True},
        {"highlight": range(4, 10)},
        {"addAtomIndices": True},
    ],
)
def test_colour_and_annotation_are_not_part_of_the_molecule(options):
    smiles = "NS(=O)(=O)c1ccc(Cl)c(F)c1"
    assert read(drawing(smiles, bond=44, **options)) == smiles


def test_things_nearby_are_not_part_of_the_molecule():
    image = ImageOps.expand(drawing(ASPIRIN), (90, 60), "white")
    pen = ImageDraw.Draw(image)
    width, height = image.size
    pen.text((width / 2, height - 45), "3a", "black", FONT, "mm")
    pen.text((10, 8), "Scheme 2. The product", "black", FONT)
    pen.line([(0, height - 8), (width, height - 8)], "black", 2)
    pen.line([(5, height / 2), (65, height / 2)], "black", 2)
    pen.polygon([(75, height / 2), (60, height / 2 - 5), (60, height / 2 + 5)], "black")
    found = chemner.recognize_image(image)
    assert (found.smiles, found.label) == (ASPIRIN, "3a")


def test_a_piece_of_a_neighbour_is_left_out():
    molecule, neighbour = drawing(IBUPROFEN), drawing("c1ccc(cc1)CCCCCCCCCC")
    image = ImageOps.expand(molecule, (0, 0, 150, 0), "white")
    image.paste(neighbour, (molecule.width + 15, 20))
    assert read(image) == IBUPROFEN


def test_a_small_figure_gives_even_its_smallest_molecule():
    assert [found.smiles for found in chemner.find_structures(drawing("CO"))] == ["CO"]


@pytest.mark.parametrize(
    "kind", [negatives.plot, negatives.text, negatives.photograph, negatives.logo]
)
def test_other_pictures_give_none(kind, monkeypatch):
    # One font, so that the pictures are the same on every machine.
    fonts = [f"{RDConfig.RDDataDir}/Fonts/Telex-Regular.ttf"]
    monkeypatch.setattr(negatives, "font_files", lambda: (fonts, fonts))
    assert [chemner.recognize_image(kind(random.Random(seed))) for seed in range(3)] == [None] * 3


@pytest.mark.parametrize("size", [(1, 1), (2000, 3), (800, 1100)])
@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_blank_image_gives_none(size, colour):
    image = Image.new("RGB", size, colour)
    assert chemner.recognize_image(image) is None
    assert chemner.find_structures(image) == []


@pytest.mark.parametrize(
    "smiles",
    [
        "CO",
        "CCO",
        "C" + "c1ccc(cc1)C(=O)NCCOC" * 12 + "CCCCO",
        "C[N+](C)(C)Cc1ccccc1.[Cl-]",
        "O=C([O-])c1ccccc1.[Na+]",
        "NCCc1ccccc1.Cl",
        "CN(CC)S(=O)(=O)c1ccccc1",
        "CCC(C)N(C)CC",
        "C/C=C\\C/C=C/CO",
    ],
    ids=lambda smiles: smiles[:30],
)
def test_small_large_and_salts_come_whole_with_no_invented_stereo(smiles):
    assert read(drawing(smiles)) == Chem.CanonSmiles(smiles)


def test_a_structure_describes_its_molecule():
    image = drawing(ASPIRIN)
    found = chemner.recognize_image(image)
    assert (found.inchikey, found.formula) == ("BSYNRYMUTXBXSQ-UHFFFAOYSA-N", "C9H8O4")
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(found.molblock)) == ASPIRIN
    assert boxes.intersection_over_union(found.box, ImageOps.invert(image).getbbox()) > 0.9
    assert found.confidence > 0.8
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_dense_table_gives_one_whole_box_for_each_molecule():
    molecules = [ASPIRIN, CAFFEINE, IBUPROFEN] * 3
    page = Image.new("RGB", (1140, 720), "white")
    pen, expected = ImageDraw.Draw(page), []
    for index, smiles in enumerate(molecules):
        x, y = 380 * (index % 3), 240 * (index // 3)
        image = drawing(smiles, bond=32)
        page.paste(image, (x + 15, y + 10))
        pen.text(
            (x + 15 + image.width / 2, y + 22 + image.height), f"{index + 1}a", "black", FONT, "mm"
        )
        pen.rectangle([x, y, x + 380, y + 240], outline="black")
        expected.append(boxes.moved(ImageOps.invert(image).getbbox(), x + 15, y + 10))
    found = chemner.find_structures(page)
    assert [(s.smiles, s.label) for s in found] == [
        (s, f"{i + 1}a") for i, s in enumerate(molecules)
    ]
    assert min(map(boxes.intersection_over_union, (s.box for s in found), expected)) > 0.88


@pytest.mark.parametrize("angle", [90, 270])
def test_a_page_on_its_side_is_turned(angle):
    page = Image.new("RGB", (1100, 800), "white")
    ImageDraw.Draw(page).multiline_text(
        (40, 30), "The next compound was made in the same way\n" * 6, "black", FONT, spacing=12
    )
    alone = Image.new("RGB", page.size, "white")
    for image in (page, alone):
        image.paste(drawing(CAFFEINE), (600, 400))
    (found,) = chemner.find_structures(page.rotate(angle, expand=True))
    expected = ImageOps.invert(alone.rotate(angle, expand=True)).getbbox()
    assert found.smiles == CAFFEINE and boxes.intersection_over_union(found.box, expected) > 0.9


def test_a_drawing_that_fills_the_page_is_found_once():
    assert [found.smiles for found in chemner.find_structures(drawing(CAFFEINE, bond=300))] == [
        CAFFEINE
    ]


def test_batches_keep_their_order_and_return_errors(tmp_path):
    images = [
        drawing(ASPIRIN),
        tmp_path / "missing.png",
        Image.new("L", (50, 50), 255),
        drawing(CAFFEINE),
    ]
    first, error, blank, last = chemner.recognize_images(images, on_error="return")
    assert (first, blank, last.smiles) == (chemner.recognize_image(images[0]), None, CAFFEINE)
    assert "missing.png" in str(error)
    with pytest.raises(chemner.InputError):
        list(chemner.recognize_images(images))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"just words", "not a readable image"),
        (encoded(drawing(ASPIRIN))[:300], "damaged"),
        (encoded(Image.new("1", (13_000, 13_000))), "more pixels than the limit"),
        (np.zeros((4, 4, 7)), "height, width"),
        (42, "expected a path"),
    ],
    ids=["empty", "text", "cut short", "huge", "array", "number"],
)
def test_bad_images_name_their_cause(source, cause):
    with pytest.raises(chemner.InputError, match=cause):
        chemner.recognize_image(source)


def test_recognition_works_after_a_fork():
    image = drawing(ASPIRIN, bond=250)
    assert read(image) == ASPIRIN
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(read, [image] * 2).get(60) == [ASPIRIN] * 2


def test_a_sheet_that_reads_well_upright_is_not_read_again_on_its_side(monkeypatch):
    monkeypatch.setattr("chemner.image.graph.may_be_sideways", pytest.fail)
    tile, sheet = drawing(ASPIRIN), Image.new("RGB", (1500, 500), "white")
    for left in (50, 550, 1050):
        sheet.paste(tile, (left, 100))
    assert [found.smiles for found in chemner.find_structures(sheet)] == [ASPIRIN] * 3
