"""Enrich one document: XMI bytes in, XMI bytes out."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cas_annotators.annotators import ConceptAnnotator, CoreferenceAnnotator, EllipsisAnnotator
from cas_annotators.dialects import view
from cas_annotators.dialects.base import Dialect
from cas_annotators.dialects.recognise import full_note, is_foreign, open_file
from cas_annotators.errors import InputError
from cas_annotators.files.access import access_of, make_folder
from cas_annotators.files.whole import pack, read_xmi, write_whole
from cas_annotators.note import Note
from cas_annotators.settings import Settings
from cas_annotators.xmi.splice import splice


@dataclass(frozen=True, slots=True)
class Enriched:
    """An enriched document, and how much of ours it now holds, whichever run wrote it."""

    data: bytes
    readings: int = 0
    unmapped: int = 0  # readings without a concept
    chains: int = 0
    foreign: bool = False  # in neither tool's type system, and so left as it was


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A document makes thousands of objects that die with it. Searching them for cycles meanwhile costs a seventh."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Pipeline:
    """The annotators that `settings` ask for, loaded once."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings()
        settings.check()
        knowledge = settings.knowledge
        self._ellipsis = self._coreference = self._concepts = None
        if settings.only != "coreference":
            method, model, vectors = settings.ellipsis_method, settings.model, settings.vectors
            self._ellipsis = EllipsisAnnotator(method=method, model=model, vectors=vectors, knowledge=knowledge)
        if settings.only != "ellipsis" or settings.dictionary:
            self._coreference = CoreferenceAnnotator(method=settings.coreference_method, knowledge=knowledge)
        if settings.dictionary:
            self._concepts = ConceptAnnotator(
                settings.dictionary[0], knowledge=knowledge, coreference=self._coreference
            )

    @_without_cycle_collection()
    def enrich(self, data: bytes) -> Enriched:
        """The document with our readings and chains. Raises `InputError` for bytes that are not usable XMI."""
        document, dialect = open_file(data)
        if is_foreign(document):
            return Enriched(data, foreign=True)
        self._annotate(dialect)
        readings, looked_up = dialect.readings, view.concepts(dialect)
        return Enriched(
            splice(document, dialect.PACKAGES, dialect.changed.values()),
            readings=len(readings),
            unmapped=sum(not (reading.concepts or looked_up.get(reading.key)) for reading in readings),
            chains=dialect.chain_count,
        )

    def _annotate(self, dialect: Dialect) -> None:
        """Concepts come last, so that mapping in a later run gives the same bytes."""
        lost_chains = self._concepts is not None and self._concepts.withdraw(dialect)
        found = self._ellipsis.find(dialect) if self._ellipsis else ()
        if self._concepts:
            cut = set(self._concepts.whole_terms.cut_by(dialect.text, found))
            found = [reading for reading in found if reading not in cut]
        dialect.add_readings(found)
        if self._coreference and (lost_chains or self._settings.only != "ellipsis"):
            self._coreference.annotate(dialect)
        if self._settings.view:
            view.write(dialect)
        if self._concepts:
            self._concepts.fill(dialect)


@_without_cycle_collection()
def load_note(data: bytes) -> Note:
    """The text, mentions, readings and chains of an XMI document."""
    return full_note(open_file(data)[1])


def enrich_file(
    source: str | os.PathLike[str], target: str | os.PathLike[str], settings: Settings | None = None
) -> Enriched:
    """Enrich the file `source` into `target`, which is written whole or not at all, and is no more widely readable."""
    source, target = Path(source), Path(target)
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError("would be overwritten by its own output")
    enriched = shared_pipeline(settings).enrich(read_xmi(source))
    make_folder(target.parent, access_of(source.parent))
    with write_whole(target, access_of(source)) as file:
        file.write(pack(target.name, enriched.data))
    return enriched


@lru_cache(maxsize=1)
def shared_pipeline(settings: Settings | None) -> Pipeline:
    """A pipeline that is loaded once for as long as the settings stay the same."""
    return Pipeline(settings)
