"""Time each feature through Python, the command line, HTTP and spaCy, and print a table.

Usage: python scripts/time_interfaces.py DATA PDF [FEATURE...]

Each cell has a new process, so that no cache is warm for the large input. The command line's time
includes its start. The others first answer the small input once, untimed.
"""

import json
import lzma
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path

import httpx

import chemner

SENTENCE = "The residue was taken up in ethyl acetate, washed with brine and dried over Na2SO4."
COMMAND = [sys.executable, "-m", "chemner"]


def features(data, pdf):
    """For each: the function, its options, the small input, the large input and its name."""
    with lzma.open(data / "text/unlabelled/organic-procedures.jsonl.xz") as lines:
        texts = [" ".join(json.loads(line)["text"].split()) for line in lines]
    images = sorted((data / "images/trec/images").iterdir())
    pages = sorted((data / "documents/pages/images").iterdir())
    decoder, accurate = {"model": "image2smiles"}, {"model": "accurate"}
    paper = Path(__file__).parent.parent / "examples/paper.pdf"
    return {
        "tag": ("tag", {}, [SENTENCE], ["\n\n".join(texts[:2500])]),
        "tag_many": ("tag", {}, [SENTENCE], texts[:5000]),
        "tag, resolve": ("tag", {"resolve": True}, [SENTENCE], texts[:1500]),
        "tag, accurate": ("tag", accurate, [SENTENCE], texts[:250]),
        "recognize": ("recognize", {}, images[:1], images[1:401]),
        "recognize, image2smiles": ("recognize", decoder, images[:1], images[1:101]),
        "find_structures": ("find", {}, pages[:1], pages[1:21]),
        "extract": ("extract", {}, [paper], [pdf]),
    }


def timed(call, small, large):
    def seconds(items):
        start = time.perf_counter()
        call(items)
        return time.perf_counter() - start

    seconds(small)
    return statistics.median(seconds(small) for _ in range(3)), seconds(large)


def python(function, options, small, large):
    def find(images):
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(chemner.find_structures, images))

    many = {"tag": "tag_many", "recognize": "recognize_images", "extract": "extract_many"}
    call = getattr(chemner, many[function]) if function in many else find
    return timed(lambda items: deque(call(items, **options), 0), small, large)


def command_line(function, options, small, large):
    flags = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()
    ]

    def call(items):
        with tempfile.TemporaryFile("w+", encoding="utf-8") as text:
            if function == "tag":
                text.write("\n".join(items))
                text.seek(0)
                items = ["--lines"] * (len(items) > 1)
            words = ["recognize", "--all"] if function == "find" else [function]
            command = [*COMMAND, *words, *flags, *items]
            subprocess.run(command, stdin=text, stdout=subprocess.DEVNULL, check=True)

    return timed(call, small, large)


@contextmanager
def server(flags):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*COMMAND, "serve", f"--port={port}", *flags]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx.ConnectError):
                    client.get("/")
                    break
                time.sleep(0.1)
            yield client
        finally:
            process.terminate()


def http(function, options, small, large):
    if function == "find":
        return None
    kind = "text" if function == "tag" else "image"
    flags = [f"--{kind}-model={options['model']}"] if "model" in options else []
    with server(flags) as client, ThreadPoolExecutor(2) as pool:

        def send(path):
            client.post(f"/api/{function}", content=path.read_bytes()).raise_for_status().json()

        def call(items):
            if function != "tag":
                return list(pool.map(send, items))
            body = {"texts": items, "resolve": "resolve" in options}
            return client.post("/api/tag_many", json=body).raise_for_status().json()

        return timed(call, small, large)


def spacy_pipeline(function, options, small, large):
    if function != "tag":
        return None
    import spacy

    import chemner.integrations.spacy  # noqa: F401

    nlp = spacy.blank("en")
    nlp.max_length = 10**8
    nlp.add_pipe("chemner", config=options)
    start = time.perf_counter()
    docs = list(map(nlp.make_doc, large))
    tokenising = time.perf_counter() - start
    return *timed(lambda items: deque(nlp.pipe(items), 0), small, docs), tokenising


def main():
    chosen = features(Path(sys.argv[1]), Path(sys.argv[2]))
    print("| Feature | Input | Python | Command line | HTTP | spaCy |\n|---|---|--:|--:|--:|--:|")
    for name in sys.argv[3:] or chosen:
        cells = []
        for interface in (python, command_line, http, spacy_pipeline):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                cells.append(fresh.submit(interface, *chosen[name]).result())
        small = [f"{1000 * cell[0]:,.1f} ms" if cell else "" for cell in cells]
        large = [f"{cell[1]:.1f} s, {cell[1] / cells[0][1]:.2f}×" if cell else "" for cell in cells]
        large[3] += f" (+{cells[3][2]:.1f} s)" if cells[3] else ""
        items = chosen[name][3]
        size = f"{len(items):,}"
        if isinstance(items[0], str):
            size += f" of {sum(len(text.split()) for text in items):,} words in all"
        print(
            f"| {name} | small | {' | '.join(small)} |\n| | {size} | {' | '.join(large)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
