"""From a sentence's tag probabilities to well-formed expressions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import inf, log

import numpy as np
from numpy.typing import NDArray

from cas_annotators.ellipsis.tagger.tokens import Tag

_POSSIBLE = 0.03  # a token less likely than this to be in an expression separates two of them
_WORTH_DECODING = 0.3
_FLOOR = 1e-4
_PAST_THE_END = [1.0, 0, 0, 0, 0, 0]
_OPTIONAL_IN = 0.9  # under 1, so that a word at the edge is left out if it is surely not needed

# Each state of the grammar: its tag, and the states that may come before it. An expression is shared words, then
# two or more conjuncts, then shared words or another coordination.
_OUT, _LEFT, _OPEN, _IN_FIRST, _JOIN, _NEXT, _IN_NEXT, _RIGHT = range(8)
_ENDS = (_OUT, _NEXT, _IN_NEXT, _RIGHT)
_GRAMMAR = (
    (Tag.OUTSIDE, _ENDS),
    (Tag.SHARED, (_OUT, _LEFT)),
    (Tag.FIRST, (_LEFT, *_ENDS)),
    (Tag.INSIDE, (_OPEN, _IN_FIRST)),
    (Tag.JOIN, (_OPEN, _IN_FIRST, _JOIN, _NEXT, _IN_NEXT)),
    (Tag.FIRST, (_JOIN,)),
    (Tag.INSIDE, (_NEXT, _IN_NEXT)),
    (Tag.SHARED, (_NEXT, _IN_NEXT, _RIGHT)),
)

Range = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Decoded:
    """An expression, in token indexes of its sentence."""

    begin: int
    end: int
    coordinations: tuple[tuple[Range, ...], ...]


@dataclass(frozen=True, slots=True)
class Allowed:
    """What a token may do, whatever the tagger thinks."""

    open: bool  # an expression
    close: bool
    join: bool


def decode(probabilities: NDArray[np.float32], allowed: Callable[[int], Allowed]) -> Iterator[Decoded]:
    """The likeliest expressions of a sentence, in order."""
    if probabilities[:, Tag.JOIN].max() < _WORTH_DECODING:
        return
    rows: list[list[float]] = probabilities.tolist()
    for possible, group in groupby(range(len(rows)), lambda i: rows[i][Tag.OUTSIDE] < 1 - _POSSIBLE):
        run = list(group)
        if possible and (exists := max(rows[i][Tag.JOIN] for i in run)) >= _WORTH_DECODING:
            roles = [allowed(i) for i in run]
            fits = [_fits(rows[i], exists, role.join) for i, role in zip(run, roles, strict=True)]
            yield from _candidates(dict(zip(run, _best_path(fits, roles), strict=True)))


def fit_of(row: list[float], exists: float, tag: Tag) -> float:
    """How likely `tag` is to be right for a token, given the probability that there is an ellipsis at all."""
    return _fits(row, exists, may_join=True)[tag]


def _fits(row: list[float], exists: float, may_join: bool) -> list[float]:
    """How likely each tag is to be right, supposing that there is an ellipsis. An optional word is right either way."""
    outside, optional, shared, first, inside, join = row
    outside = max(outside - (1 - exists), 0.05 * outside)
    total = max(outside + optional + shared + first + inside + join, _FLOOR)
    fits = (outside + optional, 0, shared + _OPTIONAL_IN * optional, first, inside)
    return [max(fit / total, _FLOOR) for fit in fits] + [max(join / total, _FLOOR) * may_join]


def _best_path(fits: list[list[float]], roles: list[Allowed]) -> list[int]:
    scores = [0.0] + [-inf] * (len(_GRAMMAR) - 1)
    steps = []
    may_close = False
    for fit, role in zip([*fits, _PAST_THE_END], [*roles, Allowed(False, False, False)], strict=True):
        entering = [scores[_OUT] if role.open else -inf, *scores[1:]]
        best = [max(before, key=entering.__getitem__) for _, before in _GRAMMAR]
        best[_OUT] = max(_ENDS, key=scores.__getitem__) if may_close else _OUT
        reached = [scores[best[_OUT]], *(entering[state] for state in best[1:])]
        scores = [
            score + log(fit[tag]) if fit[tag] else -inf for score, (tag, _) in zip(reached, _GRAMMAR, strict=True)
        ]
        steps.append(best)
        may_close = role.close
    path = [_OUT]
    for best in reversed(steps[1:]):
        path.append(best[path[-1]])
    return path[:0:-1]


def _candidates(states: dict[int, int]) -> Iterator[Decoded]:
    for outside, group in groupby(states, lambda i: states[i] == _OUT):
        if outside:
            continue
        run = list(group)
        coordinations: list[list[Range]] = []
        for i in run:
            if states[i] == _OPEN:
                coordinations.append([(i, i + 1)])
            elif states[i] == _NEXT:
                coordinations[-1].append((i, i + 1))
            elif states[i] in (_IN_FIRST, _IN_NEXT):
                coordinations[-1][-1] = (coordinations[-1][-1][0], i + 1)
        yield Decoded(run[0], run[-1] + 1, tuple(map(tuple, coordinations)))
