"""Give readings their concepts."""

from collections.abc import Sequence
from dataclasses import replace

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import Dictionary
from cas_annotators.note import Concept, Note, Reading


class ConceptMapper:
    """Finds the concepts of phrases in a dictionary."""

    def __init__(self, dictionary: Dictionary | None, knowledge: Knowledge) -> None:
        self._terms = dictionary.terms if dictionary else {}

    def lookup(self, phrase: str) -> tuple[Concept, ...]:
        """The concepts that `phrase` names."""
        concept = self._terms.get(phrase.lower())
        return (concept,) if concept else ()

    def map(self, note: Note, readings: Sequence[Reading]) -> tuple[Reading, ...]:
        """`readings` in the same order, with their concepts."""
        return tuple(replace(reading, concepts=reading.concepts or self.lookup(reading.text)) for reading in readings)
