"""The ranker's view of a candidate: its conjuncts, what they share, and the joins that it would make."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cas_annotators.ellipsis.chunks import Chunks, Mark, Word
from cas_annotators.ellipsis.ranker.candidates import Candidate
from cas_annotators.ellipsis.ranker.counts import AND
from cas_annotators.ellipsis.ranker.profiles import ABSENT, Profile, Profiler, cosine

_MEMBERS_SAMPLED = 4  # of those in the middle of a list
_COMPARED = 8  # the first features of a row are also given relative to the best of its rivals


@dataclass(frozen=True, slots=True)
class _Run:
    """Words next to each other, described one by one and together."""

    words: Sequence[Word]
    each: list[Profile]
    whole: Profile | None
    first: Profile | None
    last: Profile | None


@dataclass(frozen=True, slots=True)
class _Side:
    """A chunk at one end of a coordination, cut into its conjunct and the words that are shared."""

    conjunct: _Run
    shared: _Run
    features: list[float]


def describe(chunks: Chunks, found: Sequence[Candidate], profiler: Profiler) -> NDArray[np.float32]:
    """A row of features for each candidate."""
    describer = _Describer(chunks, profiler)
    rows = np.array([describer.row(candidate) for candidate in found], np.float32)
    reaches = np.array([candidate.first * len(chunks.words) + candidate.last for candidate in found])
    relative = rows[:, :_COMPARED].copy()
    for reach in set(reaches.tolist()):
        rivals = reaches == reach
        relative[rivals] -= relative[rivals].max(axis=0)
    return np.hstack([rows, relative])


class _Describer:
    def __init__(self, chunks: Chunks, profiler: Profiler) -> None:
        self._chunks, self._profiler = chunks, profiler
        self._lefts: dict[tuple[int, int], _Side] = {}
        self._rights: dict[tuple[int, int], _Side] = {}
        self._reaches: dict[tuple[int, int], tuple[list[_Run], list[float]]] = {}

    def row(self, candidate: Candidate) -> list[float]:
        first, begin, last, end = candidate
        if (first, begin) not in self._lefts:
            self._lefts[first, begin] = self._left(self._chunks.words[first], begin)
        if (last, end) not in self._rights:
            self._rights[last, end] = self._right(self._chunks.words[last], end or len(self._chunks.words[last]))
        if (first, last) not in self._reaches:
            self._reaches[first, last] = self._reach(first, last)
        left, right, (middle, reach) = self._lefts[first, begin], self._rights[last, end], self._reaches[first, last]
        return [
            *self._likeness(left, right),
            *self._joins(left, right),
            *self._members(left, middle, right),
            *left.features,
            *right.features,
            *reach,
            not end,
        ]

    def _run(self, words: Sequence[Word]) -> _Run:
        if not words:
            return _Run(words, [], None, None, None)
        texts = tuple(word.text for word in words)
        each = [self._profiler.word(text) for text in texts]
        return _Run(words, each, self._profiler.run(texts), each[0], each[-1])

    def _left(self, chunk: Sequence[Word], begin: int) -> _Side:
        shared, conjunct = self._run(chunk[:begin]), self._run(chunk[begin:])
        features = [
            *_run_traits(shared),
            *_run_traits(conjunct),
            *_word_traits(shared.last, conjunct.first, conjunct.last),
            *self._join(shared.whole, conjunct.whole),
            *_spelling(conjunct.words),
            cosine(shared.last, conjunct.first),
            any(word.stands_in for word in shared.words),
        ]
        return _Side(conjunct, shared, features)

    def _right(self, chunk: Sequence[Word], end: int) -> _Side:
        conjunct, shared = self._run(chunk[:end]), self._run(chunk[end:])
        features = [
            *_run_traits(shared),
            *_run_traits(conjunct),
            *_word_traits(conjunct.first, conjunct.last, shared.first, shared.last),
            *self._join(conjunct.whole, shared.whole),
            *_spelling(conjunct.words),
            cosine(conjunct.last, shared.first),
            any(word.stands_in for word in shared.words),
            chunk[end].glued if shared.words else ABSENT,
            chunk[end].determined if shared.words else ABSENT,
            any(word.glued for word in shared.words[1:]),
            self._profiler.counts.kind(*self._profiler.run(tuple(word.text for word in chunk)).forms),
        ]
        return _Side(conjunct, shared, features)

    def _reach(self, first: int, last: int) -> tuple[list[_Run], list[float]]:
        """Some members from the middle of the list, and the features that no choice of its two edges changes."""
        words, marks = self._chunks.words, self._chunks.marks
        inner = words[first + 1 : last]
        sampled = sorted(inner, key=len)[-_MEMBERS_SAMPLED:]
        middle = [self._run(chunk) for chunk in sampled]
        word, head, tail = self._profiler.word, self._run(words[first]), self._run(words[last])
        features = [
            *self._join(tail.whole, head.whole),  # high for an inverted term: "carcinoma, squamous cell"
            len(inner),
            max(map(len, inner), default=0),
            marks[first],
            marks[last - 1],
            sum(mark != Mark.COMMA for mark in marks[first : last - 1]),
            max(
                (len(chunk) for chunk, mark in zip(inner, marks[first:], strict=False) if mark != Mark.COMMA), default=0
            ),
            marks[first - 1] if first else 0,
            marks[last] if last < len(marks) else 0,
            max((*marks[:first], *marks[last:]), default=0),
            cosine(word(words[first - 1][-1].text), word(words[first][0].text)) if first else ABSENT,
            cosine(word(words[first - 1][-1].text), word(words[last][-1].text)) if first else ABSENT,
            word(words[first - 1][-1].text).traits[1] if first else ABSENT,
            cosine(word(words[last][-1].text), word(words[last + 1][0].text)) if last < len(marks) else ABSENT,
            self._profiler.cohesion(word(words[first][-1].text).forms[-1], word(words[first + 1][0].text).forms[0]),
        ]
        return middle, features

    def _likeness(self, left: _Side, right: _Side) -> list[float]:
        """How parallel the outer conjuncts are, and whether a word left outside them is more so."""
        a, b, before, after = left.conjunct, right.conjunct, left.shared, right.shared
        assert a.first and a.last and a.whole and b.first and b.last and b.whole
        counts = self._profiler.counts
        return [
            cosine(a.whole, b.whole),
            cosine(a.last, b.last),
            cosine(a.first, b.first),
            counts.in_text(a.last.forms[-1], AND, b.last.forms[-1])
            + counts.in_text(b.last.forms[-1], AND, a.last.forms[-1]),
            counts.in_text(a.first.forms[0], AND, b.first.forms[0])
            + counts.in_text(b.first.forms[0], AND, a.first.forms[0]),
            -_distance(a.last, b.last),
            -_distance(a.first, b.first),
            _same_start(a.last.lower[::-1], b.last.lower[::-1]),
            _same_start(a.first.lower, b.first.lower),
            counts.in_text(b.last.forms[-1], AND, a.first.forms[0]),
            counts.in_text(a.last.forms[-1], AND, b.first.forms[0]),
            a.last.forms[-1] == b.last.forms[-1],
            a.first.forms[0] == b.first.forms[0],
            a.last.shape == b.last.shape,
            a.first.shape == b.first.shape,
            a.whole.shape == b.whole.shape,
            len(a.words) - len(b.words),
            len(a.whole.forms) - len(b.whole.forms),
            a.whole.traits[1] == b.whole.traits[1] if a.whole.traits[1] else ABSENT,
            a.whole.traits[5] - b.whole.traits[5],
            a.last.traits[1] - b.last.traits[1],
            a.first.traits[2] - b.first.traits[2],
            cosine(a.last, b.first),
            cosine(a.first, b.last),
            cosine(a.last, after.first),
            cosine(a.last, after.last),
            cosine(before.last, b.first),
            cosine(before.first, b.first),
            cosine(a.last, b.each[-2]) if len(b.each) > 1 else ABSENT,
            cosine(a.each[1], b.first) if len(a.each) > 1 else ABSENT,
            _repeats(a, after),
            _repeats(b, before),
            _repeats(a, b),
            *(self._compound(a, after) if after.words and after.words[0].glued else (ABSENT,) * 3),
            *(self._compound(before, b) if a.words[0].glued else (ABSENT,) * 3),
        ]

    def _compound(self, start: _Run, ending: _Run) -> tuple[float, ...]:
        """For a cut inside a word: whether the text asks for it with a hyphen, and how good the new word is."""
        made = self._profiler.word(f"{start.words[-1].text}-{ending.words[0].text}")
        return start.words[-1].hangs, made.known, self._join(start.last, ending.first)[0]

    def _joins(self, left: _Side, right: _Side) -> list[float]:
        """How well the first conjunct goes with the words after the last, and the last with those before the first."""
        a, b, before, after = left.conjunct, right.conjunct, left.shared, right.shared
        onward, backward = self._join(a.whole, after.whole), self._join(before.whole, b.whole)
        return [
            *onward,
            *backward,
            *self._join(a.last, after.last)[:3],
            *self._join(before.last, b.last)[:3],
            *self._join(a.last, b.last)[:2],
            *self._join(a.first, b.first)[:2],
            onward[1] - self._join(b.whole, after.whole)[1] if after.words else ABSENT,
            backward[1] - self._join(before.whole, a.whole)[1] if before.words else ABSENT,
            self._is_term(before, a, after),
            self._is_term(before, b, after),
        ]

    def _members(self, left: _Side, middle: list[_Run], right: _Side) -> list[float]:
        """The same questions for the members in the middle of a list."""
        a, b, before, after = left.conjunct, right.conjunct, left.shared, right.shared
        columns = [
            (
                cosine(member.whole, a.whole),
                cosine(member.whole, b.whole),
                cosine(member.first, a.first),
                cosine(member.last, b.last),
                cosine(member.last, after.last),
                self._join(member.whole, after.whole)[1],
                self._join(before.whole, member.whole)[1],
                _run_traits(member)[4] if len(member.words) > 1 else 20,
                _word_traits(member.last)[1],
                -_repeats(member, after),
            )
            for member in middle
        ] or [(ABSENT,) * 10]
        neighbours = [cosine(x.last, y.last) for x, y in pairwise([a, *middle, b])]
        return [*map(min, zip(*columns, strict=True)), *map(max, zip(*columns, strict=True)), min(neighbours)]

    def _join(self, left: Profile | None, right: Profile | None) -> tuple[float, ...]:
        return self._profiler.join(left.forms, right.forms) if left and right else (ABSENT,) * Profiler.JOIN_TRAITS

    def _is_term(self, *runs: _Run) -> float:
        return self._profiler.counts.kind(*(form for run in runs if run.whole for form in run.whole.forms))


def _run_traits(run: _Run) -> tuple[float, ...]:
    return run.whole.traits if run.whole else (0,) + (ABSENT,) * (Profiler.RUN_TRAITS - 1)


def _word_traits(*words: Profile | None) -> list[float]:
    return [trait for word in words for trait in (word.traits if word else (ABSENT,) * Profiler.WORD_TRAITS)]


def _spelling(conjunct: Sequence[Word]) -> list[float]:
    first, last = conjunct[0], conjunct[-1]
    return [
        last.hangs,
        last.remarked,
        first.borrows or last.borrows,
        first.determined,
        first.text.lower() == "other",
        first.glued,
        any(word.glued for word in conjunct),
        first.stands_in,
        last.stands_in,
    ]


def _same_start(a: str, b: str) -> int:
    return next((place for place, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _distance(a: Profile, b: Profile) -> float:
    """How differently two words stand at the edges of phrases, which is much like their parts of speech."""
    return sum(abs(x - y) for x, y in zip(a.traits[1:4], b.traits[1:4], strict=True))


def _repeats(a: _Run, b: _Run) -> float:
    return len(set(a.whole.forms) & set(b.whole.forms)) if a.whole and b.whole else 0
