"""One self-contained page on which a chemist reviews an extraction."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from chemner.chemistry.depiction import molecule_svg
from chemner.errors import InputError
from chemner.output.jsonl import Outcome
from chemner.output.tables import compound_pages
from chemner.results import Block, Compound, Extraction, Mention, Structure

STYLE = (Path(__file__).parent / "report.css").read_text(encoding="utf-8")
_SCRIPT = (Path(__file__).parent / "report.js").read_text(encoding="utf-8")
SCRIPT_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
_POLICY = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src {SCRIPT_HASH}"
_DOUBTFUL_BELOW = 0.8
_COLUMNS = ("Structure", "Name", "Label", "Formula", "Named", "Drawn", "Page", "Confidence")
_BLOCK_TAGS = {"title": "h4", "heading": "h5"}


def report_chunks(outcomes: Iterable[Outcome]) -> Iterator[str]:
    yield (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>chemner report</title><style>{STYLE}</style></head><body>\n"
    )
    for outcome in outcomes:
        yield f"<article><h1>{escape(outcome.source)}</h1>\n"
        if isinstance(outcome, InputError):
            yield f'<p class="warning">{escape(outcome.cause)}</p>'
        else:
            yield from _document(outcome)
        yield "</article>\n"
    yield f"<script>{_SCRIPT}</script></body></html>\n"


def notebook_html(result: Extraction) -> str:
    """In a frame, so that the report's style and the notebook's stay apart."""
    page = escape("".join(report_chunks([result])))
    style = "width:100%;height:640px;border:0"
    return f'<iframe sandbox="allow-scripts" srcdoc="{page}" style="{style}"></iframe>'


def mention_html(mention: Mention) -> str:
    picture = _redrawn(mention.smiles, size=(200, 130)) if mention.smiles else ""
    return (
        f"<mark>{escape(mention.name)}</mark> {mention.kind}, {mention.confidence:.2f}<br>{picture}"
    )


def _document(result: Extraction) -> Iterator[str]:
    counts = {
        "compounds": result.compounds,
        "drawings": result.structures,
        "mentions": result.mentions,
    }
    summary = " · ".join(f"{name}: {len(items)}" for name, items in counts.items())
    yield f'<p class="summary">{summary}</p>'
    yield from (f'<p class="warning">{escape(warning)}</p>' for warning in result.warnings)
    yield (
        '<div class="filters"><input type="search" placeholder="Filter by name, label or SMILES" '
        'aria-label="Filter"><label><input type="checkbox"> Doubtful only</label></div>'
    )
    if result.compounds:
        heads = "".join(f"<th><button>{name}</button></th>" for name in _COLUMNS)
        yield "<h2>Compounds</h2>"
        yield f'<div class="scroll"><table><thead><tr>{heads}</tr></thead><tbody>\n'
        yield from map(_compound_row, result.compounds, range(len(result.compounds)))
        yield "</tbody></table></div>\n"
    if result.structures:
        yield "<h2>Drawings</h2>"
        yield f'<div class="drawings">{"".join(map(_drawing, result.structures))}</div>\n'
    if result.text.strip():
        yield f'<h2>Text</h2><div class="text">{"".join(_highlighted(result))}</div>\n'


def _picture(content: bytes, media_type: str, description: str) -> str:
    address = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{escape(description)}" src="{address}">'


def _redrawn(smiles: str | None, molblock: str | None = None, *, size: tuple[int, int]) -> str:
    svg = molecule_svg(smiles, molblock, size=size)
    return (
        _picture(svg.encode(), "image/svg+xml", smiles or "")
        if svg
        else '<span class="none">no structure</span>'
    )


def _classes(confidence: float, problems: Iterable[str | None] = ()) -> str:
    return "item doubtful" if confidence < _DOUBTFUL_BELOW or any(problems) else "item"


def _compound_row(compound: Compound, number: int) -> str:
    problems = [*compound.conflicts, *(s.problem for s in compound.structures if s.problem)]
    name = next(iter(compound.names), "")
    details = f'<button class="find">{escape(name)}</button>' if name else ""
    details += "".join(f"<small>{escape(other)}</small>" for other in compound.names[1:])
    details += "".join(
        f"<code>{escape(code)}</code>" for code in (compound.smiles, compound.inchikey) if code
    )
    details += "".join(f'<small class="problem">{escape(problem)}</small>' for problem in problems)
    pages = compound_pages(compound)
    label = ", ".join(compound.labels)
    cells: list[tuple[object, str]] = [
        (len(compound.smiles or ""), _redrawn(compound.smiles, size=(170, 100))),
        (name, details),
        (label, escape(label)),
        (compound.formula or "", escape(compound.formula or "")),
        (len(compound.mentions), str(len(compound.mentions))),
        (len(compound.structures), str(len(compound.structures))),
        (pages[0] if pages else 0, ", ".join(map(str, pages[:6])) + "…" * (len(pages) > 6)),
        (f"{compound.confidence:.4f}", f'<span class="score">{compound.confidence:.2f}</span>'),
    ]
    row = "".join(
        f'<td data-key="{escape(str(key))}" data-column="{column}">{content}</td>'
        for column, (key, content) in zip(_COLUMNS, cells, strict=True)
    )
    classes = _classes(compound.confidence, problems)
    return f'<tr class="{classes}" data-compound="{number}">{row}</tr>\n'


def _drawing(structure: Structure) -> str:
    found = (
        _picture(structure.image, "image/png", "The drawing as found") if structure.image else ""
    )
    read = _redrawn(structure.smiles, structure.molblock, size=(260, 180))
    place = [structure.label, structure.page and f"page {structure.page}", structure.figure]
    problem = (
        f'<small class="problem">{escape(structure.problem)}</small>' if structure.problem else ""
    )
    return (
        f'<figure class="{_classes(structure.confidence, [structure.problem])}"><div class="pair">'
        f"<div><small>As found</small>{found}</div>"
        f"<div><small>As read</small>{read}</div></div>"
        f'<figcaption><span class="score">{structure.confidence:.2f}</span> '
        f"{escape(' · '.join(map(str, filter(None, place))))}"
        f"<code>{escape(structure.fg_smiles or '')}</code>{problem}</figcaption></figure>\n"
    )


def _highlighted(result: Extraction) -> Iterator[str]:
    compound_of = {m.start: number for number, c in enumerate(result.compounds) for m in c.mentions}
    waiting = list(reversed(result.mentions))
    for block in result.blocks or [Block(start=0, end=len(result.text), kind="paragraph")]:
        tag, position = _BLOCK_TAGS.get(block.kind, "p"), block.start
        yield f'<{tag} class="{escape(block.kind)}">'
        while waiting and waiting[-1].start < block.end:
            mention = waiting.pop()
            facts = [mention.kind, f"{mention.confidence:.2f}", mention.long_form, mention.smiles]
            yield (
                f"{escape(result.text[position : mention.start])}"
                f'<mark class="{"doubtful" * (mention.confidence < _DOUBTFUL_BELOW)}" '
                f'data-compound="{compound_of.get(mention.start, "")}" '
                f'title="{escape(" · ".join(filter(None, facts)))}">{escape(mention.text)}</mark>'
            )
            position = mention.end
        yield f"{escape(result.text[position : block.end])}</{tag}>\n"
