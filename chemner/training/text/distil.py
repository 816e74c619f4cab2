"""A teacher's soft labels for unlabelled text."""

import hashlib
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from chemner.chemistry.elements import ELEMENT_PATTERN
from chemner.files import replacing
from chemner.model_folder import ModelFolder
from chemner.text.adapted_encoder import AdaptedEncoderEngine
from chemner.text.labels import OUTSIDE
from chemner.text.words import token_ends
from chemner.training.formats import Annotated
from chemner.training.text.examples import NO_KIND, Example, group_by_length
from chemner.training.text.materials import Lexicon
from chemner.training.text.unlabelled import read_unlabelled

_LONGEST_PASSAGE = 100
_SIGHTINGS = 2
_PLAIN_SHARE = 0.08
# With a two-letter element and a count, it is no gene's name.
_SURE_FORMULA = re.compile(
    rf"\b(?=\w*[a-z])(?=\w*\d)(?:(?:{ELEMENT_PATTERN}|D)(?:[2-9]|1\d)?){{2,}}\b"
)


def teacher_labelled(settings: dict[str, Any], lexicon: Lexicon) -> list[Example]:
    """Label each source once, and keep the result beside the checkpoint."""
    folder = ModelFolder.from_name(settings["distil"]["teacher"], task="text")
    teacher, device = None, "cuda" if torch.cuda.is_available() else "cpu"
    examples: list[Example] = []
    for name, budget in settings["distil"]["tokens"].items():
        key = hashlib.sha256(f"{folder.record['files']} {budget}".encode()).hexdigest()[:8]
        cache = Path(settings["cache"]) / f"{name}-{key}.npz"
        if not cache.exists():
            teacher = teacher or AdaptedEncoderEngine(folder, device=device)
            passages = _informative(Path(settings["folder"]), name, budget, lexicon)
            _label(list(passages), teacher, cache)
        examples += _read(cache)
    return examples


def _informative(data: Path, name: str, budget: int, lexicon: Lexicon) -> Iterator[Example]:
    """The teacher is slow, so it is shown passages with words that the student cannot know."""
    rng = random.Random(0)
    seen: Counter[str] = Counter()
    for text in read_unlabelled(data, name, rng):
        document = Example.from_annotated(Annotated(text, []))
        for passage in document.passages(_LONGEST_PASSAGE, rng, usual=10):
            words = {token.strip() for token in passage.tokens if token.strip().isalpha()}
            new = [
                w for w in words if len(w) > 1 and seen[w] < _SIGHTINGS and not lexicon.is_plain(w)
            ]
            if new or rng.random() < _PLAIN_SHARE:
                seen.update(new)
                budget -= len(passage.tokens)
                yield passage
        if budget <= 0:
            return


def _label(passages: list[Example], teacher: AdaptedEncoderEngine, cache: Path) -> None:
    groups = group_by_length(
        [(teacher.piece_count(p.tokens), p) for p in passages], 1536, random.Random(0)
    )
    sequences, tags, kinds = [], [], []
    for group in tqdm(groups, desc=f"labelling {cache.stem}", mininterval=2):
        sequences += [passage.tokens for passage in group]
        scores = teacher.score(sequences[-len(group) :])
        tags.append(np.exp(scores[0]).astype(np.float16))
        kinds.append(
            np.where(tags[-1][:, OUTSIDE] < 0.3, scores[1].argmax(1), NO_KIND).astype(np.int8)
        )
    cache.parent.mkdir(parents=True, exist_ok=True)
    spelled = np.frombuffer(json.dumps(sequences).encode(), np.uint8)
    with replacing(cache) as partial, partial.open("wb") as file:
        np.savez(file, tokens=spelled, tags=np.concatenate(tags), kinds=np.concatenate(kinds))


def _read(cache: Path) -> list[Example]:
    with np.load(cache) as stored:
        sequences = json.loads(stored["tokens"].tobytes())
        ends = np.cumsum([len(tokens) for tokens in sequences])[:-1]
        tags = np.split(stored["tags"].astype(np.float32), ends)
        kinds = np.split(stored["kinds"].astype(np.int64), ends)
    examples = list(map(Example, sequences, tags, kinds))
    for example in examples:
        _doubt_passed_formulae(example)
    return examples


def _doubt_passed_formulae(example: Example) -> None:
    """The teacher passes over some formulae, as in NMR data. The student is not to learn that."""
    for formula in _SURE_FORMULA.finditer("".join(example.tokens)):
        ends = token_ends(example.tokens)
        own = example.tags[
            ends.searchsorted(formula.start(), "right") : ends.searchsorted(formula.end()) + 1
        ]
        if own[:, OUTSIDE].mean() > 0.5:
            own[:] = 0
