"""Time `chemner extract` on each kind of input tiny, of the usual size, and ten times that.

Usage: python scripts/time_scaling.py DATA PAPER.pdf
"""

import html
import json
import lzma
import sys
import tempfile
from pathlib import Path

import docx
import pypdfium2
from PIL import Image

from chemner.evaluation.speed import command_cost


def text(paragraphs, path):
    path.write_text("\n\n".join(paragraphs), encoding="utf-8")


def markup(paragraphs, path):
    root = "html" if path.suffix == ".html" else "article"
    body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    path.write_text(f"<{root}>{body}</{root}>", encoding="utf-8")


def word(paragraphs, path):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)


def repeated(paper, count, path):
    source, longer = pypdfium2.PdfDocument(paper), pypdfium2.PdfDocument.new()
    longer.import_pages(source, [number % len(source) for number in range(count)])
    longer.save(path)


def tiled(count, path):
    tile = Image.open(Path(__file__).parent.parent / "examples/caffeine.png").convert("L")
    step = max(tile.size) + 200
    sheet = Image.new("L", (step * min(count, 10), step * -(-count // 10)), 255)
    for number in range(count):
        sheet.paste(tile, (number % 10 * step + 100, number // 10 * step + 100))
    sheet.save(path)


def main():
    with lzma.open(Path(sys.argv[1]) / "text/unlabelled/organic-procedures.jsonl.xz") as lines:
        texts = [" ".join(json.loads(line)["text"].split()) for line in lines]
    kinds = {
        "txt": ("paragraphs", 200, lambda count, path: text(texts[:count], path)),
        "html": ("paragraphs", 200, lambda count, path: markup(texts[:count], path)),
        "xml": ("paragraphs", 200, lambda count, path: markup(texts[:count], path)),
        "docx": ("paragraphs", 200, lambda count, path: word(texts[:count], path)),
        "png": ("drawings", 20, tiled),
        "pdf": ("pages", 12, lambda count, path: repeated(sys.argv[2], count, path)),
    }
    with tempfile.TemporaryDirectory() as folder:
        for suffix, (unit, usual, write) in kinds.items():
            path, costs = Path(folder) / f"input.{suffix}", []
            for count in (1, usual, 10 * usual):
                write(count, path)
                command = [sys.executable, "-m", "chemner", "extract", "--no-ocr", str(path)]
                costs.append(command_cost(command, b""))
            cells = [f"{seconds:.1f} s, {megabytes} MB" for seconds, megabytes in costs]
            print(f"| {suffix.upper()} | {usual} {unit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
