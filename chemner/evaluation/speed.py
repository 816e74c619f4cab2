"""Timing chemner beside a baseline, in one run."""

import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from chemner.errors import ChemnerError
from chemner.evaluation.molecules import IMAGE_SETS, read_image_set, same_molecule
from chemner.evaluation.spans import percent
from chemner.image.recognizer import Recognizer
from chemner.model_folder import ModelName
from chemner.text.tagger import Tagger
from chemner.training.corpora import read_corpus

_BASELINE = "sentence-transformers/allenai-specter"
_BASELINE_DOCUMENTS = 30
_STREAM = 100_000
_ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
# A child inherits its parent's peak memory, so a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

Row = dict[str, Any]


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _sentences(texts: list[str]) -> list[str]:
    return [sentence for text in texts for sentence in re.split(r"(?<=\.) (?=[A-Z])|\n", text)]


def text_speed(data: Path, model: ModelName) -> Iterator[Row]:
    """Each tagger is new, so that it has seen no word before."""
    texts = [document.text for document in read_corpus(data, "chemdner", "train")[:3000]]
    sentences = _sentences(texts[:_BASELINE_DOCUMENTS])
    baseline = _bert_rate(sentences)

    def row(name: str, rate: float) -> Row:
        return {
            "run": name,
            "words_per_second": round(rate),
            "times_baseline": round(rate / baseline, 1),
        }

    yield row("BERT-base, fp32 PyTorch, 1 thread", baseline)
    if find_spec("en_core_web_sm"):
        yield row("spaCy en_core_web_sm, NER alone, 1 thread", _spacy_rate(texts[:500]))
    for threads in (1, 2):
        results = Tagger(model, threads=threads).tag_many(texts)
        yield row(
            f"tag_many, threads={threads}", _words(texts) / _seconds(partial(deque, results, 0))
        )
    tagger, singles = Tagger(model), _sentences(texts[:500])
    yield row(
        "tag, a sentence a call",
        _words(singles) / _seconds(lambda: deque(map(tagger.tag, singles), 0)),
    )
    command = [sys.executable, "-m", "chemner", "tag", "--model", str(model)]
    lines = "".join(text.replace("\n", " ") + "\n" for text in texts).encode()
    yield row(
        "chemner tag --lines -j 1",
        _words(texts) / command_cost([*command, "--lines", "-j1"], lines)[0],
    )
    starts = [command_cost(command, sentences[0].encode())[0] for _ in range(5)]
    yield {
        "run": "chemner tag, one sentence from a cold start",
        "seconds": round(statistics.median(starts), 2),
    }


def text_memory(data: Path, model: ModelName) -> Iterator[Row]:
    """Repeats get new numbers and names, as a real stream would bring new words."""
    texts = [
        document.text.replace("\n", " ") for document in read_corpus(data, "chemdner", "train")
    ]
    for count in (_STREAM // 10, _STREAM):
        lines = "".join(
            f"{texts[i % len(texts)]} Sample {i} of {_made_up_word(i)}.\n" for i in range(count)
        )
        seconds, megabytes = command_cost(
            [sys.executable, "-m", "chemner", "tag", "--lines", "--model", str(model)],
            lines.encode(),
        )
        yield {"abstracts": count, "seconds": round(seconds, 1), "peak_megabytes": megabytes}


def _made_up_word(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number)) + "ol"


def command_cost(command: list[str], content: bytes) -> tuple[float, int]:
    """Seconds and peak megabytes."""
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        output = subprocess.check_output(
            [sys.executable, "-c", _LAUNCHER, *command], stdin=file
        ).split()
    return float(output[0]), round(int(output[1]) / (1e6 if sys.platform == "darwin" else 1e3))


def _bert_rate(sentences: list[str]) -> float:
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(_BASELINE, do_lower_case=False)
    encoder = AutoModel.from_pretrained(_BASELINE).eval()

    def run(texts: list[str]) -> None:
        ordered = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
        with torch.inference_mode():
            for start in range(0, len(ordered), 16):
                encoder(**tokenizer(ordered[start : start + 16], padding=True, return_tensors="pt"))

    run(sentences[:4])
    return _words(sentences) / _seconds(lambda: run(sentences))


def _spacy_rate(texts: list[str]) -> float:
    import spacy

    pipeline = spacy.load("en_core_web_sm", enable=["ner"])
    return _words(texts) / _seconds(lambda: deque(pipeline.pipe(texts, batch_size=32), 0))


def image_speed(data: Path, model: ModelName, count: int = 50) -> Iterator[Row]:
    """OSRA prints a line for each fragment, and is credited with the largest or with all."""
    if shutil.which("osra") is None:
        raise ChemnerError("the program osra is missing; on Debian, apt-get install osra")
    recognizer = Recognizer(model, threads=1)
    totals, paths = [0.0, 0.0], []
    for name in IMAGE_SETS:
        images = random.Random(0).sample(read_image_set(data, name, "tune"), count)
        paths += [str(image.path) for image in images]
        start = time.process_time()
        ours = [recognizer.recognize(image.path) for image in images]
        own_time = time.process_time() - start
        start = _children_seconds()
        theirs = [
            subprocess.run(
                ["osra", image.path], capture_output=True, text=True, env=_ONE_THREAD
            ).stdout.split()
            for image in images
        ]
        osra_time = _children_seconds() - start
        totals = [totals[0] + own_time, totals[1] + osra_time]
        yield {
            "set": name,
            "exact": percent(
                sum(
                    same_molecule(s.smiles if s else None, i.smiles)
                    for s, i in zip(ours, images, strict=True)
                ),
                count,
            ),
            "osra_exact": percent(
                sum(
                    any(
                        same_molecule(s, i.smiles)
                        for s in (max(lines, key=len, default=""), ".".join(lines))
                    )
                    for lines, i in zip(theirs, images, strict=True)
                ),
                count,
            ),
            "core_ms": round(1000 * own_time / count, 1),
            "osra_core_ms": round(1000 * osra_time / count),
            "times_osra": round(osra_time / own_time, 1),
        }
    megabytes = command_cost(
        [sys.executable, "-m", "chemner", "recognize", "--model", str(model), *paths], b""
    )[1]
    yield {"set": "all", "times_osra": round(totals[1] / totals[0], 1), "peak_megabytes": megabytes}


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
