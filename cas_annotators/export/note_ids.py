"""The `note_id` of each document: from its file name, or from the user's table. It is never invented."""

import csv
import re
import sqlite3
from collections.abc import Iterator
from itertools import chain, islice
from os import fsencode
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.export.output import stem
from cas_annotators.mapping.source import MalformedError, lines

_NUMBER = re.compile(r"(\d{1,18})(?:\.0+)?", re.ASCII)  # a spreadsheet or pandas may add the decimals
_SEPARATORS = "\t,;|"
_NOTE_ID = re.compile(r"note[\s_.-]*id", re.IGNORECASE)
_DOCUMENT = re.compile(r"(?:xmi[\s_.-]*)?(?:document|doc|file)[\s_.-]*(?:name|path)?|path|name|xmi", re.IGNORECASE)
_COMMENT = re.compile(r"#(?:\s|$)|sep=.$")
_HEADER_WITHIN = 10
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
        parts = stem(source.absolute().as_posix()).split("/")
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
                raise MalformedError("an earlier line gives this file another note_id").at(table, number)
            self._database.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (fsencode(key), note_id))
        if not self._database.total_changes:
            raise InputError(f"{table}: lists no file; {_EXPECTED}")

    def _listed(self, key: str) -> int | None:
        found = self._database.execute("SELECT id FROM ids WHERE name = ?", (fsencode(key),)).fetchone()
        return int(found[0]) if found else None


def _read(table: Path) -> Iterator[tuple[int, str, int]]:
    filled = (row for row in lines(table) if row[1].strip(_SEPARATORS + ' "') and not _COMMENT.match(row[1]))
    sample = list(islice(filled, _HEADER_WITHIN))
    try:
        separator, columns, header, skipped = _layout([line for _, line in sample])
    except MalformedError as error:
        raise error.at(table, sample[0][0]) from None
    for number, line in chain(sample[skipped:], filled):
        cells = _cells(line, separator)
        if cells != header:
            name, spelled = (cells[n] if n < len(cells) else "" for n in columns)
            if not name or not (match := _NUMBER.fullmatch(spelled)) or len(cells) > max(len(header), 2):
                raise MalformedError(_EXPECTED).at(table, number)
            yield number, name, int(match[1])


def _layout(sample: list[str]) -> tuple[str, tuple[int, int], list[str], int]:
    """The separator, the columns of name and id, the header, and the number of lines up to the first row."""
    for number, line in enumerate(sample, 1):
        for separator in _SEPARATORS:
            cells = _cells(line, separator)
            ids = [n for n, cell in enumerate(cells) if _NOTE_ID.fullmatch(cell)]
            others = [n for n, cell in enumerate(cells) if cell and n not in ids]
            names = others if len(others) == 1 else [n for n in others if _DOCUMENT.fullmatch(cells[n])]
            if len(ids) == len(names) == 1:
                return separator, (names[0], ids[0]), cells, number
    for separator in _SEPARATORS:
        numeric = [bool(_NUMBER.fullmatch(cell)) for line in sample[:1] for cell in _cells(line, separator)]
        if sorted(numeric) == [False, True]:
            return separator, (numeric.index(False), numeric.index(True)), [], 0
    if sample:
        raise MalformedError("cannot tell the columns apart; head them document and note_id")
    return ",", (0, 1), [], 0


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return [line]
    while cells and not cells[-1]:
        cells.pop()
    return cells
