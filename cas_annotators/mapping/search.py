"""Look a phrase up in a dictionary: its own words, then its synonyms, then broader phrases."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import ConceptRecord, Dictionary, Terminology
from cas_annotators.mapping.fit import agree, by_fit, kinds_of
from cas_annotators.mapping.rewording import rewording_of
from cas_annotators.mapping.terms import Words, key, words
from cas_annotators.mapping.vetoes import vetoes_of
from cas_annotators.note import Concept, Kind

LONGEST_REWORDED = 12  # in words; a longer phrase must be in the dictionary as it is


class ConceptSearch:
    """Stops at the first step that finds something, and within a step at the first terminology that does."""

    def __init__(self, dictionary: Dictionary, knowledge: Knowledge) -> None:
        self._sources, self._knowledge = dictionary.terminologies, knowledge
        self._rewording, self._vetoes = rewording_of(knowledge), vetoes_of(knowledge)
        self._guesser = KindGuesser(knowledge)
        self._is_site = lru_cache(maxsize=20_000)(self._names_a_site)

    def find(self, text: str, kind: Kind | None, *, or_broader: bool = True) -> tuple[Concept, ...]:
        """The concepts of the phrase `text`, whose context says that it is of `kind`."""
        phrase, own = words(text), self._guesser.guess(text, kind)
        if self._vetoes.sites(phrase) and self._rewording.is_a_place(phrase):
            own = Kind.ANATOMY  # "small bowel"
        for source in self._sources:
            if found := self._listed(source, text, phrase, own):
                return by_fit(_concepts(found), text, own, self._knowledge)
        if len(phrase) > LONGEST_REWORDED:
            return ()
        for forms, broader in self._attempts(text, phrase, or_broader):
            for source in self._sources:
                if found := self._fitting(source, phrase, own, forms):
                    return tuple(replace(each, broader=broader) for each in _concepts(found)) if _is_one(found) else ()
        return ()

    def _attempts(self, text: str, phrase: Words, or_broader: bool) -> Iterator[tuple[dict[Words, Words], bool]]:
        """Forms to look up together, each with the words that it leaves implied, and whether they are broader."""
        for start in chain([phrase], self._rewording.broader(phrase, text)):
            levels = list(self._rewording.synonyms(start))
            if start is not phrase and any(map(self._rewording.is_general, chain(*levels[:2]))):
                continue
            for level in levels[start is phrase :]:
                yield dict.fromkeys(level, ()), start is not phrase
            if not or_broader:
                return
            for level in levels:
                if bare := dict(filter(None, map(self._rewording.without_implied, level))):
                    yield bare, True

    def _listed(self, source: Terminology, text: str, phrase: Words, own: Kind) -> list[ConceptRecord]:
        """The dictionary's own word is taken for a term, unless its concept is of another kind or side."""
        terms, spelling = source.terms([key(phrase)]), text.casefold().split()
        if own is Kind.ANATOMY and not self._rewording.is_a_place(phrase):
            own = Kind.OTHER  # "frozen shoulder"
        for alike in (
            [term for term in terms if term.text.casefold().split() == spelling],
            [term for term in terms if words(term.text) == phrase],
            terms,
        ):
            records = map(source.record, dict.fromkeys(term.id for term in alike))
            if found := [
                record
                for record in records
                if _allows(own, self._kinds(record)) and not self._vetoes.other_side(phrase, words(record.name))
            ]:
                return _named(found, {key(phrase)})
        return []

    def _fitting(self, source: Terminology, phrase: Words, own: Kind, forms: dict[Words, Words]) -> list[ConceptRecord]:
        """The concepts of any of `forms` that are of the phrase's kind, and neither contradict it nor say more."""
        by_key = {key(form): form for form in forms}
        fitting = []
        for identifier, form in {term.id: by_key[key(words(term.text))] for term in source.terms(by_key)}.items():
            record, meant = source.record(identifier), phrase + forms[form]
            kinds = self._kinds(record) or [self._guesser.guess(record.name)]
            if (
                _allows(own, [kind for kind in kinds if kind is not Kind.OTHER])
                and not self._contradicts(meant, record)
                and not self._says_more(meant, form, words(record.name))
            ):
                fitting.append(record)
        return _named(fitting, set(by_key))

    def _kinds(self, record: ConceptRecord) -> list[Kind]:
        return kinds_of(record.concepts, self._knowledge) or list(record.kinds)

    def _contradicts(self, phrase: Words, record: ConceptRecord) -> bool:
        """By its name or, as that may be an eponym or a code, by most of its terms."""
        against = [self._vetoes.contradicts(phrase, words(term)) for term in (record.name, *record.terms)]
        return against[0] or 2 * sum(against[1:]) > len(record.terms)

    def _says_more(self, phrase: Words, form: Words, name: Words) -> bool:
        """Whether a general term is filed under a narrow concept: "dysplasia" under Cervical dysplasia."""
        added = self._rewording.added(phrase, form, name)
        if self._rewording.narrows(form, name, added):
            return True
        return not self._vetoes.sites(phrase) and any(map(self._is_site, added))

    def _names_a_site(self, word: str) -> bool:
        """By our lists, or by the dictionary's own anatomy."""
        records = (source.record(term.id) for source in self._sources for term in source.terms([word]))
        return bool(self._vetoes.sites((word,))) or any(self._kinds(each) == [Kind.ANATOMY] for each in records)


def _allows(own: Kind, kinds: list[Kind]) -> bool:
    return own is Kind.OTHER or not kinds or any(agree(own, kind) for kind in kinds)


def _concepts(records: list[ConceptRecord]) -> list[Concept]:
    return [concept for record in records for concept in record.concepts]


def _named(records: list[ConceptRecord], keys: set[str]) -> list[ConceptRecord]:
    """A concept whose own name was matched goes before one that was matched through a synonym."""
    return [record for record in records if key(words(record.name)) in keys] or records


def _is_one(records: list[ConceptRecord]) -> bool:
    """Whether all are one concept, or have one name, as when a table joins several terminologies."""
    return len({key(words(record.name)) for record in records}) == 1
