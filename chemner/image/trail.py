"""Following an FG-SMILES on its drawing, token by token."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

START, END = "<start>", "<end>"
State = tuple[int, int, int, NDArray[np.int64]]


class Status(IntEnum):
    """What the sequence so far says of one cell of the picture."""

    UNSEEN = 0
    WRITTEN = 1
    AWAITED = 2
    """An open ring will close here."""
    CURRENT = 3
    BONDED = 4
    """Its bond to the current atom is written."""
    CLOSING = 5
    """It opened a ring that closes on the current atom."""
    NEXT = 6
    """A bracket or a bond symbol has just led here."""


def is_atom(token: str) -> bool:
    return token[0] == "[" or token.isalpha()


def stacked(states: Iterable[State]) -> dict[str, NDArray[np.int64]]:
    """The decoder's inputs, with one row for each state."""
    names = ("current", "pointed", "depths", "statuses")
    return dict(zip(names, map(np.array, zip(*states, strict=True)), strict=True))


class Trail:
    """Training and decoding both keep one, so the decoder is told the same in each."""

    def __init__(self, cell_count: int) -> None:
        self.tokens: list[str] = []
        self.atoms: list[int] = []
        """The cell of each atom, in the order written."""
        self.current = 0
        """The cell of the atom that the next one will be bonded to."""
        self.pointed = 0
        self._branches: list[int] = []
        self._rings: dict[str, tuple[int, int]] = {}
        self._bonded: list[list[int]] = [[] for _ in range(cell_count)]
        self._written = np.zeros(cell_count, np.int64)

    def state(self) -> State:
        """The current cell, the last one pointed at, the open branches, and each cell's status."""
        return self.current, self.pointed, len(self._branches), self._statuses()

    def add(self, token: str, cell: int) -> None:
        self.tokens.append(token)
        self.pointed = cell
        if is_atom(token):
            if self.atoms:
                self._join(self.current, cell)
            self.atoms.append(cell)
            self.current = cell
            self._written[cell] = Status.WRITTEN
        elif token in self._rings:
            self._join(self.current, self._rings.pop(token)[0])
        elif token.isdigit():
            self._rings[token] = self.current, cell
        elif token == "(":
            self._branches.append(self.current)
        elif token == ")" and self._branches:
            self.current = self._branches.pop()

    def _statuses(self) -> NDArray[np.int64]:
        found = self._written.copy()
        if not self.tokens:
            return found
        for opener, partner in self._rings.values():
            found[partner] = found[partner] or Status.AWAITED
            if self.current in (opener, partner):
                other = opener + partner - self.current
                found[other] = Status.BONDED if opener == self.current else Status.CLOSING
        for other in self._bonded[self.current]:
            found[other] = Status.BONDED
        if self.tokens[-1] in "(=#-/\\":
            found[self.pointed] = Status.NEXT
        found[self.current] = Status.CURRENT
        return found

    def _join(self, one: int, other: int) -> None:
        self._bonded[one].append(other)
        self._bonded[other].append(one)
