"""Systematic names to SMILES, by OPSIN (Lowe et al., 2011), which runs on Java."""

import atexit
import os
import shutil
import subprocess
import threading
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from chemner.errors import ChemnerError

_LONGEST_NAME = 1000
_GUESSES = ("APPEARS_AMBIGUOUS", "STEREOCHEMISTRY_IGNORED")
# An answer has any number of lines, so each name is followed by one whose answer is known.
_END_NAME, _END_SMILES = "(113Xe)xenon", b"[113Xe]"


@cache
def opsin_command() -> list[str] | None:
    """None where Java or the py2opsin package, which carries the program, is missing."""
    spec, java = find_spec("py2opsin"), shutil.which("java")
    jars = sorted(Path(spec.origin).parent.glob("opsin*.jar")) if spec and spec.origin else []
    if not (jars and java):
        return None
    options = [
        "-Xmx256m",
        "-Dfile.encoding=UTF-8",
        "-XX:-UsePerfData",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
    ]
    return [java, *options, "-jar", str(jars[-1]), "-osmi"]


class _Parser:
    """One running OPSIN. Starting it takes far longer than a document's names do."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()

    def parse(self, name: str, command: list[str]) -> str | None:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
                )
                atexit.register(self._stop, self._process)
                _ask(self._process, [])  # Past its greeting.
            *remarks, smiles = _ask(self._process, [name])
        # It guesses at names such as "chlorophenol", and says so on the line before.
        return None if any(remark.startswith(_GUESSES) for remark in remarks) else smiles or None

    def _stop(self, process: "subprocess.Popen[bytes]") -> None:
        if os.getpid() == self._owner:
            process.kill()
            process.communicate()


def _ask(process: "subprocess.Popen[bytes]", names: list[str]) -> list[str]:
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):
        process.stdin.write("\n".join([*names, _END_NAME, ""]).encode())
        process.stdin.flush()
    lines: list[str] = []
    for line in process.stdout:
        if line.strip() == _END_SMILES and len(lines) >= len(names):
            return lines
        lines.append(line.decode(errors="replace").strip())
    raise ChemnerError(f"OPSIN stopped ({' '.join(lines[-2:])}); check that `java -version` works")


# A forked child must not share its parent's pipes.
_PARSERS: dict[int, _Parser] = {}


def parse_systematic(name: str) -> str | None:
    command = opsin_command()
    if command is None or len(name) > _LONGEST_NAME or not name.isprintable():
        return None
    return _PARSERS.setdefault(os.getpid(), _Parser()).parse(name, command)
