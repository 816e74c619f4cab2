"""Count what `image2smiles` would mend and spoil, if it overruled `graph` where that is unsure.

Usage: python scripts/second_opinion.py DATA

It uses the tuning splits. The decoder overrules where it is surer than both `graph` and a floor.
"""

import sys
from pathlib import Path

import chemner
from chemner.evaluation.molecules import IMAGE_SETS, read_image_set, same_molecule

UNSURE = 0.9


def main():
    data, cases = Path(sys.argv[1]), []
    images = [
        image for name in (*IMAGE_SETS, "usan") for image in read_image_set(data, name, "tune")
    ]
    for image, first in zip(images, chemner.recognize_images(i.path for i in images), strict=True):
        if first and first.confidence < UNSURE:
            second = chemner.recognize_image(image.path, model="image2smiles")
            was, now = (same_molecule(s.smiles, image.smiles) for s in (first, second))
            is_surer = not second.problem and second.confidence > first.confidence
            cases.append((second.confidence * is_surer, now - was))
    print(f"graph is unsure of {len(cases)} of {len(images)} images")
    for floor in (0.3, 0.5, 0.7, 0.85, 0.95):
        changes = [change for confidence, change in cases if confidence > floor]
        print(f"floor {floor}: {changes.count(1)} mended, {changes.count(-1)} spoiled")


if __name__ == "__main__":
    main()
