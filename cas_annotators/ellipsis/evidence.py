"""Everything that speaks for or against a reading, and the probability that it adds up to."""

from collections.abc import Mapping
from math import exp
from typing import NamedTuple


class Evidence(NamedTuple):
    """A tagger file holds a weight for each field, by name. One that it lacks counts for nothing."""

    constant: float = 0.0
    ellipsis: float = 0.0  # the tagger's log odds that there is one
    worst_fit: float = 0.0  # its log odds for the least sure of the reading's tokens and their neighbours
    total_fit: float = 0.0  # its log probability for all of them
    ranker_agrees: float = 0.0  # given the expression alone, the ranker rebuilds the same reading
    ranker_sees_a_list: float = 0.0  # or it finds nothing shared
    seen_together: float = 0.0  # how often the corpus has the two words that the reading brings together
    is_term: float = 0.0  # a terminology or the user's dictionary has the reading
    marked_whole: float = 0.0  # an upstream mention holds the conjunction
    marked_apart: float = 0.0  # the reading's own words are an upstream mention that lacks nothing
    cuts_a_mention: float = 0.0  # the reading takes only part of one
    in_word: float = 0.0  # found by spelling; no other field is set

    def confidence(self, weights: Mapping[str, float]) -> float:
        """The probability that the reading is right: a logistic function of the evidence."""
        score = sum(value * weights.get(name, 0.0) for name, value in zip(self._fields, self, strict=True))
        return 1 / (1 + exp(min(-score, 50)))
