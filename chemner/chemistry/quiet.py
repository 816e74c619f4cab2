"""Muting RDKit's log within a scope."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rdkit import rdBase

_locks: dict[int, threading.Lock] = {}
_blocks: list[rdBase.BlockLogs] = []


@contextmanager
def quiet_rdkit() -> Iterator[None]:
    """The log is global, so the first thread in mutes it and the last one out restores it."""
    lock = _locks.setdefault(os.getpid(), threading.Lock())
    with lock:
        _blocks.append(_blocks[0] if _blocks else rdBase.BlockLogs())
    try:
        yield
    finally:
        with lock:
            _blocks.pop()
