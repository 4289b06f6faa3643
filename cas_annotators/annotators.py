"""The annotators. Each changes a cassis Cas and returns it; running one twice adds nothing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from cassis import Cas

from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.dialects import view
from cas_annotators.dialects.base import Dialect
from cas_annotators.dialects.recognise import open_cas
from cas_annotators.errors import InputError
from cas_annotators.facts.overlap import WholeTerms, disjoint
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import open_dictionary
from cas_annotators.mapping.mapper import ConceptMapper
from cas_annotators.note import Note, Reading
from cas_annotators.settings import CoreferenceMethod, EllipsisMethod
from cas_annotators.xmi.structures import repoint

OptionalPath = str | PathLike[str] | None


class Annotator(ABC):
    """A step that adds to the annotated view of a Cas."""

    def process(self, cas: Cas) -> Cas:
        """Add to `cas`, and return it."""
        dialect = open_cas(cas)
        self.annotate(dialect)
        if dialect.changed:
            repoint(cas, dialect.changed)
        return cas

    @abstractmethod
    def annotate(self, dialect: Dialect) -> None:
        """Add to a view that is already open."""


class EllipsisAnnotator(Annotator):
    """Adds the entities that coordinations elide: "breast cancer" for "breast and ovarian cancer"."""

    def __init__(
        self,
        *,
        method: EllipsisMethod = "default",
        model: OptionalPath = None,
        vectors: OptionalPath = None,
        knowledge: OptionalPath = None,
    ) -> None:
        from cas_annotators.ellipsis.resolver import EllipsisResolver  # slow, and not needed to read or link

        lists = Knowledge(_path(knowledge))
        self._resolver = EllipsisResolver(method=method, model=_path(model), vectors=_path(vectors), knowledge=lists)
        self._mapper = ConceptMapper(None, lists)

    def annotate(self, dialect: Dialect) -> None:
        dialect.add_readings(self.find(dialect))

    def find(self, dialect: Dialect) -> Sequence[Reading]:
        """The readings to add, with any concept that the upstream tool gave the same words elsewhere in the note."""
        if dialect.readings:
            return ()
        note = Note(text=dialect.text, mentions=dialect.upstream.mentions)
        readings = dialect.upstream.unmarked(self._resolver.find(note))
        return self._mapper.map(note, [replace(r, found_as=r.kind) for r in readings]) if readings else ()


class CoreferenceAnnotator(Annotator):
    """Links the mentions that name one thing. Run it after `EllipsisAnnotator`, so that readings are linked too."""

    def __init__(self, *, method: CoreferenceMethod = "default", knowledge: OptionalPath = None) -> None:
        self._resolver = CoreferenceResolver(method=method, knowledge=Knowledge(_path(knowledge)))

    def annotate(self, dialect: Dialect) -> None:
        if not dialect.chain_count:
            note = dialect.note()
            # Readings are linked as they were found, so that chains do not depend on when a dictionary is applied.
            readings = tuple(replace(r, concepts=(), kind=r.found_as or r.kind, tag="") for r in note.readings)
            dialect.add_chains(disjoint(self._resolver.resolve(replace(note, readings=readings)), note.chains))


class ConceptAnnotator(Annotator):
    """Gives the readings that lack a concept one from a dictionary, whose semantic type then decides their type.

    Readings that cut apart one of the dictionary's terms are withdrawn. Our chains are then linked again, by
    `coreference` if it is given.
    """

    def __init__(
        self,
        dictionary: str | PathLike[str],
        *,
        knowledge: OptionalPath = None,
        coreference: CoreferenceAnnotator | None = None,
    ) -> None:
        lists, terms = Knowledge(_path(knowledge)), open_dictionary(Path(dictionary))
        self.whole_terms = WholeTerms(lists, terms.is_term)
        self._mapper = ConceptMapper(terms, lists)
        self._coreference = coreference or CoreferenceAnnotator(knowledge=knowledge)

    def annotate(self, dialect: Dialect) -> None:
        if self.withdraw(dialect):
            self._coreference.annotate(dialect)
        self.fill(dialect)

    def withdraw(self, dialect: Dialect) -> bool:
        """Remove the stored readings that this dictionary rules out. True if our chains went with them."""
        readings = self.whole_terms.cut_by(dialect.text, dialect.readings)
        if not readings:
            return False
        had_chains = dialect.chain_count > 0
        dialect.remove_chains()
        view.forget(dialect, readings)
        dialect.remove_readings(readings)
        return had_chains

    def fill(self, dialect: Dialect) -> None:
        """Map the stored readings that have no concept."""
        if unmapped := [reading for reading in dialect.readings if not reading.concepts]:
            for reading in self._mapper.map(Note(text=dialect.text, mentions=dialect.upstream.mentions), unmapped):
                if reading.concepts:
                    dialect.update_reading(reading)


class ReadingsViewAnnotator(Annotator):
    """Adds the view `Readings`, in which cTAKES' dictionary lookup can find the readings' concepts."""

    def annotate(self, dialect: Dialect) -> None:
        view.write(dialect)


def _path(path: OptionalPath) -> Path | None:
    """A mistyped folder would otherwise give the shipped lists or model without a word."""
    if path is not None and not Path(path).exists():
        raise InputError(f"{path}: no such file or folder")
    return None if path is None else Path(path)
