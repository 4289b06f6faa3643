"""The columns that a mention's concepts fill."""

from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from cas_annotators.facts.entries import Entry
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.fit import by_fit
from cas_annotators.note import Concept, Kind

_values = attrgetter(*(field.name for field in fields(Concept)))  # a tuple hashes several times as fast as a dataclass


class Coding(NamedTuple):
    """A mention's concepts, the best fitting first."""

    cui: str | None = None
    ids: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    cui_codes: tuple[str, ...] = ()
    tuis: tuple[str, ...] = ()
    broader: bool = False


_UNCODED = Coding()


class Coder:
    """Remembers the latest codings, since notes repeat each other."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._remembered = lru_cache(maxsize=10_000)(self._code)

    def code(self, entry: Entry) -> Coding:
        """The words matter only where there is a choice."""
        if not (concepts := entry.concepts):
            return _UNCODED
        return self._remembered(entry.words if concepts[1:] else "", entry.mention.kind, *map(_values, concepts))

    def _code(self, words: str, kind: Kind, *values: tuple[Any, ...]) -> Coding:
        concepts = by_fit([Concept(*each) for each in values], words, kind, self._knowledge)
        chosen, codes = next((concept for concept in concepts if concept.cui), concepts[0]), _codes(concepts)
        return Coding(
            chosen.cui or None,
            tuple([concept.id for concept in concepts]),
            tuple([concept.name for concept in concepts]),
            codes,
            _codes([chosen]) if concepts[1:] else codes,
            tuple({tui: None for concept in concepts for tui in concept.tuis}),
            chosen.broader,
        )


def _codes(concepts: Iterable[Concept]) -> tuple[str, ...]:
    return tuple({_spelled(*code): None for concept in concepts for code in concept.codes})


def _spelled(scheme: str, code: str) -> str:
    return code if not scheme or code.lower().startswith(f"{scheme.lower()}:") else f"{scheme}:{code}"
