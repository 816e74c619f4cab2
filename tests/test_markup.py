import base64
import codecs
import io

import docx
import pytest
from making import ASPIRIN, drawing, encoded

import chemner

JATS = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "jats.dtd">
<article xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>
<title-group><article-title>On aspirin</article-title></title-group>
<contrib-group><contrib><name><surname>Cobalt</surname></name></contrib></contrib-group>
</article-meta></front><body><sec><title>Methods</title>
<p>We mixed Li<sub>2</sub>MnO<sub>3</sub>, &alpha;-pinene and
toluene<sup><xref ref-type="bibr">12</xref></sup> well.</p>
<fig id="f1"><caption><p>Crystals from methanol.</p></caption><graphic xlink:href="figure"/></fig>
<table-wrap><table><tr><td>pyridine</td><td>benzene</td></tr></table></table-wrap></sec></body>
<back><ref-list><ref>Chloroform at scale</ref></ref-list></back></article>"""
HTML = """<!doctype html><html><head><title>Xenon</title><script>var a = "ethanol"</script></head>
<body>
<nav>Benzene news</nav><ul><li><a href="/">Ethanol Letters</a></li></ul>
<h1>On aspirin</h1><div class="article-authors">Cobalt</div><h2>Methods</h2>
<p>We mixed Li<sub>2</sub>MnO<sub>3</sub>, α-pinene and
toluene<sup><a href="#r">12</a></sup> well.</p>
<figure id="f1"><img src="figure.png"><figcaption>Crystals from methanol.</figcaption></figure>
<table><tr><td>pyridine</td><td>benzene</td></tr></table>
<h2>References</h2><ol><li>Chloroform at scale, 1999</li></ol></body></html>"""
USPTO = """<?xml version="1.0"?><us-patent-grant><us-bibliographic-data-grant>
<invention-title>On aspirin</invention-title><parties>Cobalt</parties>
<references-cited>Chloroform at scale</references-cited></us-bibliographic-data-grant><description>
<heading>Methods</heading><p>We mixed Li<sub>2</sub>MnO<sub>3</sub>, α-pinene and toluene well.
<chemistry id="f1"><img file="figure.png"/></chemistry></p>
<tables><table><title>Crystals from methanol.</title>
<row><entry>pyridine</entry><entry>benzene</entry></row></table></tables>
</description></us-patent-grant>"""
NAMES = ["aspirin", "Li2MnO3", "α-pinene", "toluene", "methanol", "pyridine", "benzene"]
KINDS = ["title", "heading", "paragraph", "caption", "cell", "cell"]


def word_document():
    document = docx.Document()
    document.add_heading("On aspirin", 0)
    document.add_heading("Methods", 1)
    paragraph = document.add_paragraph("We mixed Li")
    for text, position in [
        ("2", "subscript"),
        ("MnO", None),
        ("3", "subscript"),
        (", α-pinene and tol", None),
        ("uene", "italic"),
        ("12", "superscript"),
        (" well.", None),
    ]:
        run = paragraph.add_run(text)
        if position:
            setattr(run.font, position, True)
    document.add_picture(io.BytesIO(encoded(drawing(ASPIRIN))))
    document.add_paragraph("Crystals from methanol.", "Caption")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "pyridine", "benzene"
    document.add_heading("References", 1)
    document.add_paragraph("Chloroform at scale, 1999")
    document.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("name", ["jats.xml", "page.html", "patent.XML", "word.docx"])
def test_every_format_gives_the_same_chemicals(tmp_path, name):
    markup = {"jats.xml": JATS, "page.html": HTML, "patent.XML": USPTO}.get(name)
    (tmp_path / name).write_bytes(markup.encode() if markup else word_document())
    drawing(ASPIRIN).save(tmp_path / "figure.png")
    result = chemner.extract(tmp_path / name)
    assert [mention.name for mention in result.mentions] == NAMES
    assert [block.kind for block in result.blocks] == KINDS
    assert [(s.smiles, s.figure) for s in result.structures] == [
        (ASPIRIN, "f1" if markup else "image1.png")
    ]
    assert len(result.compounds[0].structures) == len(result.compounds[0].mentions) == 1


def test_an_embedded_figure_is_read():
    address = "data:image/png;base64," + base64.b64encode(encoded(drawing(ASPIRIN))).decode()
    result = chemner.extract(HTML.replace("figure.png", address).encode())
    assert [structure.smiles for structure in result.structures] == [ASPIRIN]


@pytest.mark.parametrize(
    "reference", ["../outside.png", "{root}/outside.png", "file://{root}/outside.png"]
)
def test_a_figure_outside_the_folder_is_reported_and_not_read(tmp_path, reference):
    drawing(ASPIRIN).save(tmp_path / "outside.png")
    (tmp_path / "paper").mkdir()
    path = tmp_path / "paper" / "page.html"
    path.write_bytes(HTML.replace("figure.png", reference.format(root=tmp_path)).encode())
    result = chemner.extract(path)
    assert result.structures == ()
    assert any("not found beside the file" in warning for warning in result.warnings)


def test_entities_are_not_resolved(tmp_path):
    (tmp_path / "secret.txt").write_text("cyanide")
    declared = (
        f'<!ENTITY outer SYSTEM "{(tmp_path / "secret.txt").as_uri()}"><!ENTITY inner "arsenic">'
    )
    xml = f'<?xml version="1.0"?><!DOCTYPE article [{declared}]>'
    xml += "<article><p>&outer; &inner; toluene</p></article>"
    result = chemner.extract(xml.encode())
    assert result.text == "&outer; &inner; toluene"
    assert any("&outer;" in warning for warning in result.warnings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(encoding, line_end):
    text = "We used α-pinene in ethyl\nacetate.\n\nThen toluene.\n".replace("\n", line_end)
    result = chemner.extract(text.encode(encoding))
    assert result.text == text
    assert [mention.name for mention in result.mentions] == ["α-pinene", "ethyl acetate", "toluene"]
    assert len(result.blocks) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (JATS[:300].encode(), "malformed XML"),
        (b'<?xml version="1.0"?><svg/>', "root <svg>"),
        (b"PK\x03\x04 and no more", "damaged"),
        ("5 µg at 20 °C".encode("cp1252"), "save it as UTF-8"),
        (codecs.encode("toluene", "utf-16-le"), "byte-order mark"),
        (b"{\\rtf1 toluene}", "RTF"),
    ],
)
def test_bad_documents_name_their_cause(content, cause):
    with pytest.raises(chemner.InputError, match=cause):
        chemner.extract(content)
