"""Compile a dictionary into an SQLite file in the user's cache, once for all workers."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from importlib.resources import files
from itertools import islice
from pathlib import Path

from platformdirs import user_cache_path

from cas_annotators.errors import InputError
from cas_annotators.mapping.formats import read_entries
from cas_annotators.mapping.source import Entry
from cas_annotators.mapping.terms import key, words

CACHE_VARIABLE = "CAS_ANNOTATORS_CACHE"

_COMPILER = ("text/words", "mapping/terms", "mapping/source", "mapping/tables", "mapping/formats", "mapping/index")
_BATCH = 20_000
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -200000;
    CREATE TABLE term (hash INTEGER, id TEXT, text TEXT);
    CREATE TABLE fact (id TEXT, field TEXT, value TEXT);
    CREATE TABLE source (fingerprint TEXT);
"""
_INDEXES = "CREATE INDEX term_hash ON term (hash); CREATE INDEX fact_id ON fact (id);"


def key_hash(term_key: str) -> int:
    """Where the index files a key. Keys can share a hash, so a reader checks the terms that it finds."""
    return zlib.crc32(term_key.encode("utf-8", "replace"))


def open_index(sources: list[Path]) -> sqlite3.Connection:
    """A read-only connection to the index of `sources`, compiled first unless a current one is cached."""
    family = _digest(os.fsencode(sources[0].resolve()))
    path = _cache_folder() / f"{family}-{_stamp(sources)}.sqlite"
    if connection := _connect(path):
        return connection
    from filelock import FileLock  # slow to import, and most runs compile nothing

    with FileLock(path.with_name(f"{family}.lock"), mode=0o600):
        if connection := _connect(path):
            return connection
        for stale in path.parent.glob(f"{family}-*"):
            with suppress(PermissionError):  # on Windows, while an earlier run has it open
                stale.unlink()
        _compile(sources, path)
        if connection := _connect(path):
            return connection
    raise InputError(f"{path}: cannot open the dictionary's index; set {CACHE_VARIABLE} to a local folder")


def _cache_folder() -> Path:
    """The index holds licensed terms, so only its owner may enter the folder."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("cas-annotators")).absolute() / "dictionaries"
    advice = f"set {CACHE_VARIABLE} to a folder of your own"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix":
            status = folder.stat()
            if status.st_uid != os.getuid():
                raise InputError(f"{folder}: belongs to another user; {advice}")
            if status.st_mode & 0o077:
                folder.chmod(0o700)
    except OSError as error:
        raise InputError(f"{folder}: cannot hold the dictionary's index ({error.strerror}); {advice}") from None
    return folder


def _stamp(sources: list[Path]) -> str:
    """Changes when a source does, even if its date is set back, and when the code that compiles it does."""
    states = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, sources)]
    code = (files("cas_annotators").joinpath(f"{name}.py").read_bytes() for name in _COMPILER)
    return _digest(repr((sources[0].suffix, states)).encode() + b"".join(code))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def _connect(path: Path) -> sqlite3.Connection | None:
    """None if the index is missing or cut short."""
    try:
        connection = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
    except sqlite3.Error:
        return None
    with suppress(sqlite3.Error):
        if connection.execute("SELECT fingerprint FROM source").fetchone():
            return connection
    connection.close()
    return None


def _compile(sources: list[Path], path: Path) -> None:
    draft = path.with_suffix(".draft")
    draft.touch(0o600)
    try:
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(_SCHEMA)
            _insert(database, read_entries(sources))
            if not database.execute("SELECT 1 FROM term").fetchone():
                raise InputError(f"{sources[0]}: holds no terms")
            database.execute("INSERT INTO source VALUES (?)", (_fingerprint(sources),))
            database.executescript(_INDEXES)
        draft.replace(path)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"{path.parent}: cannot write the dictionary's index ({error}); see {CACHE_VARIABLE}"
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def _insert(database: sqlite3.Connection, entries: Iterator[Entry]) -> None:
    while batch := list(islice(entries, _BATCH)):
        terms = dict.fromkeys((entry.id, entry.term) for entry in batch if entry.term)
        rows = ((key_hash(key(words(text))), identifier, text) for identifier, text in terms)
        database.executemany("INSERT INTO term VALUES (?, ?, ?)", rows)
        database.executemany("INSERT INTO fact VALUES (?, ?, ?)", dict.fromkeys(_facts(batch)))


def _facts(entries: Iterable[Entry]) -> Iterator[tuple[str, str, str]]:
    named = set()
    for entry in entries:
        if entry.name:
            yield entry.id, "name", entry.name
        elif entry.term and entry.id not in named:
            yield entry.id, "term", entry.term  # the first one names a concept that has no preferred term
        if entry.name or entry.term:
            named.add(entry.id)
        yield from ((entry.id, "cui", cui) for cui in entry.cuis)
        yield from ((entry.id, "tui", tui) for tui in entry.tuis)


def _fingerprint(sources: list[Path]) -> str:
    digests = []
    for source in sources:
        with source.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return _digest(b"".join(digests))
