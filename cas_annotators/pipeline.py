"""Enrich one document: XMI bytes in, XMI bytes out."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from cas_annotators.annotators import Annotator
from cas_annotators.dialects import load_note as load_note
from cas_annotators.dialects.recognise import SCHEMA, is_foreign, open_file, without_cycle_collection, without_ours
from cas_annotators.errors import InputError
from cas_annotators.files.access import access_of, make_folder
from cas_annotators.files.whole import pack, read_xmi, write_whole
from cas_annotators.limits import check_text
from cas_annotators.note import Note
from cas_annotators.settings import Settings
from cas_annotators.steps import our_chains
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.splice import splice


@dataclass(frozen=True, slots=True)
class Enriched:
    """An enriched document, and how much of ours it now holds, whichever run wrote it."""

    data: bytes
    readings: int = 0
    unmapped: int = 0  # readings without a concept
    chains: int = 0
    foreign: bool = False  # in neither tool's type system, and so left as it was


class Pipeline(Annotator):
    """All that `settings` ask for, loaded once, for a file's bytes, a text or a Cas."""

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        super().__init__(settings, finds=settings.only != "coreference", links=settings.only != "ellipsis")

    @without_cycle_collection()
    def enrich(self, data: bytes) -> Enriched:
        """The document with our readings and chains. Raises `InputError` for bytes that are not usable XMI."""
        store = FileStore(without_ours(data) if self.settings.redo else data)
        if is_foreign(store):
            return Enriched(data, foreign=True)
        dialect = open_file(store)
        note = self._run(dialect)
        return Enriched(
            splice(store, dialect.PACKAGES, SCHEMA),
            readings=len(note.readings),
            unmapped=sum(not reading.concepts for reading in dialect.with_lookup(note).readings),
            chains=len(our_chains(note)),
        )

    @without_cycle_collection()
    def annotate(self, text: str | Note) -> Note:
        """The readings and chains of a plain text, or of a `Note` that has mentions of your own."""
        if not isinstance(text, str | Note):
            raise InputError(f"annotate takes a str or a Note, not {type(text).__name__}; for XMI, call enrich")
        note = text if isinstance(text, Note) else Note(text=text)
        check_text(note.text)
        mentions = tuple(sorted(note.mentions, key=lambda mention: (mention.begin, mention.end)))
        if not all(0 <= mention.begin < mention.end <= len(note.text) for mention in mentions):
            raise InputError("a mention does not lie on the text")
        if self.settings.redo:
            note = replace(note, readings=(), chains=tuple(chain for chain in note.chains if chain.upstream))
        return self._steps.map(self._steps.find(replace(note, mentions=mentions)))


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
