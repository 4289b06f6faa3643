"""Open a file or a Cas: tell which view is the annotated one, and which tool wrote it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cas_annotators.dialects import readings_view, types
from cas_annotators.dialects.base import Dialect
from cas_annotators.dialects.clamp import Clamp
from cas_annotators.dialects.ctakes import Ctakes
from cas_annotators.dialects.mentions import CONCEPTS, STATUS, select_mentions
from cas_annotators.note import Note
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.names import INITIAL_VIEW
from cas_annotators.xmi.splice import Schema, splice
from cas_annotators.xmi.store import NULL, Store, View, reading_numbers

if TYPE_CHECKING:
    from cassis import Cas

# The stock features that may hold a number, and never refer to a structure of a type that we write.
_PRIMITIVES = """
    attr1 attr2 attr3 attr4 attribute canonicalForm capitalization code confidence cui day dayValue discoveryTechnique
    documentID form headIndex hour id index lemma minute month monthValue nodeValue normalizedForm numPosition numType
    number patientID preferredText score second segmentID sentenceID sentenceNumber status tokenIndex tokenNumber typeID
    value year yearValue
"""
SCHEMA = Schema(
    owning=frozenset({"originalText", CONCEPTS, "arg1", "arg2", "members", "elements", "head", "tail"}),
    packages=(types.CTAKES, types.CLAMP),
    primitives=frozenset({*_PRIMITIVES.split(), *STATUS}),
)


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """A document makes thousands of objects that die with it. Searching them for cycles meanwhile costs a seventh."""
    if was_enabled := gc.isenabled():  # else another thread may be about to enable it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_cycle_collection()
def load_note(data: bytes) -> Note:
    """The text, mentions, readings and chains of an XMI document."""
    dialect = open_file(FileStore(data))
    return dialect.with_lookup(dialect.note)


@without_cycle_collection()
def without_ours(data: bytes) -> bytes:
    """An XMI document as it was before we added to it."""
    store = FileStore(data)
    if not is_foreign(store):
        open_file(store).clear()
    return splice(store, (), SCHEMA)


def read_note(cas: "Cas") -> Note:
    """The text, mentions, readings and chains of a Cas."""
    with open_cas(cas) as dialect:
        return dialect.with_lookup(dialect.note)


def open_file(store: FileStore) -> Dialect:
    """The dialect of an XMI file."""
    with reading_numbers():
        view = _annotated_view(store)
        is_clamp = _is_clamp(store, view, hint=types.TOKEN in store.source.types or types.CLAMP in store.packages)
    return Clamp(store, view) if is_clamp else Ctakes(store, view)


@contextmanager
def open_cas(cas: "Cas") -> Iterator[Dialect]:
    """The dialect of a Cas that was loaded whole or built by hand."""
    from cas_annotators.dialects import descriptors  # a file is read without cassis, which is slow to import
    from cas_annotators.xmi.cas_store import CasStore

    with without_cycle_collection():
        store = CasStore(cas, descriptors.feature_names(), descriptors.require)
        view = store.views[cas.get_sofa().sofaID]
        if view.name in (INITIAL_VIEW, readings_view.NAME) or not view.text:
            view = _annotated_view(store)
        has = cas.typesystem.contains_type
        if has(types.CLAMP_ENTITY) and (
            not has(types.MARKABLE) or _is_clamp(store, view, hint=types.TOKEN in store.indexed_types(view))
        ):
            yield Clamp(store, view)
        else:
            yield Ctakes(store, view, has_markables=has(types.MARKABLE) or not has(f"{types.CTAKES}.refsem.Element"))
        store.close()


def is_foreign(store: FileStore) -> bool:
    """Whether the file has a type system that is neither tool's, under which our types would not load."""
    packages = [name for name in store.packages if not name.startswith(("uima.cas", "uima.tcas", "org.apache.uima"))]
    return bool(packages) and not any(name.startswith((types.CTAKES, types.CLAMP)) for name in packages)


def _is_clamp(store: Store, view: View, *, hint: bool) -> bool:
    """Mentions decide. In a view with none, `hint` does."""
    return bool(store.select(view, {types.CLAMP_ENTITY})) or (hint and not select_mentions(store, view))


def _annotated_view(store: Store) -> View:
    """The view with the most mentions or, failing that, sentences; the first of equals, the initial one before all."""
    views = [view for view in store.views.values() if view.text and view.name != readings_view.NAME]
    if len(views) < 2:
        return views[0] if views else store.views.get(INITIAL_VIEW) or View(INITIAL_VIEW, NULL, None)
    return max(
        views,
        key=lambda view: (
            len(select_mentions(store, view)) + len(store.select(view, {types.CLAMP_ENTITY})),
            len(store.select(view, {types.SENTENCE})),
            view.name == INITIAL_VIEW,
        ),
    )
