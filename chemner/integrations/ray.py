"""Corpus runs on Ray Data, written as Parquet."""

import dataclasses
import os
import types
import typing
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet
import ray
from tqdm import tqdm

from chemner.corpus import Job
from chemner.errors import ChemnerError, InputError
from chemner.files import replacing
from chemner.output.jsonl import to_record
from chemner.results import Extraction

_FILES_PER_TASK = 4
_RECORDS_PER_PART = 128
_SCALARS = {
    str: pyarrow.string(),
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    bool: pyarrow.bool_(),
}


def _arrow_type(hint: Any) -> pyarrow.DataType:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        return pyarrow.struct(
            [(name, _arrow_type(own)) for name, own in hints.items() if name != "image"]
        )
    if origin is typing.Literal:
        return pyarrow.string()
    if origin in (types.UnionType, typing.Union):
        return _arrow_type(arguments[0])
    return pyarrow.list_(_arrow_type(arguments[0])) if origin is tuple else _SCALARS[hint]


SCHEMA = pyarrow.schema(
    [
        ("format_version", pyarrow.int64()),
        *_arrow_type(Extraction),
        ("error", pyarrow.string()),
        ("fingerprint", pyarrow.string()),
    ]
)


class _Worker:
    """An actor. Its process loads the models once and keeps them."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        records = [
            to_record(self._job.run(row["path"]))
            | {"source": row["source"], "fingerprint": row["fingerprint"]}
            for row in batch.to_pylist()
        ]
        return pyarrow.Table.from_pylist(records, SCHEMA)


def extract_to_parquet(
    paths: Sequence[str],
    folder: Path,
    job: Job,
    *,
    address: str = "local",
    workers: int | None = None,
) -> list[InputError]:
    """Add what `folder` lacks, and give the files that failed. Every node must see the paths."""
    keys = {path: job.fingerprint(path) for path in paths}
    done = {row["source"]: row["fingerprint"] for row in _stored(folder)}
    if changed := [path for path in paths if done.get(path, keys[path]) != keys[path]]:
        raise ChemnerError(
            f"{folder}: holds {changed[0]} from another version or other options; use a new folder"
        )
    remaining = [
        {"source": path, "path": os.path.abspath(path), "fingerprint": keys[path]}
        for path in paths
        if path not in done
    ]
    if remaining:
        _connect(address, workers)
        size = min(workers or max(1, int(ray.cluster_resources().get("CPU", 1))), len(remaining))
        tasks = ray.data.from_items(
            remaining, override_num_blocks=-(-len(remaining) // _FILES_PER_TASK)
        )
        results = tasks.map_batches(
            _Worker,
            fn_constructor_args=(job,),
            batch_size=None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=size),
            num_cpus=1,
        )
        with tqdm(total=len(paths), initial=len(paths) - len(remaining), unit="file") as progress:
            # The driver writes each part whole, so that a kill leaves no half file behind.
            for part in results.iter_batches(batch_size=_RECORDS_PER_PART, batch_format="pyarrow"):
                with replacing(folder / f"part-{uuid.uuid4().hex}.parquet") as partial:
                    pyarrow.parquet.write_table(part, partial)
                progress.update(len(part))
    return [
        InputError(row["source"], row["error"])
        for row in _stored(folder)
        if row["error"] and row["source"] in keys
    ]


def _stored(folder: Path) -> list[dict[str, Any]]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        columns = ["source", "error", "fingerprint"]
        parts = (
            pyarrow.parquet.read_table(part, columns=columns)
            for part in sorted(folder.glob("*.parquet"))
        )
        return [row for part in parts for row in part.to_pylist()]
    except (OSError, pyarrow.ArrowException) as error:
        raise ChemnerError(
            f"{folder}: not a folder for chemner's Parquet files ({error})"
        ) from error


def _connect(address: str, workers: int | None) -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not ray.is_initialized():
        local = {"num_cpus": workers, "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        try:
            ray.init(address, logging_level="error", **(local if address == "local" else {}))
        except (ConnectionError, ValueError) as error:
            raise ChemnerError(f"{address}: no Ray cluster answers ({error})") from error
    ray.data.DataContext.get_current().enable_progress_bars = False
