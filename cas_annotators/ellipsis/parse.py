"""The structure of an elliptical expression, and the phrases rebuilt from it."""

from dataclasses import dataclass
from itertools import pairwise

from cas_annotators.note import Span


@dataclass(frozen=True, slots=True)
class Parse:
    """Where an expression's conjuncts lie, in characters of the text that holds it.

    Each coordination is its conjuncts in order; what stands between two of them is their conjunction. Words of the
    expression in no coordination are shared. Coordinations follow one another, or one lies inside another's conjunct.
    """

    begin: int
    end: int
    coordinations: tuple[tuple[Span, ...], ...]

    @property
    def joins(self) -> list[Span]:
        """What stands between each two conjuncts."""
        return [(left[1], right[0]) for conjuncts in self.coordinations for left, right in pairwise(conjuncts)]

    def shifted(self, by: int) -> "Parse":
        """The same parse in a text that has `by` more characters before it."""
        moved = (tuple((begin + by, end + by) for begin, end in conjuncts) for conjuncts in self.coordinations)
        return Parse(self.begin + by, self.end + by, tuple(moved))


@dataclass(frozen=True, slots=True)
class Expansion:
    """One rebuilt phrase, and the pieces of the text that it is made of."""

    text: str
    fragments: tuple[Span, ...]
