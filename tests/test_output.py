import csv
import json

import pytest
from lxml import html
from making import ASPIRIN, ROOT
from rdkit import Chem

import chemner
from chemner.output import read_jsonl, to_dataframe, write
from chemner.training.formats import read_pubtator

FAILURE = chemner.InputError("lost.pdf", "a damaged PDF")


def test_json_lines_read_back_whole(tmp_path, paper, hostile):
    write([paper, FAILURE, hostile], tmp_path / "out.jsonl")
    first, error, last = read_jsonl(tmp_path / "out.jsonl")
    assert (first, str(error), last) == (paper, str(FAILURE), hostile)


def test_format_1_still_opens():
    result, error = read_jsonl(ROOT / "tests" / "stored" / "format_1.jsonl")
    stored = json.loads((ROOT / "tests" / "stored" / "format_1.jsonl").read_text().splitlines()[0])
    assert {"format_version": 1, **result.to_dict()} == stored
    assert result.compounds[0].structures[0].smiles == ASPIRIN and error.cause == "a damaged PDF"


@pytest.mark.parametrize(
    ("line", "cause"), [('{"format_version": 99}', "newer"), ("[1", r":1: not a chemner record")]
)
def test_other_json_lines_are_refused(tmp_path, line, cause):
    (tmp_path / "in.jsonl").write_text(line)
    with pytest.raises(chemner.InputError, match=cause):
        list(read_jsonl(tmp_path / "in.jsonl"))


@pytest.mark.parametrize("table", ["compounds", "mentions"])
def test_csv_is_safe_in_a_spreadsheet(tmp_path, hostile, table):
    write([hostile, FAILURE], tmp_path / "out.csv", table=table)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'" + hostile.source in cells and '\'=HYPERLINK("x")' in cells and FAILURE.cause in cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_sdf_holds_each_compound_that_has_a_structure(tmp_path, paper, hostile):
    write([paper, hostile], tmp_path / "out.sdf")
    molecules = list(Chem.SDMolSupplier(tmp_path / "out.sdf"))
    expected = [c.smiles for c in (*paper.compounds, *hostile.compounds) if c.smiles]
    assert (
        [Chem.MolToSmiles(m) for m in molecules]
        == [m.GetProp("smiles") for m in molecules]
        == expected
    )


def test_pubtator_offsets_hold(tmp_path, paper):
    write(paper, tmp_path / "out.pubtator")
    (document,) = read_pubtator(tmp_path / "out.pubtator", {"Chemical"})
    assert [span[:2] for span in document.spans] == [(m.start, m.end) for m in paper.mentions]


def test_brat_splits_a_mention_at_a_line_end(tmp_path):
    write(chemner.extract(b"Wash with ethyl\r\nacetate."), tmp_path / "out.ann")
    assert (tmp_path / "out.ann").read_text() == "T1\tChemical 10 15;17 24\tethyl acetate\n"
    assert (tmp_path / "out.txt").read_bytes() == b"Wash with ethyl\r\nacetate."
    with pytest.raises(chemner.ChemnerError, match="holds another"):
        write(chemner.extract(b"Other toluene."), tmp_path / "out.ann")


def test_data_frames(paper):
    assert list(paper.to_dataframe()["smiles"].dropna()) == [
        c.smiles for c in paper.compounds if c.smiles
    ]
    assert list(to_dataframe([paper, paper], "structures")["label"]) == list("12341234")


def test_the_report_is_self_contained(tmp_path, paper):
    write(paper, tmp_path / "report.html")
    page = html.parse(tmp_path / "report.html")
    assert page.xpath("//mark/text()") == [mention.text for mention in paper.mentions]
    assert len(page.xpath("//tbody/tr")) == len(paper.compounds)
    assert len(page.xpath("//figure//img")) == 2 * len(paper.structures)
    assert all(address.startswith("data:") for address in page.xpath("//@src | //@href"))


def test_text_stays_text_in_the_report(tmp_path, hostile):
    write(hostile, tmp_path / "report.html")
    page = html.parse(tmp_path / "report.html")
    assert len(page.xpath("//script")) == 1 and not page.xpath("//@onerror")
    assert page.xpath("string(//div[@class='text'])").strip() == hostile.text
    assert page.xpath("string(//h1)") == hostile.source


def test_results_draw_themselves_in_a_notebook(paper, hostile):
    assert "<svg" in paper.structures[0]._repr_svg_() and "<svg" in paper.compounds[0]._repr_svg_()
    assert html.fromstring(paper._repr_html_()).get("srcdoc").count("<figure") == 4
    assert not any("<script" in item._repr_html_() for item in (hostile, *hostile.mentions))


def test_an_interrupted_write_keeps_the_old_file(tmp_path, paper):
    def interrupted():
        yield paper
        raise KeyboardInterrupt

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(interrupted(), tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
