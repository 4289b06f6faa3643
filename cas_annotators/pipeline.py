"""Enrich one document: XMI bytes in, XMI bytes out."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cas_annotators.annotators import Annotator
from cas_annotators.dialects import readings_view
from cas_annotators.dialects.base import Dialect
from cas_annotators.dialects.plain import xmi_of_text
from cas_annotators.dialects.recognise import SCHEMA, is_foreign, open_file, without_cycle_collection, without_ours
from cas_annotators.dictionaries import load_dictionary
from cas_annotators.errors import InputError
from cas_annotators.files.access import access_of, make_folder
from cas_annotators.files.whole import is_text, pack, read_text, read_xmi, write_whole
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.limits import check_text
from cas_annotators.note import Note
from cas_annotators.settings import Settings
from cas_annotators.steps import Steps, our_chains
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.splice import splice

if TYPE_CHECKING:
    from cas_annotators.ellipsis.expander import Expander
    from cas_annotators.ellipsis.parse import Expansion


@dataclass(frozen=True, slots=True)
class Enriched:
    """An enriched document, and how much of ours it now holds, whichever run wrote it."""

    data: bytes
    readings: int = 0
    unmapped: int = 0  # readings without a concept
    chains: int = 0
    foreign: bool = False  # in neither tool's type system, and so left as it was
    note: Note | None = field(default=None, compare=False, repr=False)  # what `data` holds, unless foreign


class Pipeline(Annotator):
    """All that `settings` ask for, loaded once, for a file's bytes, a text or a Cas."""

    def __init__(self, settings: Settings | None = None) -> None:
        if not isinstance(settings := settings or Settings(), Settings):
            raise InputError(f"settings must be a Settings, not {type(settings).__name__}")
        super().__init__(settings, finds=settings.only != "coreference", links=settings.only != "ellipsis")

    @without_cycle_collection()
    def enrich(self, data: bytes) -> Enriched:
        """The document with our readings and chains. Raises `InputError` for bytes that are not usable XMI."""
        store = FileStore(without_ours(data) if self.settings.redo else data)
        if is_foreign(store):
            return Enriched(data, foreign=True)
        dialect, with_view = open_file(store), self.settings.view
        if self.settings.dictionary and (original := self._before_plain_run(dialect, data)):
            with_view |= readings_view.NAME in store.views
            dialect = open_file(store := FileStore(original))
        note = dialect.with_lookup(dialect.write(*self._steps.run(dialect.note), with_view=with_view))
        return Enriched(
            splice(store, dialect.PACKAGES, SCHEMA),
            readings=len(note.readings),
            unmapped=sum(not reading.concepts for reading in note.readings),
            chains=len(our_chains(note)),
            note=note,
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
        return self._steps.run(replace(note, mentions=mentions))[1]

    def _before_plain_run(self, dialect: Dialect, data: bytes) -> bytes | None:
        """The input of which `data` is, byte for byte, our output without a dictionary.

        A dictionary is also evidence for readings and links. Starting again from that input loses nothing, and gives
        what one run would have.
        """
        if not (dialect.note.readings or our_chains(dialect.note)):
            return None
        plain = open_file(store := FileStore(original := without_ours(data)))
        plain.write(*self._plain_steps.run(plain.note), with_view=readings_view.NAME in dialect.store.views)
        return original if splice(store, plain.PACKAGES, SCHEMA) == data else None

    @cached_property
    def _plain_steps(self) -> Steps:
        only = self.settings.only
        return Steps(replace(self.settings, dictionary=()), only != "coreference", only != "ellipsis")


def enrich_file(
    source: str | os.PathLike[str], target: str | os.PathLike[str], settings: Settings | None = None
) -> Enriched:
    """Enrich the file `source` into `target`, which is written whole or not at all, and is no more widely readable."""
    source, target = Path(source), Path(target)
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError("would be overwritten by its own output")
    enriched = shared_pipeline(settings).enrich(
        xmi_of_text(read_text(source), source.stem) if is_text(source) else read_xmi(source)
    )
    make_folder(target.parent, access_of(source.parent))
    with write_whole(target, access_of(source)) as file:
        file.write(pack(target.name, enriched.data))
    return enriched


@lru_cache(maxsize=1)
def shared_pipeline(settings: Settings | None) -> Pipeline:
    """A pipeline that is loaded once for as long as the settings stay the same."""
    return Pipeline(settings)


def expand(phrase: str, settings: Settings | None = None) -> tuple["Expansion", ...]:
    """The readings of a phrase that is already cut out of its text, each with its `text` and its `fragments`."""
    return _shared_expander(settings or Settings()).expand(phrase)


@lru_cache(maxsize=1)
def _shared_expander(settings: Settings) -> "Expander":
    from cas_annotators.ellipsis.expander import Expander

    settings.check()
    return Expander(
        method=settings.ellipsis_method,
        model=settings.model,
        vectors=settings.vectors,
        knowledge=Knowledge(settings.knowledge),
        is_term=load_dictionary(settings.dictionary).is_term if settings.dictionary else None,
    )
