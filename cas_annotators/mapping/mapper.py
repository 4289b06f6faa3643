"""Give readings their concepts, from the note itself and from a dictionary."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import Dictionary
from cas_annotators.mapping.fit import agree, by_fit, kinds_of
from cas_annotators.mapping.search import ConceptSearch
from cas_annotators.mapping.terms import key, words
from cas_annotators.mapping.upstream import own_concepts
from cas_annotators.note import Concept, Kind, Mention, Note, Reading


class ConceptMapper:
    """Finds the concepts of phrases. With no dictionary, it has only those that the upstream tool put in the note."""

    def __init__(self, dictionary: Dictionary | None, knowledge: Knowledge) -> None:
        self._knowledge, self._guesser = knowledge, KindGuesser(knowledge)
        self._search = lru_cache(maxsize=50_000)(ConceptSearch(dictionary, knowledge).find) if dictionary else None

    def lookup(self, phrase: str, kind: Kind | None = None) -> tuple[Concept, ...]:
        """The dictionary's concepts for `phrase`, the best first; several only if it lists the very term under each.

        They are of the kind that the phrase's head names. `kind` is what its context says, if that is known.
        """
        return self._search(phrase, kind) if self._search else ()

    def exact_ids(self, phrase: str) -> list[str]:
        """The ids of the concepts that `lookup` finds without dropping a word."""
        return [concept.id for concept in self._search(phrase, None, or_broader=False)] if self._search else []

    def map(self, note: Note, readings: Sequence[Reading]) -> tuple[Reading, ...]:
        """`readings` in the same order. Those that had no concept get one if there is one, and the kind of its type."""
        wanted = {key(words(reading.text)) for reading in readings if not reading.concepts}
        alike: dict[str, list[Mention]] = {}
        for mention in note.mentions if wanted else ():
            if mention.concepts and (found := _key(note.text[mention.begin : mention.end])) in wanted:
                alike.setdefault(found, []).append(mention)
        return tuple(reading if reading.concepts else self._mapped(reading, note, alike) for reading in readings)

    def _mapped(self, reading: Reading, note: Note, alike: dict[str, list[Mention]]) -> Reading:
        own = self._guesser.guess(reading.text, reading.kind)
        mentions = (m for m in alike.get(_key(reading.text), ()) if Kind.OTHER in (own, m.kind) or agree(own, m.kind))
        upstream = next(filter(None, (own_concepts(note, mention, self._knowledge) for mention in mentions)), ())
        concepts = by_fit(upstream, reading.text, own, self._knowledge) or self.lookup(reading.text, reading.kind)
        kinds = sorted(kinds_of(concepts, self._knowledge), key=lambda kind: not agree(own, kind))
        kind = kinds[0] if kinds and reading.kind not in kinds else reading.kind
        return replace(reading, concepts=concepts, kind=kind)


@lru_cache(maxsize=20_000)
def _key(phrase: str) -> str:
    return key(words(phrase))
