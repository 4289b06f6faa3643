"""Judge the readings found in a text against its labelled ellipses.

Only what needs rebuilding counts: a reading that stands unbroken in the text is neither right nor missed.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.evaluation.phrases import number_insensitive
from cas_annotators.note import Span

Words = tuple[str, ...]


@dataclass(frozen=True)
class Verdicts:
    """For each reading, whether it is right, or None if it does not count; and how many were to be found."""

    right: list[bool | None]
    wanted: int

    @property
    def tally(self) -> tuple[int, int, int]:
        """How many readings are right, are counted, and were to be found."""
        return self.right.count(True), len(self.right) - self.right.count(None), self.wanted


@dataclass(frozen=True)
class _Gold:
    span: Span
    least: Words
    most: Words
    needed: bool


def judge(labelled: LabelledText, readings: Iterable[tuple[Span, str]]) -> Verdicts:
    """A reading is right if it has a label's required words and no word beyond its optional ones, in order."""
    unmatched = [_gold(labelled.text, found.span, r) for found in labelled.expressions for r in found.readings]
    wanted = sum(gold.needed for gold in unmatched)
    right: list[bool | None] = []
    for span, text in readings:
        words = number_insensitive(text)
        near = (gold for gold in unmatched if _overlap(span, gold.span))
        if match := next((g for g in near if _is_within(g.least, words) and _is_within(words, g.most)), None):
            unmatched.remove(match)
            right.append(match.needed or None)
        elif _is_unbroken(words, labelled.text, span) or any(_overlap(span, other) for other in labelled.unclear):
            right.append(None)
        else:
            right.append(False)
    return Verdicts(right, wanted)


def _gold(text: str, span: Span, reading: str) -> _Gold:
    least = number_insensitive(re.sub(r"\{.*?\}", " ", reading))
    return _Gold(span, least, number_insensitive(re.sub("[{}]", "", reading)), not _is_unbroken(least, text, span))


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _is_within(some: Words, more: Words) -> bool:
    remaining = iter(more)
    return all(word in remaining for word in some)


def _is_unbroken(words: Words, text: str, span: Span) -> bool:
    return f" {' '.join(words)} " in f" {' '.join(number_insensitive(text[span[0] : span[1]]))} "
