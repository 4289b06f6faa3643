"""What terminologies and medical text have taught of single words: which are alike, and which is a kind of which."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cas_annotators.models.store import Arrays, unpack_words
from cas_annotators.text.words import american, singular

ARRAYS = ("words", "meaning", "meaning_size", "usage", "term_kinds", "related_from", "related_to", "related_share")
TERM_KINDS = (("disease", "finding"), ("procedure", "test"), ("drug",), ("anatomy",), ("other",))
DRUG = 2  # its place in TERM_KINDS
UNKNOWN = 0  # the row of every word that is not listed
Floats = NDArray[np.float32]


def word_key(word: str) -> str:
    """The form under which a lower-case word is listed."""
    return "0" if word[0].isdigit() else american(singular(word))


class WordRelations:
    """A row for each word.

    `meaning` has a vector whose sum over a phrase is near that of its synonyms; `usage` one that is near those of
    words in like contexts; `term_kinds` says how often the word heads a term of each of `TERM_KINDS`.
    """

    def __init__(self, arrays: Arrays) -> None:
        words = unpack_words(arrays["words"])
        self._rows = dict(zip(words, range(len(words)), strict=True))
        self.meaning: Floats = arrays["meaning"] * arrays["meaning_size"].astype(np.float32)[:, None]
        self.usage: Floats = unit_rows(arrays["usage"].astype(np.float32))
        self.term_kinds: Floats = np.divide(arrays["term_kinds"], 255, dtype=np.float32)
        self._from, self._to, self._share = (arrays[f"related_{name}"] for name in ("from", "to", "share"))
        self.row = lru_cache(maxsize=50_000)(self._row)

    def _row(self, word: str) -> int:
        return self._rows.get(word_key(word), UNKNOWN)

    def rows(self, words: Iterable[str]) -> list[int]:
        """The row of each word."""
        return list(map(self.row, words))

    def related(self, heads: NDArray[np.intp]) -> Floats:
        """Two square tables for these rows, which are distinct and ascending.

        Of the terms with the column's head, the share that have a synonym with the row's head, and a broader term.
        """
        stops = self._from[heads + 1]
        sizes = stops - self._from[heads]
        columns = np.repeat(np.arange(len(heads)), sizes)
        entries = np.arange(len(columns)) + (stops - np.cumsum(sizes))[columns]
        others = self._to[entries]
        rows = np.minimum(np.searchsorted(heads, others), len(heads) - 1)
        found = heads[rows] == others
        tables = np.zeros((2, len(heads), len(heads)), np.float32)
        tables[:, rows[found], columns[found]] = self._share[entries[found]].T / 255
        return tables


def unit_rows(matrix: Floats) -> Floats:
    """Each row at length 1, or still zero."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", matrix, matrix) + np.float32(1e-12))
    return matrix / lengths[:, None]
