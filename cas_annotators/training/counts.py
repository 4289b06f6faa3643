"""Count runs of words in a corpus and in terminologies, for the ranker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from cas_annotators.ellipsis.ranker.counts import (
    AND,
    EDGE,
    IN_TERMS,
    KINDS,
    STEPS_PER_DOUBLING,
    WHOLE_TERM,
    checksum,
    forms,
)
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import Arrays, write_arrays
from cas_annotators.training.corpus import END, Corpus

_LEAST = {1: 2, 2: 2, 3: 3, 4: 3}  # by the length of the run
_LONGEST_TERM = 5


def train_counts(paragraphs: Iterable[str], terms: Mapping[str, str], target: Path) -> int:
    """Write the table for this text and these terms, each with its kind. Return how many entries it has."""
    corpus = Corpus.of(_without_repeats(forms(paragraph)) for paragraph in paragraphs)
    table = {checksum(key): _step(count) for key, count in _in_text(corpus)}
    table.update((checksum(key), value) for key, value in _in_terms(terms))
    keys = np.array(sorted(table), np.uint32)
    arrays: Arrays = {
        "starts": np.searchsorted(keys >> 16, np.arange((1 << 16) + 1)).astype(np.uint32),
        "low": keys.astype(np.uint16),
        "values": np.array([table[key] for key in keys.tolist()], np.uint8),
    }
    write_arrays(target, arrays)
    return len(keys)


def _step(count: int) -> int:
    return round(float(np.log2(1 + count)) * STEPS_PER_DOUBLING)


def _without_repeats(words: list[str]) -> list[str]:
    """One mark for ", and"."""
    return [word for before, word in pairwise([EDGE, *words]) if word != AND or before != AND]


def _in_text(corpus: Corpus) -> Iterator[tuple[list[str], int]]:
    words = [EDGE if word == END else word for word in corpus.words]
    function_words = vocabulary(Knowledge()).function_class
    is_edge = np.array([word == EDGE for word in words])
    for size in (1, 2, 3):
        runs, counts = corpus.ngrams(size, _LEAST[size])
        kept = ~is_edge[runs].any(axis=1)
        for run, count in zip(runs[kept].tolist(), counts[kept].tolist(), strict=True):
            key = [words[i] for i in run]
            if size < 3 or not (key[0] == AND or key[2] == AND or key[0] in function_words or key[2] in function_words):
                yield key, count
    is_edge |= np.array([word in function_words for word in words])
    chunked = Corpus(words, np.where(is_edge[corpus.ids], 0, corpus.ids))
    for size in (2, 3, 4):
        runs, counts = chunked.ngrams(size, _LEAST[size])
        edges = (runs[:, 0] == 0).astype(int) + (runs[:, -1] == 0)
        kept = (edges >= max(1, size - 2)) & (edges < size) & (runs[:, 1:-1] != 0).all(axis=1)
        for run, count in zip(runs[kept].tolist(), counts[kept].tolist(), strict=True):
            yield [words[i] for i in run], count


def _in_terms(terms: Mapping[str, str]) -> Iterator[tuple[tuple[str, ...], int]]:
    kinds: dict[tuple[str, ...], int] = {}
    for term, kind in terms.items():
        key, value = tuple(forms(term)), KINDS.index(kind) + 1 if kind in KINDS else 1
        if key and AND not in key and EDGE not in key and kinds.get(key, 1) == 1:
            kinds[key] = value
    runs: Counter[tuple[str, ...]] = Counter()
    for key, value in kinds.items():
        runs.update(zip(key))
        runs.update(pairwise([EDGE, *key, EDGE]))
        if len(key) <= _LONGEST_TERM:
            yield (WHOLE_TERM, *key), value
    yield from (((IN_TERMS, *run), _step(count)) for run, count in runs.items() if count > 1 or EDGE not in run)
