"""Extracting from many files: on every core, past failures, and again after a kill."""

import base64
import json
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from chemner import __version__
from chemner.errors import ChemnerError, InputError
from chemner.files import Source, source_name
from chemner.output.jsonl import Outcome, from_record, to_record
from chemner.results import Extraction
from chemner.runtime import core_count


@dataclass(frozen=True)
class Job:
    """What to do with each file. Workers get this, and load the models once each."""

    text_model: str = "fast"
    image_model: str = "graph"
    pages: tuple[int, ...] | None = None
    use_ocr: bool = True

    def run(self, source: Source) -> Outcome:
        from chemner.extraction import Extractor

        extractor = Extractor(self.text_model, self.image_model, use_ocr=self.use_ocr)
        try:
            return extractor.extract(source, pages=self.pages)
        except InputError as error:
            return error
        except ChemnerError:
            raise
        except Exception as error:  # One strange file must not end a run of a million.
            return InputError(source_name(source), f"a fault in chemner: {error!r}")

    def fingerprint(self, path: str) -> str:
        """What must be unchanged for an earlier result to stand."""
        status = os.stat(path) if os.path.exists(path) else None
        return json.dumps(
            [path, status and (status.st_size, status.st_mtime_ns), asdict(self), __version__]
        )


def run_in_processes(
    paths: Sequence[str], job: Job, *, workers: int | None = None
) -> Iterator[Outcome]:
    """Give the outcomes in order. A file that kills its worker costs only that file."""
    workers = max(1, min(workers or core_count(), len(paths)))
    waiting = deque(paths)
    while waiting:
        running: deque[tuple[str, Future[Outcome]]] = deque()
        try:
            with _pool(workers) as pool:
                while waiting or running:
                    while waiting and len(running) < 16 * workers:
                        running.append((waiting[0], pool.submit(job.run, waiting[0])))
                        waiting.popleft()
                    yield running[0][1].result()
                    running.popleft()
        except BrokenProcessPool:
            waiting.extendleft(path for path, _ in reversed(running))
            for _ in range(min(workers, len(waiting))):
                yield _run_alone(waiting.popleft(), job)


def _run_alone(path: str, job: Job) -> Outcome:
    with _pool(1) as pool:
        try:
            return pool.submit(job.run, path).result()
        except BrokenProcessPool:
            return InputError(path, "reading it killed its worker, perhaps for want of memory")


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    # Ctrl-C ends a worker at once, and without a traceback of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def resumable(
    paths: Sequence[str], job: Job, output: Path, *, workers: int | None = None
) -> Iterator[Iterator[Outcome]]:
    """Note each outcome in a journal beside `output`, until the caller has used them all."""
    path = output.with_name(output.name + ".journal")
    try:
        with path.open("a+b") as journal:
            places = _finished(journal)
            keys = {source: job.fingerprint(source) for source in paths}
            remaining = [source for source in paths if keys[source] not in places]
            outcomes = run_in_processes(remaining, job, workers=workers)
            done = len(paths) - len(remaining)
            progress = tqdm(outcomes, total=len(paths), initial=done, unit="file", disable=None)
            for outcome in progress:
                places[keys[outcome.source]] = journal.seek(0, os.SEEK_END)
                journal.write(_entry(keys[outcome.source], outcome))
                journal.flush()
            yield (_read_entry(journal, places[keys[source]]) for source in paths)
    except OSError as error:
        raise ChemnerError(f"{path}: cannot be written ({error.strerror})") from error
    path.unlink()


def _finished(journal: BinaryIO) -> dict[str, int]:
    """Where each whole entry starts. A kill may have cut the last one short."""
    places, start = {}, journal.seek(0)
    for line in journal:
        if not line.endswith(b"\n"):
            break
        places[line.partition(b"\t")[0].decode(errors="replace")] = start
        start += len(line)
    journal.truncate(start)
    return places


def _entry(key: str, outcome: Outcome) -> bytes:
    structures = outcome.structures if isinstance(outcome, Extraction) else ()
    images = [base64.b64encode(structure.image or b"").decode() for structure in structures]
    return f"{key}\t{json.dumps([to_record(outcome), images])}\n".encode()


def _read_entry(journal: BinaryIO, place: int) -> Outcome:
    journal.seek(place)
    record, images = json.loads(journal.readline().partition(b"\t")[2])
    outcome = from_record(record)
    if isinstance(outcome, InputError):
        return outcome
    pairs = zip(outcome.structures, images, strict=True)
    return replace(
        outcome, structures=tuple(replace(s, image=base64.b64decode(png)) for s, png in pairs)
    )
