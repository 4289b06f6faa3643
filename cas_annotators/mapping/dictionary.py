"""A user's dictionary, read through its compiled index."""

import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.mapping.formats import source_files
from cas_annotators.mapping.index import key_hash, open_index
from cas_annotators.mapping.source import CUI
from cas_annotators.mapping.terms import key, words
from cas_annotators.note import Concept

AnyPath = str | PathLike[str]


class Term(NamedTuple):
    """A term as the dictionary spells it, and the id of its concept."""

    id: str
    text: str


class Terminology:
    """One source's terms by their key, and its concepts by their id."""

    def __init__(self, index: sqlite3.Connection) -> None:
        self._index = index
        self.fingerprint: str = index.execute("SELECT fingerprint FROM source").fetchone()[0]
        weakref.finalize(self, index.close)

    def terms(self, keys: Collection[str]) -> list[Term]:
        """The terms that have one of `keys`, in the order of the source."""
        query = f"SELECT id, text FROM term WHERE hash IN ({','.join('?' * len(keys))}) ORDER BY rowid"
        found = map(Term._make, self._index.execute(query, list(map(key_hash, keys))))
        return [term for term in found if (term_key := key(words(term.text))) and term_key in keys]

    def concepts(self, identifier: str) -> tuple[Concept, ...]:
        """The concept with this id: once for each of its CUIs, if it has several."""
        facts = defaultdict[str, dict[str, None]](dict)
        for field, value in self._index.execute(
            "SELECT field, value FROM fact WHERE id = ? ORDER BY rowid", (identifier,)
        ):
            facts[field][value] = None
        name, tuis = next(iter(facts["name"] or facts["term"])), tuple(sorted(facts["tui"]))
        if CUI.fullmatch(identifier):
            return tuple(Concept(cui=cui, name=name, tuis=tuis) for cui in {identifier: None} | facts["cui"])
        scheme = identifier.rpartition(":")[0] if "/" not in identifier else ""
        return tuple(Concept(cui, identifier, scheme, name, tuis) for cui in facts["cui"] or [""])


class Dictionary:
    """Terminologies, in the order in which they are asked. `fingerprint` depends only on their content and order."""

    def __init__(self, *terminologies: Terminology) -> None:
        self.terminologies = terminologies
        self.fingerprint = "+".join(terminology.fingerprint for terminology in terminologies)

    def is_term(self, phrase: str) -> bool:
        """Whether `phrase` is listed, in any case, number or word order."""
        keys = [key(words(phrase))]
        return any(terminology.terms(keys) for terminology in self.terminologies)


def open_dictionary(path: AnyPath | Iterable[AnyPath], *more: AnyPath) -> Dictionary:
    """Open one dictionary or several, of which the first that has a term wins. The first call compiles each."""
    paths = [*([path] if isinstance(path, str | PathLike) else path), *more]
    return Dictionary(*(_open(Path(each)) for each in paths))


def _open(path: Path) -> Terminology:
    try:
        return Terminology(open_index(source_files(path)))
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None
