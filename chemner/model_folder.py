"""A model is a folder: `model.json` beside its weights."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from chemner.errors import ChemnerError, ModelError
from chemner.files import replacing

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "models"
_SHIPPED_NAMES = {"fast": "text", "accurate": "text", "graph": "images", "image2smiles": "images"}

ModelName = str | os.PathLike[str]
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    record: dict[str, Any]

    @classmethod
    def from_name(cls, model: ModelName, *, task: str) -> "ModelFolder":
        """Open a shipped model by its name, or any other by its folder."""
        path = SHIPPED / model if model in _SHIPPED_NAMES else Path(model)
        if not (path / "model.json").is_file():
            names = ", ".join(name for name, own in _SHIPPED_NAMES.items() if own == task)
            raise ModelError(
                f"{model}: expected a shipped model for {task} ({names}) or a model's folder"
            )
        record = _record(path)
        if record["task"] != task:
            raise ModelError(f"{model}: expected a model for {task}, got one for {record['task']}")
        return cls(path, record)

    @property
    def architecture(self) -> str:
        return str(self.record["architecture"]["name"])

    def unknown(self) -> ModelError:
        return ModelError(
            f"{self.path}: unknown architecture {self.architecture!r}; upgrade chemner"
        )

    def read(self, name: str) -> bytes:
        """Read one of the model's files, checked against its recorded checksum."""
        try:
            content = (self.path / name).read_bytes()
        except OSError as error:
            raise ModelError(f"{self.path / name}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != self.record["files"].get(name):
            raise ModelError(f"{self.path / name}: damaged; its checksum is not model.json's")
        return content

    @contextmanager
    def trusting_record(self) -> Iterator[None]:
        """Load within this, so that a missing or wrong value is reported as damage."""
        try:
            yield
        except ChemnerError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise ModelError(f"{self.path / 'model.json'}: damaged ({error!r})") from error


def loaded_once(load: Callable[[ModelName], Loaded]) -> Callable[[ModelName], Loaded]:
    """Keep each model that `load` gives, until training writes its folder anew."""
    loaded: dict[str, tuple[int, Loaded]] = {}
    locks: dict[int, threading.Lock] = {}

    def get(model: ModelName) -> Loaded:
        key, stamp = os.fspath(model), 0
        if model not in _SHIPPED_NAMES:
            key = os.path.abspath(key)
            with suppress(OSError):
                stamp = os.stat(Path(key) / "model.json").st_mtime_ns
        # A lock for each process, since a fork may copy one that another thread holds.
        with locks.setdefault(os.getpid(), threading.Lock()):
            if key not in loaded or loaded[key][0] != stamp:
                loaded[key] = stamp, load(model)
            return loaded[key][1]

    return get


def write_model(path: Path, record: dict[str, Any], files: dict[str, bytes]) -> None:
    path.mkdir(parents=True, exist_ok=True)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    whole = {"format_version": FORMAT_VERSION, **record, "files": checksums}
    # No file of an earlier model is replaced until all the new ones are whole.
    with ExitStack() as stack:
        for name, content in ({"model.json": _encoded(whole)} | files).items():
            stack.enter_context(replacing(path / name)).write_bytes(content)


def update_record(path: Path, **fields: Any) -> None:
    with replacing(path / "model.json") as partial:
        partial.write_bytes(_encoded(_record(path) | fields))


def _encoded(record: dict[str, Any]) -> bytes:
    return (json.dumps(record, indent=2) + "\n").encode()


def _record(path: Path) -> dict[str, Any]:
    file = path / "model.json"
    try:
        record: dict[str, Any] = json.loads(file.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{file}: format {record['format_version']} is newer than this release reads "
                f"({FORMAT_VERSION}); upgrade chemner"
            )
        missing = {"task", "architecture", "files", "preprocessing"} - record.keys()
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise ModelError(f"{file}: not a chemner model record ({error!r})") from error
    if missing:
        raise ModelError(f"{file}: lacks {', '.join(sorted(missing))}")
    return record
