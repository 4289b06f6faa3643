"""Convert between Python's offsets, which count characters, and XMI's, which count UTF-16 units."""

import re
from bisect import bisect_left

from cas_annotators.note import Span

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Offsets:
    """The two ways to count in one text."""

    def __init__(self, text: str) -> None:
        self._characters = [] if text.isascii() else [match.start() for match in _TWO_UNITS.finditer(text)]
        self._units = [position + count for count, position in enumerate(self._characters)]
        self.differ = bool(self._units)

    def to_xmi(self, begin: int, end: int) -> Span:
        """The span as XMI states it."""
        if not self._units:
            return begin, end
        return begin + bisect_left(self._characters, begin), end + bisect_left(self._characters, end)

    def to_python(self, begin: int, end: int) -> Span:
        """The span in characters. One that splits a surrogate pair grows to hold the whole character."""
        if not self._units:
            return begin, end
        return begin - bisect_left(self._units, begin), end - bisect_left(self._units, end - 1)
