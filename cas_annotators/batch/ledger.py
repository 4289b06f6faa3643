"""The record, in an output folder, of what was made there. It is kept on disk, so memory stays flat."""

import json
import os
import sqlite3
import unicodedata
from pathlib import Path

from cas_annotators.batch.jobs import Receipt
from cas_annotators.errors import InputError
from cas_annotators.files.walk import OWN_PREFIX

NAME = f"{OWN_PREFIX}state"

# The lock is held until the ledger is closed or its process dies. With it, the log needs no shared memory.
# A checkpoint waits for the disk, so they are rare.
_OPEN = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA temp_store = FILE;
    PRAGMA temp.journal_mode = OFF;
    CREATE TABLE IF NOT EXISTS receipt (target BLOB PRIMARY KEY, fields TEXT) WITHOUT ROWID;
    CREATE TEMP TABLE claim (target BLOB PRIMARY KEY, source BLOB) WITHOUT ROWID;
"""


class Ledger:
    """A receipt for each output, by its relative path. Only one run at a time can have a folder's ledger open."""

    def __init__(self, folder: Path) -> None:
        path = folder / NAME
        if not path.exists():
            path.touch(0o600)
        self._ignores_case = path.with_name(NAME.upper()).exists()
        self._database = sqlite3.connect(path, timeout=0.5, isolation_level=None)
        try:
            self._database.executescript(_OPEN)
        except sqlite3.DatabaseError as error:
            self._database.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(f"{folder}: another run is writing to this folder") from None
            raise

    def claim(self, target: Path, source: Path) -> Path | None:
        """Reserve `target` for `source` in this run. Returns the file that already has it, if one does."""
        key = self._key(target)
        if self._database.execute("INSERT OR IGNORE INTO claim VALUES (?, ?)", (key, os.fsencode(source))).rowcount:
            return None
        (holder,) = self._database.execute("SELECT source FROM claim WHERE target = ?", (key,)).fetchone()
        return Path(os.fsdecode(holder))

    def receipt(self, target: Path) -> Receipt | None:
        row = self._database.execute("SELECT fields FROM receipt WHERE target = ?", (self._key(target),)).fetchone()
        return Receipt(*json.loads(row[0])) if row else None

    def record(self, target: Path, receipt: Receipt) -> None:
        self._database.execute("REPLACE INTO receipt VALUES (?, ?)", (self._key(target), json.dumps(receipt)))

    def close(self) -> None:
        self._database.close()

    def _key(self, target: Path) -> bytes:
        name = target.as_posix()
        return os.fsencode(unicodedata.normalize("NFD", name).casefold() if self._ignores_case else name)
