"""What the corpus, the terminologies and the spelling say about a word or a run of words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from cas_annotators.ellipsis.ranker.counts import AND, EDGE, Counts, forms
from cas_annotators.ellipsis.vectors import Vector, Vectors, unit
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

ABSENT = -99.0  # the value of a feature that does not apply
_LOG_CORPUS_SIZE = 25  # brings mutual information near its usual range; the trees do not depend on it
_CLASSES = ("determiner", "verb", "pronoun", "conjunction", "preposition")
_SHAPES = tuple(
    map(re.compile, (r"[A-Z]?[a-z]{3,}", r"[a-z-]{4,}", r"[a-z]+", r"\D*[A-Z].*\D", r"\D.*\d.*", r"[A-Z]+", r".*"))
)
_ENDINGS = tuple(
    re.compile(rf"..(?:{endings})$")
    for endings in (
        "al|ic|ous|ary|ory|ar|oid|ac|ile|ble|ive",
        "ed",
        "ent|ant",
        "ly",
        "ing",
        "ion|ity|ment|ness|nce|sis",
    )
)
_RUN_OF_ONE_CLASS = re.compile(r"([A-Z]+)|([a-z]+)|(\d+)")


@dataclass(frozen=True, slots=True)
class Profile:
    """A word or a run of words."""

    lower: str
    forms: tuple[str, ...]
    shape: str
    vector: Vector  # its own or, without one, the mean of its words'; zero if none is known
    known: bool  # whether it has a vector of its own
    traits: tuple[float, ...]


class Profiler:
    """Describes words, runs of words and the joins between them. It remembers the latest."""

    WORD_TRAITS = 13
    RUN_TRAITS = 8
    JOIN_TRAITS = 6

    def __init__(self, vectors: Vectors, counts: Counts) -> None:
        self.counts, self._vectors = counts, vectors
        self.fingerprint = vectors.fingerprint, counts.fingerprint
        self._classes = vocabulary(Knowledge()).function_class
        self.word = lru_cache(20_000)(self._word)
        self.run = lru_cache(20_000)(self._run)
        self.join = lru_cache(20_000)(self._join)

    def _word(self, text: str) -> Profile:
        lower, counts = text.lower(), self.counts
        pieces = tuple(form for form in forms(text) if form not in (AND, EDGE)) or (lower,)
        first, last = pieces[0], pieces[-1]
        own = self._vectors.get(lower)
        vector = self._mean([self._vectors.get(piece) for piece in pieces]) if own is None else own
        seen, in_terms = counts.in_text(last), counts.in_terms(last)
        function_class = self._classes.get(lower)
        traits = (
            seen,
            counts.in_text(last, EDGE) - seen,
            counts.in_text(EDGE, first) - counts.in_text(first),
            counts.in_text(EDGE, last, EDGE) - seen,
            counts.in_text(last, AND) - seen,
            counts.in_text(last, "of") - seen,
            counts.in_terms(last, EDGE) - in_terms,
            counts.in_terms(EDGE, first) - counts.in_terms(first),
            counts.kind(*pieces),
            next((place for place, shape in enumerate(_SHAPES) if shape.fullmatch(text)), 0),
            next((place for place, ending in enumerate(_ENDINGS) if ending.search(lower)), len(_ENDINGS)),
            _CLASSES.index(function_class) + 1 if function_class in _CLASSES else -(singular(lower) != lower),
            len(text),
        )
        shape = _RUN_OF_ONE_CLASS.sub(lambda run: " Aa0"[run.lastindex or 0], text.lower() if text.istitle() else text)
        return Profile(lower, pieces, shape, vector, own is not None, traits)

    def _run(self, texts: tuple[str, ...]) -> Profile:
        words, counts = [self.word(text) for text in texts], self.counts
        pieces = tuple(form for word in words for form in word.forms)
        lower = "-".join(word.lower for word in words)
        own = self._vectors.get(lower)
        joins = [self.cohesion(left.forms[-1], right.forms[0]) for left, right in pairwise(words)]
        traits = (
            len(words),
            counts.kind(*pieces),
            counts.in_text(*pieces) if len(pieces) <= 3 else ABSENT,
            counts.in_text(EDGE, *pieces, EDGE) if len(pieces) <= 2 else ABSENT,
            min(joins, default=ABSENT),
            sum(self._classes.get(word.lower) == "preposition" for word in words),
            max((word.traits[1] for word in words[:-1]), default=ABSENT),
            own is not None,
        )
        vector = self._mean([word.vector for word in words]) if own is None else own
        return Profile(lower, pieces, " ".join(word.shape for word in words), vector, own is not None, traits)

    def _join(self, left: tuple[str, ...], right: tuple[str, ...]) -> tuple[float, ...]:
        """How well the `forms` of `right` follow those of `left`."""
        counts = self.counts
        return (
            counts.in_text(left[-1], right[0]),
            self.cohesion(left[-1], right[0]),
            counts.in_terms(left[-1], right[0]),
            counts.in_text(*left[-2:], right[0]) if len(left) > 1 else ABSENT,
            counts.in_text(left[-1], *right[:2]) if len(right) > 1 else ABSENT,
            counts.kind(*left, *right) > 0,
        )

    def cohesion(self, left: str, right: str) -> float:
        """The pointwise mutual information of two neighbours, with a pair never seen counted as a fraction."""
        counts = self.counts
        together = counts.in_text(left, right)
        value = together - counts.in_text(left) - counts.in_text(right) + _LOG_CORPUS_SIZE
        return value if together else min(value - 2, 0.0)

    def _mean(self, vectors: Sequence[Vector | None]) -> Vector:
        return unit(sum((vector for vector in vectors if vector is not None), np.zeros(self._vectors.size, np.float32)))


def cosine(a: Profile | None, b: Profile | None) -> float:
    """The similarity of two profiles, if both have a vector."""
    return (float(a.vector.dot(b.vector)) or ABSENT) if a and b else ABSENT
