"""The steps of an enrichment. Each takes a `Note` and returns one; no XML is known here."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from cas_annotators.dictionaries import load_dictionary
from cas_annotators.errors import InputError
from cas_annotators.facts.overlap import Upstream, disjoint
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import Dictionary
from cas_annotators.mapping.mapper import ConceptMapper
from cas_annotators.note import Chain, Note, Reading, in_order
from cas_annotators.settings import Settings


class EllipsisStep:
    """Adds the readings, with any concept that the upstream tool gave the same words elsewhere in the note."""

    def __init__(self, settings: Settings, dictionary: Dictionary | None) -> None:
        from cas_annotators.ellipsis.resolver import EllipsisResolver  # slow, and not needed to link or map

        knowledge = Knowledge(settings.knowledge)
        self._method = method = settings.ellipsis_method
        self._resolver = EllipsisResolver(
            method=method,
            model=settings.model,
            vectors=settings.vectors,
            knowledge=knowledge,
            is_term=dictionary.is_term if dictionary else None,
        )
        self._withdraw = dictionary and WithdrawalStep(settings, dictionary)
        self._mapper = ConceptMapper(None, knowledge)

    def __call__(self, note: Note) -> Note:
        if note.readings:
            methods = {"receem" if reading.rule == "receem" else "default" for reading in note.readings}
            _check_method("readings", methods, self._method)
            return note
        if not (found := self._resolver.find(note)):
            return note
        upstream = Upstream(note.text, note.mentions)
        readings = in_order(upstream.with_source(_as_stored(reading)) for reading in upstream.unmarked(found))
        if self._withdraw:
            readings = self._withdraw(Note(text=note.text, readings=readings)).readings
        return replace(note, readings=self._mapper.map(note, readings))


class WithdrawalStep:
    """Takes out the readings that cut apart a term of the dictionary and, if there are any, our chains."""

    def __init__(self, settings: Settings, dictionary: Dictionary) -> None:
        from cas_annotators.ellipsis.whole_terms import WholeTerms

        self._terms = WholeTerms(Knowledge(settings.knowledge), dictionary.is_term)

    def __call__(self, note: Note) -> Note:
        kept = self._terms.uncut(note.text, note.readings)
        if len(kept) == len(note.readings):
            return note
        return replace(note, readings=kept, chains=tuple(chain for chain in note.chains if chain.upstream))


class CoreferenceStep:
    """Adds our chains. Two names of one concept of the dictionary count as synonyms."""

    def __init__(self, settings: Settings, dictionary: Dictionary | None) -> None:
        from cas_annotators.coreference.resolver import CoreferenceResolver

        self._method = settings.coreference_method
        knowledge = Knowledge(settings.knowledge)
        ids = ConceptMapper(dictionary, knowledge).exact_ids if dictionary else None
        self._resolver = CoreferenceResolver(
            method=self._method, knowledge=knowledge, model=settings.model, concepts=ids
        )

    def __call__(self, note: Note) -> Note:
        self.check(note)
        if our_chains(note):
            return note
        bare = note.with_readings(map(_as_found, note.readings))
        found = disjoint(self._resolver.resolve(bare))
        chains = replace(bare, chains=tuple(found)).with_readings(note.readings).chains
        return replace(note, chains=tuple(sorted(note.chains + chains, key=lambda chain: chain.members[0].begin)))

    def check(self, note: Note) -> None:
        """Refuse a note that another method linked."""
        _check_method("chains", {chain.method for chain in our_chains(note)}, self._method)


class ConceptStep:
    """Gives the readings that have no concept one from the dictionary, and the kind of its semantic type."""

    def __init__(self, settings: Settings, dictionary: Dictionary) -> None:
        self._mapper = ConceptMapper(dictionary, Knowledge(settings.knowledge))

    def __call__(self, note: Note) -> Note:
        return note.with_readings(self._mapper.map(note, note.readings))


class Steps:
    """The steps that some settings ask for, loaded once. They are pickled as those settings."""

    def __init__(self, settings: Settings, finds: bool, links: bool, linking: Settings | None = None) -> None:
        """With `finds`, readings are added, and with `links` chains. `linking` has the settings for those, if others.

        Even without `links`, chains that go with a withdrawn reading are linked again.
        """
        self._arguments = settings, finds, links, linking
        settings.check()
        dictionary = load_dictionary(settings.dictionary) if settings.dictionary else None
        self._links = links
        self._withdraw = dictionary and WithdrawalStep(settings, dictionary)
        self._ellipsis = EllipsisStep(settings, dictionary) if finds else None
        self._coreference = CoreferenceStep(linking or settings, dictionary) if links or dictionary else None
        self._concepts = dictionary and ConceptStep(settings, dictionary)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._arguments

    def run(self, note: Note) -> tuple[Note, Note]:
        """The note with its readings and chains, and the same with the dictionary's concepts."""
        found = self._find(note)
        return found, self._concepts(found) if self._concepts else found

    def _find(self, note: Note) -> Note:
        found = self._withdraw(note) if self._withdraw else note
        if self._ellipsis:
            found = self._ellipsis(found)
        if self._coreference and (self._links or len(found.chains) < len(note.chains)):
            self._coreference.check(note)
            found = self._coreference(found)
        return found


def our_chains(note: Note) -> list[Chain]:
    """The chains that the upstream tool did not write."""
    return [chain for chain in note.chains if not chain.upstream]


def _as_stored(reading: Reading) -> Reading:
    """A new reading as it would be read back, so that the later steps do the same in this run as in another."""
    status = replace(reading.status, stated=True)
    return replace(reading, found_as=reading.kind, confidence=round(reading.confidence, 4), status=status)


def _as_found(reading: Reading) -> Reading:
    """A reading as it is linked: chains must not depend on whether it was stored, or given concepts, before."""
    status = replace(reading.status, stated=True)
    return replace(reading, concepts=(), kind=reading.found_as or reading.kind, tag="", status=status)


def _check_method(what: str, stored: set[str], wanted: str) -> None:
    """Adding nothing would pass for a result of the method that was asked for."""
    if stored and wanted not in stored:
        raise InputError(f"has {what} of ours from another method than {wanted}; give --redo to replace what we added")


@lru_cache(maxsize=8)
def _unpickled(*arguments: Any) -> Steps:
    """A pool or Spark sends the steps anew with each task, and a worker must not load the models each time."""
    return Steps(*arguments)
