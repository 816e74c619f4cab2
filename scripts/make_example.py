"""Write examples/paper.pdf: an invented one-page note, with text and vector drawings."""

from pathlib import Path

from rdkit import Chem
from rdkit.Chem import rdDepictor
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate

BOND = 17
FONT_SIZE = 10

TITLE = "Three analgesics by acylation and hydrolysis"
BEFORE = [
    "This note was invented to demonstrate chemner. It reports no real experiment.",
    "Salicylic acid (1) was warmed with acetic anhydride and a drop of H<sub>2</sub>SO<sub>4</sub>"
    " to give 2-acetoxybenzoic acid (2), better known as aspirin.<super>1</super> In the same way,"
    " 4-aminophenol in tetrahydrofuran (THF) gave N-(4-hydroxyphenyl)acetamide (3), and the THF was"
    " removed under reduced pressure.",
]
DRAWINGS = {
    "1": "OC(=O)c1ccccc1O",
    "2": "CC(=O)Oc1ccccc1C(=O)O",
    "3": "CC(=O)Nc1ccc(O)cc1",
    "4": "CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O",
}
AFTER = [
    "Figure 1. The starting acid and the three products.",
    "Hydrolysis of the methyl ester with LiOH gave (S)-2-(4-isobutylphenyl)propanoic acid (4). Each"
    " product was taken up in ethyl acetate, dried over MgSO<sub>4</sub> and filtered. Compound 3"
    " was stable on TiO<sub>2</sub> in daylight for a week, whereas compound 2 was not.",
]


class Scheme(Flowable):
    def wrap(self, width, _):
        self.width = width
        return width, 115

    def draw(self):
        for centre, (label, smiles) in zip((30, 130, 245, 390), DRAWINGS.items(), strict=True):
            draw_molecule(self.canv, smiles, complex(centre, 65))
            self.canv.setFont("Helvetica-Bold", FONT_SIZE)
            self.canv.drawCentredString(centre, 10, label)


def draw_molecule(canvas, smiles, centre):
    molecule = Chem.MolFromSmiles(smiles)
    Chem.Kekulize(molecule)
    rdDepictor.Compute2DCoords(molecule)
    rdDepictor.StraightenDepiction(molecule)
    Chem.WedgeMolBonds(molecule, molecule.GetConformer())
    points = [
        centre + complex(x, y) * BOND / 1.5 for x, y, _ in molecule.GetConformer().GetPositions()
    ]
    canvas.setLineWidth(0.7)
    canvas.setFont("Helvetica", FONT_SIZE)
    for bond in molecule.GetBonds():
        draw_bond(canvas, bond, points)
    for atom in molecule.GetAtoms():
        if atom.GetSymbol() != "C":
            draw_label(canvas, atom, points)


def draw_bond(canvas, bond, points):
    def line(start, end):
        canvas.line(start.real, start.imag, end.real, end.imag)

    start, end = points[bond.GetBeginAtomIdx()], points[bond.GetEndAtomIdx()]
    step = end - start
    start += step * 0.33 * (bond.GetBeginAtom().GetSymbol() != "C")
    end -= step * 0.33 * (bond.GetEndAtom().GetSymbol() != "C")
    across = step * 0.09j
    if bond.GetBondDir() != Chem.BondDir.NONE:
        bars = 60 if bond.GetBondDir() == Chem.BondDir.BEGINWEDGE else 6
        for along in (bar / bars for bar in range(1, bars + 1)):
            line(*(start + (step + side * 1.3 * across) * along for side in (1, -1)))
    elif bond.GetBondType() == Chem.BondType.SINGLE:
        line(start, end)
    elif bond.IsInRing():
        rings = bond.GetOwningMol().GetRingInfo().AtomRings()
        ring = next(ring for ring in rings if bond.GetBeginAtomIdx() in ring)
        middle = sum(points[index] for index in ring) / len(ring)
        line(start, end)
        line(start + (middle - start) * 0.2, end + (middle - end) * 0.2)
    else:
        line(start + across, end + across)
        line(start - across, end - across)


def draw_label(canvas, atom, points):
    at, symbol = points[atom.GetIdx()], atom.GetSymbol()
    pull = sum(points[other.GetIdx()] - at for other in atom.GetNeighbors())
    canvas.drawCentredString(at.real, at.imag - 0.36 * FONT_SIZE, symbol)
    if atom.GetTotalNumHs():
        is_stacked = atom.GetDegree() == 2 and abs(pull.imag) > abs(pull.real)
        away = (-9j if pull.imag > 0 else 9j) if is_stacked else (-7.5 if pull.real > 1 else 7.5)
        canvas.drawCentredString((at + away).real, (at + away).imag - 0.36 * FONT_SIZE, "H")


def main():
    styles = getSampleStyleSheet()
    body = styles["BodyText"].clone(
        "body", fontName="Times-Roman", fontSize=11, leading=14, spaceBefore=10
    )
    story = [
        Paragraph(TITLE, styles["Title"]),
        *(Paragraph(text, body) for text in BEFORE),
        Scheme(),
        *(Paragraph(text, body) for text in AFTER),
    ]
    path = Path(__file__).parent.parent / "examples" / "paper.pdf"
    SimpleDocTemplate(str(path), invariant=True, title=TITLE, author="").build(story)


if __name__ == "__main__":
    main()
