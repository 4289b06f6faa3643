"""Read the start of every tag of a file at once, with numpy. A loop over the tags would take a fifth of a run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Bytes = NDArray[np.uint8]

_LONGEST_NAME = 80
_DIGITS = 10
# By a number's length, the worth of each of its digits.
_WORTHS = np.array(
    [[10 ** (size - 1 - at) if at < size else 0 for at in range(_DIGITS)] for size in range(_DIGITS + 1)]
)
# By a name's length, what clears the bytes after it.
_MASKS = np.tri(_LONGEST_NAME + 1, _LONGEST_NAME, -1, np.uint8)


class Scanner:
    """A text, as a byte for each character. Each method looks at many positions."""

    def __init__(self, data: bytes) -> None:
        self._padded = data + bytes(2 * _LONGEST_NAME)
        self._bytes = np.frombuffer(self._padded, np.uint8)

    def find_all(self, character: str, begin: int) -> Numbers:
        """Where a character stands, from `begin` on."""
        return np.flatnonzero(self._bytes[begin:] == ord(character)) + begin

    def is_any(self, positions: Numbers, characters: str) -> NDArray[np.bool_]:
        """Whether one of these characters stands there."""
        wanted = np.zeros(256, np.bool_)
        wanted[list(characters.encode())] = True
        return wanted[self._bytes[positions]]

    def words(self, positions: Numbers) -> tuple[list[str], Numbers, Numbers]:
        """What stands there up to a space: the distinct words, the number of each among those, and where each ends.

        A word that is too long is taken for an empty one.
        """
        rows = self._rows(positions, _LONGEST_NAME)
        lengths = (rows == ord(" ")).argmax(1)
        width = lengths.max(initial=1)
        words = (rows[:, :width] * _MASKS[:, :width].take(lengths, 0)).view(f"S{width}")[:, 0]
        firsts = np.flatnonzero(np.concatenate([[len(words) > 0], words[1:] != words[:-1]]))
        distinct: dict[bytes, int] = {}
        runs = np.array([distinct.setdefault(word, len(distinct)) for word in words[firsts].tolist()], np.int64)
        numbers = runs.repeat(np.diff(firsts, append=len(words)))
        return [word.decode("latin-1") for word in distinct], numbers, positions + lengths

    def attribute(self, positions: Numbers, name: str) -> tuple[Numbers, Numbers]:
        """The number in ` name="123"`, or -1 where something else stands, and where that attribute ends."""
        opening = f' {name}="'.encode()
        digits = self._rows(positions + len(opening), _DIGITS + 1) - np.uint8(ord("0"))
        lengths = (digits > 9).argmax(1)
        ends = positions + len(opening) + lengths
        is_there = (self._items(len(opening))[positions] == opening) & (lengths > 0) & (self._bytes[ends] == ord('"'))
        longest = lengths.max(initial=0)
        values = np.einsum("ij,ij->i", _WORTHS[:, :longest].take(lengths, 0), digits[:, :longest])
        return np.where(is_there, values, -1), np.where(is_there, ends + 1, positions)

    def _rows(self, positions: Numbers, width: int) -> Bytes:
        return self._items(width)[positions].view(np.uint8).reshape(-1, width)

    def _items(self, width: int) -> NDArray[Any]:
        """The `width` bytes from each position on, with no copy."""
        return np.ndarray((len(self._padded) - width + 1,), f"S{width}", self._padded, strides=(1,))
