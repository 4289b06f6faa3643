"""How often runs of words occur in a corpus and in terminologies, kept under their checksums."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize
from zlib import crc32

from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import read_arrays
from cas_annotators.text.words import singular

FILE = "counts.npz"
STEPS_PER_DOUBLING = 4
KINDS = ("other", "anatomy", "disease", "finding", "procedure", "test", "drug")
EDGE = "|"  # where a noun phrase must begin or end
AND = "&"
IN_TERMS = "T"  # starts the key of a count in the terminologies
WHOLE_TERM = "="  # starts the key of a term, whose value is one more than its place in KINDS

_PIECE = re.compile(r"[^\W_]+|[.,;:()]")


def forms(text: str) -> list[str]:
    """The words of `text` as they are counted: singular, cut at hyphens, without determiners."""
    return [form for form in map(_form, _PIECE.findall(normalize("NFC", text.lower()))) if form]


@lru_cache(maxsize=100_000)
def _form(piece: str) -> str:
    if piece in ("and", "or", ","):
        return AND
    kind = vocabulary(Knowledge()).function_class.get(piece)
    if kind == "determiner":
        return ""
    if not piece.isalnum() or kind not in (None, "preposition"):
        return EDGE
    return "0" if piece.isdigit() and len(piece) > 2 else singular(piece)


def checksum(key: Iterable[str]) -> int:
    """What stands for a run of words in the table."""
    return crc32(" ".join(key).encode())


class Counts:
    """The table that `train vectors` writes. About one unseen key in a thousand collides with a seen one."""

    def __init__(self, path: Path) -> None:
        arrays = read_arrays(path, "starts", "low", "values")
        self._starts, self._low, self._values = (array.data for array in arrays.values())
        self.fingerprint = crc32(self._starts)

    def _value(self, key: Iterable[str]) -> int:
        high, low = divmod(checksum(key), 1 << 16)
        end = self._starts[high + 1]
        place = bisect_left(self._low, low, self._starts[high], end)
        return self._values[place] if place < end and self._low[place] == low else 0

    def in_text(self, *words: str) -> float:
        """log2(1 + count) of up to three `forms` in the corpus; an `EDGE` may stand at either end of one or two."""
        return self._value(words) / STEPS_PER_DOUBLING

    def in_terms(self, *words: str) -> float:
        """log2(1 + count) of one or two `forms` in the terminologies; one of two may be an `EDGE`."""
        return self._value((IN_TERMS, *words)) / STEPS_PER_DOUBLING

    def kind(self, *words: str) -> int:
        """0 if these `forms` are no term, else one more than the place of the term's kind in `KINDS`."""
        return self._value((WHOLE_TERM, *words))


@cache
def load_counts(path: Path) -> Counts:
    """The table at `path`, read once."""
    return Counts(path)
