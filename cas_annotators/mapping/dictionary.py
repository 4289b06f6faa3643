"""A user's dictionaries, read through their compiled indexes."""

import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.mapping.formats import sources_at
from cas_annotators.mapping.index import key_hash, open_index, reopen_index
from cas_annotators.mapping.source import CUI, TermSource
from cas_annotators.mapping.terms import key, words
from cas_annotators.note import Concept, Kind

AnyPath = str | PathLike[str]

_MOST_SYNONYMS = 30


class Term(NamedTuple):
    """A term as the dictionary spells it, and the id of its concept."""

    id: str
    text: str


class ConceptRecord(NamedTuple):
    """What a terminology says under one id."""

    concepts: tuple[Concept, ...]  # one for each of its CUIs, if it has several
    name: str  # the preferred term, or else the first
    terms: tuple[str, ...]  # the first of them
    kinds: tuple[Kind, ...]  # from a source that has no semantic types


class Terminology:
    """One source's terms by their key, and its concepts by their id."""

    def __init__(self, index: sqlite3.Connection) -> None:
        self._index, self._lock = index, Lock()
        self.fingerprint, self._names_from_terms = index.execute("SELECT * FROM source").fetchone()
        self.index_path = Path(index.execute("PRAGMA database_list").fetchone()[2])
        weakref.finalize(self, index.close)

    def terms(self, keys: Collection[str]) -> list[Term]:
        """The terms that have one of `keys`, in the order of the source."""
        query = f"SELECT id, text FROM term WHERE hash IN ({','.join('?' * len(keys))}) ORDER BY rowid"
        found = map(Term._make, self._ask(query, list(map(key_hash, keys))))
        return [term for term in found if (term_key := key(words(term.text))) and term_key in keys]

    def record(self, identifier: str) -> ConceptRecord:
        """All that is known of the id of a `Term`."""
        facts = defaultdict[str, dict[str, None]](dict)
        query = "SELECT field, value FROM fact WHERE id = ? ORDER BY rowid"
        for field, value in self._ask(query, (identifier,)):
            facts[field][value] = None
        query = f"SELECT text FROM term WHERE id = ? ORDER BY rowid LIMIT {_MOST_SYNONYMS}"
        terms = tuple(text for [text] in self._ask(query, (identifier,)))
        name, tuis = next(iter(facts["name"] or terms)), tuple(sorted(facts["tui"]))
        shown = name if facts["name"] or self._names_from_terms else ""
        codes = [(scheme, code) for scheme, _, code in (value.rpartition("\t") for value in facts["code"])]
        if CUI.fullmatch(identifier) or identifier in facts["cui"]:
            cuis = {identifier: None} | facts["cui"]
        else:
            scheme, _, code = identifier.rpartition("\t")
            cuis = facts["cui"] or {"": None}
            codes.insert(0, (scheme or (code.rpartition(":")[0] if "/" not in code else ""), code))
        concepts = tuple(Concept(cui=cui, name=shown, tuis=tuis).with_codes(codes) for cui in cuis)
        return ConceptRecord(concepts, name, terms, tuple(map(Kind, facts["kind"])))

    def _ask(self, query: str, values: Sequence[object]) -> list[Any]:
        with self._lock:  # threads may share a dictionary, but not a prepared statement
            return self._index.execute(query, values).fetchall()


class Dictionary:
    """Terminologies, in the order in which they are asked. `fingerprint` depends only on their content and order."""

    def __init__(self, *terminologies: Terminology) -> None:
        self.terminologies = terminologies
        self.fingerprint = "+".join(terminology.fingerprint for terminology in terminologies)
        # Given these paths, a worker opens this very dictionary, with no look at sources that may change meanwhile.
        self.index_paths = tuple(terminology.index_path for terminology in terminologies)

    def is_term(self, phrase: str) -> bool:
        """Whether `phrase` is listed, in any case, number or word order."""
        keys = [key(words(phrase))]
        return any(terminology.terms(keys) for terminology in self.terminologies)


def _no_notes(path: Path) -> TermSource:
    raise InputError(
        f"{path}: a folder must hold a dictionary; for XMI files, call cas_annotators.dictionaries.load_dictionary"
    )


def open_dictionary(
    path: AnyPath | Iterable[AnyPath], *more: AnyPath, notes: Callable[[Path], TermSource] = _no_notes
) -> Dictionary:
    """Open one dictionary or several, of which the first that has a term wins. The first call compiles each.

    `notes` makes a dictionary of XMI files, which this package cannot read by itself.
    """
    terminologies: list[Terminology] = []
    for each in map(Path, [*([path] if isinstance(path, str | PathLike) else path), *more]):
        try:
            indexes = [reopen_index(each)] if each.suffix == ".sqlite" else map(open_index, sources_at(each, notes))
            terminologies += map(Terminology, indexes)
        except OSError as error:
            raise InputError(f"{error.filename or each}: {error.strerror}") from None
    return Dictionary(*terminologies)
