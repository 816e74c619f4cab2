"""Past a stated limit, the command refuses its input, under a cap on memory and on time."""

import io
import itertools
import resource
import struct
import zipfile
import zlib

import pypdfium2
import pytest
from making import PAPER, chemner_command

import chemner


def huge_png(path):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", 13_000, 12_000, 8, 2, 0, 0, 0)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b""))
    )


def long_pdf(path):
    document = pypdfium2.PdfDocument.new()
    for _ in range(5001):
        document.new_page(100, 100).close()
    document.save(path)


def long_tiff(path):
    tags = [(256, 1), (257, 1), (258, 8), (262, 1), (273, 4), (279, 1)]
    page = struct.pack("<H", 6) + b"".join(struct.pack("<HHII", tag, 4, 1, n) for tag, n in tags)
    links = [8 + (len(page) + 4) * number for number in range(1, 200_000)] + [0]
    path.write_bytes(b"II*\0\x08\0\0\0" + b"".join(page + struct.pack("<I", at) for at in links))


def sparse(size, head=b""):
    def write(path):
        with path.open("wb") as file:
            file.write(head)
            file.truncate(size)

    return write


def docx(path, parts):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as member,
    ):
        member.writelines(parts)


def nested(tag, depth):
    return f"<{tag}>" * depth + "aspirin" + f"</{tag}>" * depth


PAST_A_LIMIT = {
    "pixels.png": (huge_png, "150,000,000"),
    "pages.pdf": (long_pdf, "5000 pages"),
    "pages.tif": (long_tiff, "5000 pages"),
    "size.pdf": (sparse(2 << 30), "1024 MiB"),
    "size.xml": (sparse(201 << 20, b"<article>"), "200 MiB"),
    "size.txt": (lambda path: path.write_text("urea " * 6_000_001), "30,000,000 characters"),
    "size.docx": (lambda path: docx(path, [b" " * (1 << 20)] * 201), "200 MiB"),
    "deep.xml": (lambda path: path.write_text(nested("article", 251)), "250 elements"),
    "deeper.xml": (lambda path: path.write_text(nested("article", 10**6)), "250 elements"),
    "deep.html": (lambda path: path.write_text(nested("div", 10**6)), "250 elements"),
    "deep.docx": (lambda path: docx(path, [nested("p", 300).encode()]), "250 elements"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(tmp_path, name):
    write, limit = PAST_A_LIMIT[name]
    write(tmp_path / name)
    done = chemner_command("extract", tmp_path / name, preexec_fn=capped)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert name in done.stderr and limit in done.stderr


def test_a_line_past_the_limit_is_refused_with_its_number():
    lines = "urea\n" + "a" * 30_000_001
    done = chemner_command("tag", "--lines", input=lines, preexec_fn=capped)
    assert "urea" in done.stdout and "<stdin>:2: more text than the limit" in done.stderr


def test_an_endless_choice_of_pages_is_refused():
    with pytest.raises(chemner.InputError, match="5000 pages"):
        chemner.extract(PAPER, pages=itertools.count(1))


def test_nesting_up_to_the_limit_is_read():
    assert chemner.extract(nested("article", 250).encode()).text == "aspirin"


def test_a_page_with_a_large_embedded_file_is_read():
    page = f'<html><p>aspirin</p><a href="data:,{"A" * 11_000_000}">data</a><p>urea</p></html>'
    assert [m.text for m in chemner.extract(io.BytesIO(page.encode())).mentions] == [
        "aspirin",
        "urea",
    ]
