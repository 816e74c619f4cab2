"""Fitting a trained model's confidence to how often it is right on the tuning data."""

from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from chemner.model_folder import ModelFolder, update_record

_BANDS = 24


def calibrate(folder: Path, data: Path, settings: dict[str, Any]) -> None:
    fit = _fit_text if "corpora" in settings else _fit_images
    update_record(folder, calibration=fit(folder, data, settings))


def _fit_text(folder: Path, data: Path, settings: dict[str, Any]) -> dict[str, list[float]]:
    """A rising line through the precision of each band of scores."""
    from sklearn.isotonic import IsotonicRegression

    from chemner.text.tagger import Tagger
    from chemner.training.corpora import read_corpus

    update_record(folder, calibration={"from": [0, 1], "to": [0, 1]})
    tagger, scored = Tagger(folder), []
    for name in settings["corpora"]:
        for document in tqdm(
            read_corpus(data, name, "dev")[: settings.get("most")],
            desc=f"calibrating on {name}",
            mininterval=2,
        ):
            gold = {span[:2] for span in document.spans}
            scored += [(m.confidence, (m.start, m.end) in gold) for m in tagger.tag(document.text)]
    bands = [
        band.mean(0)
        for band in np.array_split(np.array(sorted(scored, key=lambda s: s[0])), _BANDS)
        if len(band)
    ]
    scores, precisions = np.array(bands).T
    rising = IsotonicRegression().fit_transform(scores, precisions)
    return {"from": scores.round(4).tolist(), "to": rising.round(4).tolist()}


def _fit_images(folder: Path, data: Path, settings: dict[str, Any]) -> dict[str, float]:
    """A logistic model of the evidence. Each set weighs as the root of its size."""
    from sklearn.linear_model import LogisticRegression

    from chemner.evaluation.molecules import read_image_set, same_molecule
    from chemner.image.graph import GraphEngine
    from chemner.image.loading import load_ink

    engine = GraphEngine(ModelFolder.from_name(folder, task="images"), device="cpu")
    evidence, is_right, weights = [], [], []
    for name, most in settings["sets"].items():
        images = read_image_set(data, name, "tune")
        images = images[:: -(-len(images) // most)]
        for image in tqdm(images, desc=f"calibrating on {name}", mininterval=2):
            found = engine.recognize(load_ink(image.path))
            if found and found.structure.smiles and not found.structure.problem:
                evidence.append(found.evidence)
                is_right.append(same_molecule(found.structure.smiles, image.smiles))
                weights.append(len(images) ** -0.5)
    table = [list(row.values()) for row in evidence]
    model = LogisticRegression(C=0.5, max_iter=1000).fit(
        table, is_right, weights / np.mean(weights)
    )
    fitted = zip(["bias", *evidence[0]], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 4) for name, weight in fitted}
