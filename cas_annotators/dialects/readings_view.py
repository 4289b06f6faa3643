"""The `Readings` view: each reading as a sentence of tokens, in which stock dictionary lookup can find its concept."""

from collections.abc import Container, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from cas_annotators.dialects import sentences, types
from cas_annotators.dialects.mentions import read_mention, select_mentions
from cas_annotators.dialects.relations import ends, relate
from cas_annotators.note import Concept, Span, merge_concepts
from cas_annotators.xmi.names import DOCUMENT
from cas_annotators.xmi.store import Key, Store

NAME = "Readings"
_TIE = "readingOf"


class _Tie(NamedTuple):
    key: Key
    sentence: Key
    reading: Key


def write(store: Store, readings: Mapping[Key, str]) -> None:
    """Give a sentence to each of these stored readings that has none, making the view if there is none."""
    tied, view = {tie.reading for tie in _ties(store)}, store.views.get(NAME)
    lines = {key: " ".join(text.split()) + "\n" for key, text in readings.items() if key not in tied}
    if view and view.has_text and not lines:
        return
    old = view.text if view else ""
    view = store.set_text(NAME, "".join([old, *lines.values()]))
    spans = [(begin, end - 1) for begin, end in pairwise(accumulate(map(len, lines.values()), initial=len(old)))]
    for reading, sentence in zip(lines, sentences.add_sentences(store, view, spans, len(old)), strict=True):
        relate(store, view, types.RELATION, {"category": _TIE}, {"Sentence": sentence, "Reading": reading})


def untie(store: Store, readings: Container[Key]) -> None:
    """Remove the ties to these readings. Their words stay, since another tool may have annotated them."""
    if ties := [tie.key for tie in _ties(store) if tie.reading in readings]:
        store.remove(store.views[NAME], ties)


def remove(store: Store) -> None:
    """Remove the view or, if another tool has added to it, its ties."""
    if view := store.views.get(NAME):
        ties = _ties(store)
        only_ties = len(ties) == len(store.select(view, {types.RELATION}))
        if only_ties and store.indexed_types(view) <= {*sentences.TYPES, types.RELATION, DOCUMENT}:
            store.remove_view(view)
        else:
            untie(store, {tie.reading for tie in ties})


def concepts(store: Store) -> dict[Key, tuple[Concept, ...]]:
    """By each reading's key, what a lookup found for its whole sentence; "cancer" inside it does not count."""
    if not (view := store.views.get(NAME)):
        return {}
    found: dict[Span | None, list[Concept]] = {}
    for mention in filter(None, (read_mention(store, view, key) for key in select_mentions(store, view))):
        found.setdefault((mention.begin, mention.end), []).extend(mention.concepts)
    spans = {tie.reading: view.span(store[tie.sentence]) for tie in _ties(store)} if found else {}
    return {key: merge_concepts(found[span]) for key, span in spans.items() if span in found}


def _ties(store: Store) -> list[_Tie]:
    relations = store.select(store.views[NAME], {types.RELATION}) if NAME in store.views else ()
    return [_Tie(key, *ends(store, key)) for key in relations if store[key].get("category") == _TIE]
