"""Unlabelled text, and more sentences of Matscholar's kind made from it."""

import hashlib
import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from chemner.model_folder import ModelFolder
from chemner.output.writing import write_text
from chemner.text.tagger import Tagger
from chemner.training.compressed import read_unpacked
from chemner.training.formats import Annotated, read_json_lines
from chemner.training.text.materials import Lexicon, as_matscholar

_PLAIN_SHARE = 0.1
_AT_ONCE = 60


def read_unlabelled(data: Path, name: str, rng: random.Random) -> Iterator[str]:
    lines = read_unpacked(data / "text" / "unlabelled" / f"{name}.jsonl.xz").splitlines()
    rng.shuffle(lines)
    return (json.loads(line)["text"] for line in lines)


def more_matscholar(data: Path, settings: dict[str, Any], lexicon: Lexicon) -> list[Annotated]:
    """Sentences in Matscholar's spelling, labelled by a model that knows that corpus alone.

    They are kept in that model's folder.
    """
    teacher = ModelFolder.from_name(settings["teacher"], task="text")
    key = f"{teacher.record['files']} {settings['source']} {settings['sentences']}"
    cache = teacher.path / f"labelled-{hashlib.sha256(key.encode()).hexdigest()[:8]}.jsonl"
    if not cache.exists():
        sentences = islice(_sentences(data, settings["source"], lexicon), settings["sentences"])
        write_text(cache, _labelled(sorted(sentences, key=len), Tagger(teacher.path)))
    return read_json_lines(cache, None)


def _sentences(data: Path, source: str, lexicon: Lexicon) -> Iterator[str]:
    rng = random.Random(0)
    for text in read_unlabelled(data, source, rng):
        for sentence in re.split(r"\n|(?<=\.) (?=[A-Z])", text):
            is_telling = any(map(lexicon.is_chemical, re.findall("[A-Za-z]+", sentence)))
            is_garbled = re.search("[ÂÃÎâ]", sentence) is not None
            if (is_telling or rng.random() < _PLAIN_SHARE) and sentence.strip() and not is_garbled:
                yield as_matscholar(sentence)


def _labelled(sentences: list[str], tagger: Tagger) -> Iterator[str]:
    for first in tqdm(range(0, len(sentences), _AT_ONCE), "labelling", mininterval=2):
        batch, start = sentences[first : first + _AT_ONCE], 0
        mentions = tagger.tag("\n\n".join(batch))
        for text in batch:
            own = [m for m in mentions if start <= m.start < start + len(text)]
            spans = [{"start": m.start - start, "end": m.end - start} for m in own]
            yield json.dumps({"text": text, "spans": spans}) + "\n"
            start += len(text) + 2
