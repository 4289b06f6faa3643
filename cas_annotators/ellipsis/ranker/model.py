"""The learned scorer: gradient-boosted trees, evaluated with numpy."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cas_annotators.ellipsis import vectors
from cas_annotators.ellipsis.chunks import Chunks
from cas_annotators.ellipsis.ranker import counts
from cas_annotators.ellipsis.ranker.candidates import Candidate, candidates, settle
from cas_annotators.ellipsis.ranker.features import describe
from cas_annotators.ellipsis.ranker.profiles import Profiler
from cas_annotators.errors import InputError
from cas_annotators.models.store import Arrays, locate, read_arrays
from cas_annotators.note import Span

FILE = "ranker.npz"
MOST_STEPS = 12

_RELEASED_VECTORS = "vectors-0.1.0.npz"  # a ranker that a user trained then may rest on them


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in flat arrays. A node's children are neighbours, and a leaf leads back to itself."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: NDArray[np.float32]
    child: NDArray[np.int32]  # taken if the feature is at most the threshold; else the node after it
    value: NDArray[np.float32]
    depth: NDArray[np.int32]

    def score(self, rows: NDArray[np.float32]) -> NDArray[np.float64]:
        """The sum of the leaves that each row reaches."""
        nodes = self.roots.astype(np.intp)  # `take` would convert any other type each time
        starts = np.arange(len(rows))[:, None] * rows.shape[1]
        for _ in range(int(self.depth)):
            is_over = rows.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = np.add(self.child.take(nodes), is_over, dtype=np.intp)
        return np.asarray(self.value.take(nodes).sum(axis=1, dtype=np.float64))


@dataclass(frozen=True)
class Ranker:
    """Chooses among the ways to read a phrase."""

    trees: Trees
    profiler: Profiler

    def rank(self, chunks: Chunks, found: list[Candidate]) -> NDArray[np.float64]:
        """A score for each candidate. Their softmax is each one's probability."""
        return self.trees.score(describe(chunks, found, self.profiler))

    def coordinations(self, chunks: Chunks) -> list[tuple[Span, ...]]:
        """Settle the best candidate until no conjunction is left. Step `MOST_STEPS` takes all the rest as one list."""
        settled: list[tuple[Span, ...]] = []
        for step in range(1, MOST_STEPS + 1):
            if not chunks.marks:
                break
            found = candidates(chunks)
            if step == MOST_STEPS:
                found = [candidate for candidate in found if candidate.last - candidate.first == len(chunks.marks)]
            chunks, coordinations = settle(chunks, found[int(self.rank(chunks, found).argmax())])
            settled += coordinations
        return settled


def load_profiler(model: Path | None) -> Profiler:
    """The vectors and counts in the folder `model`, or the shipped ones."""
    return Profiler(vectors.load_vectors(locate(vectors.FILE, model)), counts.load_counts(locate(counts.FILE, model)))


def stored_form(ranker: Ranker) -> Arrays:
    """What `load_ranker` reads."""
    return {**vars(ranker.trees), "trained_with": np.array(ranker.profiler.fingerprint)}


@cache
def load_ranker(model: Path | None) -> Ranker:
    """The ranker in the folder `model` or, without one, the shipped ranker with the shipped vectors and counts."""
    path = locate(FILE, model)
    arrays = dict(read_arrays(path, "trained_with", *Trees.__annotations__))
    profiler, trained_with = load_profiler(path.parent), tuple(arrays.pop("trained_with"))
    if trained_with != profiler.fingerprint and not (path.parent / vectors.FILE).exists():
        profiler = Profiler(vectors.load_vectors(locate(_RELEASED_VECTORS, None)), profiler.counts)
    if trained_with != profiler.fingerprint:
        raise InputError(f"{path} was trained with other vectors or counts than it now has; run `train ranker` again")
    return Ranker(Trees(**arrays), profiler)
