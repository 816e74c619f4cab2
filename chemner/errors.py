"""The errors that chemner raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class ChemnerError(Exception):
    """The base of every error that chemner raises on purpose."""


class InputError(ChemnerError):
    """Input that cannot be read. The message names the file and the cause."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(source, cause)
        self.source = source
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class ModelError(ChemnerError):
    """A model that is unknown, damaged, made for another task, or of a newer format."""


class DeviceError(ChemnerError, ValueError):
    """A device that is unknown, or not installed."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ChemnerError(
            f'this needs {error.name}: in a clone of chemner, run pip install ".[{extra}]"'
        ) from error
