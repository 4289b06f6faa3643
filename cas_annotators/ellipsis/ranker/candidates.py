"""The ways to settle one more coordination of a phrase, and what is left once it is settled.

A settled coordination is replaced by its last conjunct. So "old or new rib or hip pain" becomes "new rib or hip pain",
and nested coordinations are resolved, inner ones first, by the same step as simple ones.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from cas_annotators.ellipsis.chunks import Chunks, Mark, Word
from cas_annotators.note import Span

_LONGEST_CONJUNCT = 7  # unless it is a whole chunk
_ENDS_AHEAD = 3  # how many conjunctions, commas aside, one step looks at
_MOST_IDLE_COMMAS = 2  # more make a list
_LATE_STARTS = 2  # how many commas before its last mark a coordination can start inside a list


class Candidate(NamedTuple):
    """A coordination from word `begin` of chunk `first` up to word `end` of chunk `last`.

    With `end` 0 the marks between these chunks join nothing: "diabetes mellitus, type 2".
    """

    first: int
    begin: int
    last: int
    end: int


def candidates(chunks: Chunks) -> list[Candidate]:
    """What could be settled next. Their number does not grow with the length of a list."""
    found = []
    for first, last in _reaches(chunks.marks):
        head, tail = chunks.words[first], chunks.words[last]
        begins = _cuts(head, len(head) - _LONGEST_CONJUNCT, len(head) - 1)
        ends = [i for i in _cuts(tail, 1, _LONGEST_CONJUNCT) if 0 < i < len(tail)] + [len(tail)]
        # No reading may stutter, as "blood blood tests" would of "blood counts or blood tests".
        openings = {chunk[0].text.lower() for chunk in chunks.words[first + 1 : last + 1]}
        closings = {chunk[-1].text.lower() for chunk in chunks.words[first:last]}
        begins = [begin for begin in reversed(begins) if not begin or head[begin - 1].text.lower() not in openings]
        ends = [end for end in ends if end == len(tail) or tail[end].text.lower() not in closings]
        for begin, end in product(begins, ends):
            if (not begin and end == len(tail)) or last > first + 1 or _texts(head[begin:]) != _texts(tail[:end]):
                found.append(Candidate(first, begin, last, end))
        marks = chunks.marks[first:last]
        if max(marks) < Mark.AND and marks.count(Mark.COMMA) <= _MOST_IDLE_COMMAS:
            found.append(Candidate(first, 0, last, 0))
    return found


def conjuncts(chunks: Chunks, candidate: Candidate) -> list[tuple[Word, ...]]:
    """The words of each conjunct."""
    first, begin, last, end = candidate
    return [chunks.words[first][begin:], *chunks.words[first + 1 : last], chunks.words[last][:end]]


def settle(chunks: Chunks, candidate: Candidate) -> tuple[Chunks, tuple[tuple[Span, ...], ...]]:
    """The chunks that remain, and the coordination that was settled, if it was one."""
    first, begin, last, end = candidate
    if end:
        members = conjuncts(chunks, candidate)
        mark, opening = chunks.marks[last - 1], members[0][0]
        stand_in = [word._replace(stands_in=mark, inseparable=True) for word in members[-1]]
        stand_in[0] = stand_in[0]._replace(begin=opening.begin, determined=opening.determined, inseparable=False)
        merged = (*chunks.words[first][:begin], *stand_in, *chunks.words[last][end:])
        settled: tuple[tuple[Span, ...], ...] = (tuple((member[0].begin, member[-1].end) for member in members),)
    else:
        rest = [word._replace(inseparable=True) if not place else word
                for chunk in chunks.words[first + 1 : last + 1] for place, word in enumerate(chunk)]  # fmt: skip
        merged, settled = (*chunks.words[first], *rest), ()
    words = (*chunks.words[:first], merged, *chunks.words[last + 1 :])
    return Chunks(words, chunks.marks[:first] + chunks.marks[last:]), settled


def _texts(words: Sequence[Word]) -> list[str]:
    return [word.text.lower() for word in words]


def _cuts(chunk: Sequence[Word], lowest: int, highest: int) -> list[int]:
    inner = range(max(lowest, 1), min(highest + 1, len(chunk)))
    return [0, *(place for place in inner if not chunk[place].inseparable)]


def _reaches(marks: Sequence[Mark]) -> Iterator[tuple[int, int]]:
    """The first and last chunk of each possible coordination. A comma ends one only where no other mark can."""
    ends = [place + 1 for place, mark in enumerate(marks) if mark != Mark.COMMA][:_ENDS_AHEAD]
    reaches = {(0, len(marks))}
    for last in {*ends, len(marks)} if len(ends) < _ENDS_AHEAD else ends:
        starts = {0, *ends, *(range(max(last - 1 - _LATE_STARTS, 0), last) if last in ends else ())}
        reaches |= {(first, last) for first in starts if first < last}
    yield from sorted(reaches)
