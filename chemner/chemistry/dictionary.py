"""Trivial and drug names to InChI, through an index of PubChem's synonyms that is built once."""

import hashlib
import os
import re
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from chemner.chemistry.pubchem import pubchem_rows, pubchem_tables
from chemner.errors import ChemnerError
from chemner.files import replacing

_INDEX_VERSION = 1
# PubChem lists polymers under their monomers, and holds catalogue numbers and inverted names.
_USEFUL_NAME = re.compile(r"(?!poly)(?!.*(?:, |;|\d{5}))(?=.*[a-z]{3}).{3,80}")
_connections = threading.local()
_building: dict[int, threading.Lock] = {}


def look_up(name: str) -> str | None:
    if getattr(_connections, "owner", None) != os.getpid():
        _connections.index = _open_index()
        _connections.owner = os.getpid()
    if _connections.index is None:
        return None
    query = "SELECT inchi FROM names JOIN compounds ON compound = id WHERE name = ?"
    row = _connections.index.execute(query, (name.lower(),)).fetchone()
    return row[0] if row else None


def _open_index() -> sqlite3.Connection | None:
    tables = pubchem_tables()
    if not tables:
        return None
    sizes = [_INDEX_VERSION, *(table.stat().st_size for table in tables)]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "chemner"
    path = cache / f"names-{hashlib.sha256(str(sizes).encode()).hexdigest()[:12]}.sqlite"
    try:
        with _building.setdefault(os.getpid(), threading.Lock()):
            if not path.exists():
                cache.mkdir(parents=True, exist_ok=True)
                with replacing(path) as partial:
                    _build(partial)
        return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
    except (OSError, sqlite3.Error) as error:
        raise ChemnerError(
            f"{path}: cannot write the index of names ({error}); set XDG_CACHE_HOME to a folder "
            "that you can write"
        ) from error


def _build(path: Path) -> None:
    compounds: dict[str, int] = {}
    preferred: dict[str, int | None] = {}
    synonyms: dict[str, int | None] = {}
    for row in pubchem_rows():
        number = compounds.setdefault(row.inchi, len(compounds))
        for names, owners in ((row.names[:1], preferred), (row.names[1:], synonyms)):
            for name in filter(_USEFUL_NAME.fullmatch, names):
                # A name that two compounds share names neither.
                owners[name] = number if owners.get(name, number) == number else None
    with closing(sqlite3.connect(path)) as index, index:
        index.execute("CREATE TABLE compounds (inchi TEXT, id INTEGER PRIMARY KEY)")
        index.execute("CREATE TABLE names (name TEXT PRIMARY KEY, compound INTEGER) WITHOUT ROWID")
        index.executemany("INSERT INTO compounds VALUES (?, ?)", compounds.items())
        index.executemany("INSERT INTO names VALUES (?, ?)", sorted((synonyms | preferred).items()))
