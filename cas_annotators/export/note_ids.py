"""The `note_id` of each document: from its file name, or from the user's table. It is never invented."""

import re
import sqlite3
from collections.abc import Iterator
from os import fsencode
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.export.output import stem
from cas_annotators.files.tables import Columns, LineError, Table, heading

_NUMBER = re.compile(r"(\d{1,18})(?:\.0+)?", re.ASCII)  # a spreadsheet or pandas may add the decimals
_NOTE_ID = re.compile(r"note ?id")
_DOCUMENT = re.compile(r"(?:xmi ?)?(?:document|doc|file) ?(?:name|path)?|path|name|xmi")
_EXPECTED = "expected a file name and a whole number, under the headings document and note_id"


class NoteIds:
    """Holds the table in a temporary file, so that its size does not matter."""

    def __init__(self, table: Path | None) -> None:
        self._table = table
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE ids (name BLOB PRIMARY KEY, id INTEGER) WITHOUT ROWID")
        if table:
            self._load(table)

    def of(self, source: Path) -> int:
        """The id listed for the file's whole path or, failing that, for the longest end of it."""
        parts = stem(source.absolute().as_posix()).replace("\xa0", " ").split("/")
        if not self._table:
            if not (parts[-1].isdigit() and _NUMBER.fullmatch(parts[-1])):
                raise InputError("has no note_id: its name is not a number; list the ids in a table, with --note-ids")
            return int(parts[-1])
        for first in range(len(parts)):
            if (note_id := self._listed("/".join(parts[first:]))) is not None:
                return note_id
        raise InputError(f"has no note_id: {self._table} does not list it")

    def close(self) -> None:
        self._database.close()

    def _load(self, table: Path) -> None:
        for number, name, note_id in _read(table):
            key = stem(name.replace("\\", "/").removeprefix("./"))
            if self._listed(key) not in (None, note_id):
                raise LineError("an earlier line gives this file another note_id").at(table, number)
            self._database.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (fsencode(key), note_id))
        if not self._database.total_changes:
            raise InputError(f"{table}: lists no file; {_EXPECTED}")

    def _listed(self, key: str) -> int | None:
        found = self._database.execute("SELECT id FROM ids WHERE name = ?", (fsencode(key),)).fetchone()
        return int(found[0]) if found else None


def _read(path: Path) -> Iterator[tuple[int, str, int]]:
    table = Table(path, _columns)
    columns = table.columns or _unheaded(table)
    for number, cells in table.rows():
        name, spelled = (cells[n] if n < len(cells) else "" for [n] in columns.values())
        if not name or not (match := _NUMBER.fullmatch(spelled)) or len(cells) > max(len(table.header), 2):
            raise LineError(_EXPECTED).at(path, number)
        yield number, name, int(match[1])


def _columns(cells: list[str]) -> Columns:
    headings = list(map(heading, cells))
    ids = [n for n, name in enumerate(headings) if _NOTE_ID.fullmatch(name)]
    others = [n for n, name in enumerate(headings) if name and n not in ids]
    names = others if len(others) == 1 else [n for n in others if _DOCUMENT.fullmatch(headings[n])]
    return {"name": names, "id": ids} if len(ids) == len(names) == 1 else {}


def _unheaded(table: Table) -> Columns:
    """Without a header, the id is the one of two cells that is a number."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in table.sample[0]] if table.sample else [False, True]
    if sorted(numeric) != [False, True]:
        raise LineError("cannot tell the columns apart; head them document and note_id").at(
            table.path, table.first_line
        )
    return {"name": [numeric.index(False)], "id": [numeric.index(True)]}
