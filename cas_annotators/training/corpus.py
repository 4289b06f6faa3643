"""Read the text and the phrase lists that models are trained on."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cas_annotators.errors import InputError
from cas_annotators.files.tables import lines
from cas_annotators.files.walk import list_files

_WORD = re.compile(r"\w+(?:[-']\w+)*\+?|[.,;:()]")
END = "\n"


def split_words(text: str) -> list[str]:
    """The lower-case words and marks of `text`. A hyphenated compound is one word."""
    return _WORD.findall(text.lower())


def read_paragraphs(paths: Iterable[Path]) -> Iterator[str]:
    """The lines of text files, and of the `text` of each record in JSON Lines files."""
    for path in list_files(paths):
        if ".jsonl" not in path.suffixes:
            yield from (line for _, line in lines(path))
            continue
        for number, line in lines(path):
            try:
                yield from json.loads(line)["text"].splitlines() if line.strip() else ()
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError(f'{path}, line {number}: not a JSON object with a "text"') from None


@dataclass(frozen=True)
class Corpus:
    """Text as indexes into its vocabulary, four bytes a word. `END`, word 0, follows each paragraph."""

    words: Sequence[str]
    ids: NDArray[np.int32]

    @classmethod
    def of(cls, paragraphs: Iterable[list[str]]) -> "Corpus":
        """Index paragraphs that are already split into words."""
        index: defaultdict[str, int] = defaultdict(count().__next__)
        ids = array("i", [index[END]])
        for paragraph in filter(None, paragraphs):
            ids.extend(map(index.__getitem__, paragraph))
            ids.append(0)
        return cls(list(index), np.frombuffer(ids, np.int32))

    def shuffled(self, seed: int) -> Iterator[list[str]]:
        """The paragraphs in a random order, so that no one source has the last word in training."""
        ends = np.flatnonzero(self.ids == 0)
        words = np.array(self.words, dtype=object)
        for i in np.random.default_rng(seed).permutation(len(ends) - 1):
            yield words[self.ids[ends[i] + 1 : ends[i + 1]]].tolist()

    def ngrams(self, size: int, least: int) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """The runs of `size` words seen at least `least` times, a row each, and their counts."""
        length = max(len(self.ids) - size + 1, 0)
        keys = np.zeros(length, np.uint64)
        for offset in range(size):
            keys *= np.uint64(0x9E3779B97F4A7C15)
            keys += self.ids[offset : offset + length].astype(np.uint64)
        _, starts, counts = np.unique(keys, return_index=True, return_counts=True)
        kept = counts >= least
        return self.ids[starts[kept, None] + np.arange(size)], counts[kept]
