"""Test inputs, made on the spot."""

import io
import random
import subprocess
import sys
from pathlib import Path

from PIL import Image
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from chemner.chemistry.sketch import Edge, Node, Sketch, Stroke

ROOT = Path(__file__).parent.parent
PAPER = ROOT / "examples" / "paper.pdf"
ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
IBUPROFEN = "CC(C)Cc1ccc([C@H](C)C(=O)O)cc1"
CAFFEINE = "Cn1c(=O)c2c(ncn2C)n(C)c1=O"


def drawing(smiles, *, bond=36, colour=False, highlight=(), **options):
    """RDKit's drawing of a molecule."""
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    settings = drawer.drawOptions()
    settings.scalingFactor = bond / 1.5
    settings.bondLineWidth = max(1.5, bond / 22)
    settings.maxFontSize = -1
    settings.baseFontSize = 0.75
    if not colour:
        settings.useBWAtomPalette()
    for name, value in options.items():
        setattr(settings, name, value)
    drawer.DrawMolecule(Chem.MolFromSmiles(smiles), highlightAtoms=list(highlight))
    drawer.FinishDrawing()
    return Image.open(io.BytesIO(drawer.GetDrawingText())).convert("RGB")


def random_smiles(rng):
    """A chain of rings, stereocentres and double bonds, with functional groups on it."""
    import chemner

    def group():
        return f"[{rng.choice(['Me', 'F', 'OMe', rng.choice(list(chemner.FUNCTIONAL_GROUPS))])}]"

    links = [
        "c1ccc(cc1{})", "c1cc2ccccc2n1", "[C@H]({})", "[C@@]({})(O)", "C/C=C({})\\C", "C/C=C/C",
        "C(=O)N", "[C@H]1CC[C@@H]1", "C1CC2CCC1C2", "[C@H]1C[C@@H]2CCCC[C@H]2N1", "C[N+](C)(C)C",
    ]  # fmt: skip
    chain = "".join(rng.choice(links).format(group()) for _ in range(rng.randint(1, 3)))
    return chemner.from_fg_smiles(f"{group()}{chain}{group()}")


def sketch_of(smiles, labels=None, *, circles=False):
    """A molecule's sketch, in which the atoms that `labels` numbers are written otherwise."""
    from chemner.training.drawing import layout

    molecule = layout.lay_out(Chem.MolFromSmiles(smiles), random.Random(0))
    sketch = layout.to_sketch(molecule, circles=circles)
    for index, label in (labels or {}).items():
        sketch.nodes[index].label = label
    return sketch


def chain(*labels, strokes=()):
    """A zigzag of labels and corners."""
    nodes = [Node(0.866 * index, 0.5 * (index % 2), label) for index, label in enumerate(labels)]
    strokes = [*strokes, *[Stroke.SINGLE] * len(labels)]
    return Sketch(nodes, [Edge(i, i + 1, strokes[i]) for i in range(len(labels) - 1)])


def rendered(sketch, *, raised_indices=False):
    """The generator's picture of a sketch, in a plain style and in a font that RDKit brings."""
    from rdkit import RDConfig

    from chemner.training.drawing.lettering import Face
    from chemner.training.drawing.pen import Pen
    from chemner.training.drawing.render import Renderer, Style

    face = Face(f"{RDConfig.RDDataDir}/Fonts/Telex-Regular.ttf", 34, raised_indices=raised_indices)
    pen = Pen(2, 11, 0.12, 13, 8, 2, 16, False)
    picture = Renderer(sketch, Style(pen, face, 4, True, False, False), random.Random(0)).render()
    return Image.fromarray(255 - picture.ink)


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def pdf(*pages, **options):
    """Each page is a list of (x, y from the top, text or image or runs of (text, rise))."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(600, 800), **options)
    for page in pages:
        for x, y, content in page:
            if isinstance(content, Image.Image):
                width, height = (extent / 2.5 for extent in content.size)
                canvas.drawImage(ImageReader(content), x, 800 - y - height, width, height)
                continue
            text = canvas.beginText(x, 800 - y)
            for run, rise in [(content, 0)] if isinstance(content, str) else content:
                text.setFont("Times-Roman", 7 if rise else 10)
                text.setRise(rise)
                text.textOut(run)
            canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def chemner_command(*arguments, **options):
    command = [sys.executable, "-m", "chemner", *map(str, arguments)]
    options.setdefault("input", "")
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
