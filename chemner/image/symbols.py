"""What the graph network and its training agree on."""

import string
from enum import IntEnum

from chemner.chemistry.sketch import Stroke

BOND_LENGTH = 24
"""Images are rescaled so that a bond has about this many pixels."""

STRIDE = 4
LONGEST_BOND = 3.3 * BOND_LENGTH
BOX_UNIT = 8
BOX_REACH = 32
"""A cell gives its distance to each side of its label, up to this many pixels."""


class Mark(IntEnum):
    CORNER = 0
    LABEL = 1
    WORD = 2
    """Text that no bond reaches."""
    SQUIGGLE = 3


CHARGES = (0, 1, -1)

# The channels of the network's map.
PEAK = 0
OFFSET = slice(1, 3)
MARK = slice(3, 7)
CHARGE = slice(7, 10)
BOX = slice(10, 14)
MAP_CHANNELS = 14

# A pair's classes are the strokes, then the two that have a direction once more, reversed.
PAIR_CLASSES = (*((s, False) for s in Stroke), (Stroke.WEDGE, True), (Stroke.HASH, True))

ALPHABET = "\0" + string.ascii_letters + string.digits + "()[]+-=≡'*#·.,:″/?"
"""The reader's characters. The first is CTC's blank; the last stands for any other.

Two primes are one character, since they stand too close to have a blank between them.
"""
STRIP_HEIGHT = 24
STRIP_STRIDE = 2

SQUARE = 384
"""The side of the Image2SMILES paper's pictures."""
