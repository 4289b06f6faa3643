"""Tell the readings that cut apart a term of the user's dictionary: "bone and joint cancer"."""

from collections.abc import Callable, Sequence

from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Reading, Span
from cas_annotators.text.conjunctions import SEPARATOR


class WholeTerms:
    """The terms for which `is_term` holds, less those that the word lists have, which were heeded already."""

    def __init__(self, knowledge: Knowledge, is_term: Callable[[str], bool]) -> None:
        self._listed = FixedTerms(knowledge)
        self._known = FixedTerms(knowledge, is_term)

    def uncut(self, text: str, readings: Sequence[Reading]) -> tuple[Reading, ...]:
        """The readings but for those of each expression that has a term's conjunction between its conjuncts."""
        siblings: dict[Span, list[Reading]] = {}
        for reading in readings:
            siblings.setdefault(reading.expression, []).append(reading)
        cutting = {expression for expression, group in siblings.items() if self._cuts(text, expression, group)}
        return tuple(reading for reading in readings if reading.expression not in cutting)

    def _cuts(self, text: str, expression: Span, readings: list[Reading]) -> bool:
        conjunctions = (match.span() for match in SEPARATOR.finditer(text, *expression))
        return any(
            self._known.around(text, conjunction) and not self._listed.around(text, conjunction)
            for conjunction in conjunctions
            if not any(reading.keeps(conjunction) for reading in readings)
        )
