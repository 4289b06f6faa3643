"""Compile a dictionary into its index."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.mapping.cache import connect, open_cached, stamp
from cas_annotators.mapping.source import TermEntry, TermSource, coded
from cas_annotators.mapping.terms import key, words

_COMPILER = (
    *("text/words.py", "files/tables.py", "mapping/formats/*.py"),
    *(f"mapping/{name}.py" for name in ("source", "terms", "upstream", "index")),
)
_BATCH = 20_000
_SCHEMA = """
    CREATE TABLE term (hash INTEGER, id TEXT, text TEXT);
    CREATE TABLE fact (id TEXT, field TEXT, value TEXT);
    CREATE TABLE source (fingerprint TEXT, names_from_terms INTEGER);
"""
_INDEXES = "CREATE INDEX term_hash ON term (hash); CREATE INDEX term_id ON term (id); CREATE INDEX fact_id ON fact (id)"


def key_hash(term_key: str) -> int:
    """Where the index files a key. Keys can share a hash, so a reader checks the terms that it finds."""
    return zlib.crc32(term_key.encode("utf-8", "replace"))


def open_index(source: TermSource) -> sqlite3.Connection:
    """A read-only connection to the index of `source`, compiled first unless a current one is cached."""
    version = stamp(source.files(), _COMPILER)
    return open_cached("terms", source.path, version, partial(_compile, source))


def reopen_index(path: Path) -> sqlite3.Connection:
    """A read-only connection to an index that is already compiled."""
    if index := connect(path.absolute()):
        with suppress(sqlite3.Error):
            index.execute("SELECT fingerprint, names_from_terms FROM source")
            return index
        index.close()
    raise InputError(f"{path}: is not the index of a dictionary, or another run has replaced it; run again")


def _compile(source: TermSource, database: sqlite3.Connection) -> None:
    database.executescript(_SCHEMA)
    entries, content = iter(source.entries()), hashlib.sha256()
    while batch := list(islice(entries, _BATCH)):
        terms = dict.fromkeys((entry.id, entry.term) for entry in batch if entry.term)
        facts = dict.fromkeys(_facts(batch))
        rows = [(key_hash(key(words(text))), identifier, text) for identifier, text in terms]
        database.executemany("INSERT INTO term VALUES (?, ?, ?)", rows)
        database.executemany("INSERT INTO fact VALUES (?, ?, ?)", facts)
        content.update("\0".join(chain(*terms, *facts)).encode())
    if not database.execute("SELECT 1 FROM term").fetchone():
        raise InputError(f"{source.path}: holds no terms")
    database.execute("INSERT INTO source VALUES (?, ?)", (content.hexdigest()[:20], source.names_from_terms))
    database.executescript(_INDEXES)


def _facts(entries: Iterable[TermEntry]) -> Iterator[tuple[str, str, str]]:
    for identifier, _, name, cuis, tuis, codes, kind in entries:
        if name:
            yield identifier, "name", name
        if kind:
            yield identifier, "kind", kind.value
        for cui in cuis:
            yield identifier, "cui", cui
        for tui in tuis:
            yield identifier, "tui", tui
        for code in codes:
            yield identifier, "code", coded(*code)
