"""Give readings their concepts, from the note itself and from a dictionary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import Dictionary, Term, Terminology
from cas_annotators.mapping.rewording import rewording_of
from cas_annotators.mapping.terms import Words, key, words
from cas_annotators.mapping.vetoes import vetoes_of
from cas_annotators.note import Concept, Kind, Note, Reading

LONGEST_REWORDED = 12  # in words; a longer phrase must be in the dictionary as it is
_KINDS = {kind.value: kind for kind in Kind}


class ConceptMapper:
    """Finds the concepts of phrases. With no dictionary, it has only those that the upstream tool put in the note."""

    def __init__(self, dictionary: Dictionary | None, knowledge: Knowledge) -> None:
        self._search = lru_cache(maxsize=20_000)(_Search(dictionary, knowledge).find) if dictionary else None
        self._kinds = {
            tui.upper(): _KINDS[kind]
            for kind, *tuis in knowledge.rows("semantic_types")
            if kind in _KINDS
            for tui in tuis
        }

    def lookup(self, phrase: str) -> tuple[Concept, ...]:
        """The dictionary's concepts for `phrase`; several only if they fit equally well."""
        return self._search(phrase) if self._search else ()

    def map(self, note: Note, readings: Sequence[Reading]) -> tuple[Reading, ...]:
        """`readings` in the same order. Those that had no concept get one if there is one, and the kind of its type."""
        upstream = _upstream_concepts(note) if any(not reading.concepts for reading in readings) else {}
        return tuple(reading if reading.concepts else self._mapped(reading, upstream) for reading in readings)

    def _mapped(self, reading: Reading, upstream: dict[str, tuple[Concept, ...]]) -> Reading:
        concepts = upstream.get(key(words(reading.text))) or self.lookup(reading.text)
        tuis = {tui for concept in concepts for tui in concept.tuis}
        kinds = [kind for tui, kind in self._kinds.items() if tui in tuis]
        return replace(
            reading, concepts=concepts, kind=kinds[0] if kinds and reading.kind not in kinds else reading.kind
        )


def _upstream_concepts(note: Note) -> dict[str, tuple[Concept, ...]]:
    """By key, the concepts of the first mention with those words."""
    return {key(words(note.text[m.begin : m.end])): m.concepts for m in reversed(note.mentions) if m.concepts}


class _Search:
    """Tries a phrase's own words, then its synonyms, then broader phrases, and stops at the first that is listed."""

    def __init__(self, dictionary: Dictionary, knowledge: Knowledge) -> None:
        self._sources = dictionary.terminologies
        self._rewording, self._vetoes = rewording_of(knowledge), vetoes_of(knowledge)

    def find(self, text: str) -> tuple[Concept, ...]:
        phrase = words(text)
        for source in self._sources:
            if found := self._listed(source, text, phrase):
                return found
        if len(phrase) > LONGEST_REWORDED:
            return ()
        for forms, broader in self._attempts(text, phrase):
            for source in self._sources:
                if found := self._fitting(source, phrase, forms):
                    return tuple(replace(concept, broader=broader) for concept in found) if _is_one(found) else ()
        return ()

    def _attempts(self, text: str, phrase: Words) -> Iterator[tuple[dict[Words, Words], bool]]:
        """Forms to look up together, each with the words that it leaves implied, and whether they are broader."""
        for start in chain([phrase], self._rewording.broader(phrase, text)):
            levels = list(self._rewording.synonyms(start))
            for level in levels[start is phrase :]:
                yield dict.fromkeys(level, ()), start is not phrase
            for level in levels[1:]:
                implied = {form: found for form in level if (found := self._rewording.implied(form))}
                bare = {tuple(word for word in form if word not in found): found for form, found in implied.items()}
                yield {form: found for form, found in bare.items() if len(form) > 1}, True

    def _listed(self, source: Terminology, text: str, phrase: Words) -> tuple[Concept, ...]:
        """The dictionary's own word is taken for a term, unless it names the other side."""
        terms = source.terms([key(phrase)])
        spelling = text.casefold().split()
        for alike in (
            [term for term in terms if term.text.casefold().split() == spelling],
            [term for term in terms if words(term.text) == phrase],
            terms,
        ):
            concepts = self._concepts(source, alike)
            if found := [concept for concept in concepts if not self._vetoes.other_side(phrase, words(concept.name))]:
                return _named(found, {key(phrase)})
        return ()

    def _fitting(self, source: Terminology, phrase: Words, forms: dict[Words, Words]) -> tuple[Concept, ...]:
        """The concepts of any of `forms` whose names neither contradict `phrase` nor say more than it does."""
        by_key = {key(form): form for form in forms}
        fitting = []
        for term in source.terms(by_key) if forms else ():
            form = by_key[key(words(term.text))]
            for concept in source.concepts(term.id):
                name, meant = words(concept.name), phrase + forms[form]
                if not self._vetoes.contradicts(meant, name) and not self._rewording.narrows(meant, form, name):
                    fitting.append(concept)
        return _named(list(dict.fromkeys(fitting)), set(by_key))

    def _concepts(self, source: Terminology, terms: list[Term]) -> list[Concept]:
        identifiers = dict.fromkeys(term.id for term in terms)
        return [concept for identifier in identifiers for concept in source.concepts(identifier)]


def _named(concepts: list[Concept], keys: set[str]) -> tuple[Concept, ...]:
    """A concept whose own name was matched goes before one that was matched through a synonym."""
    return tuple([concept for concept in concepts if key(words(concept.name)) in keys] or concepts)


def _is_one(concepts: tuple[Concept, ...]) -> bool:
    """Whether all are one concept, or have one name, as when a table joins several terminologies."""
    return len({key(words(concept.name)) for concept in concepts}) == 1
