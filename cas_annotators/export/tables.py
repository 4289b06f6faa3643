"""Rows as JSON Lines and as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from cas_annotators.export.reading import NoteRows
from cas_annotators.export.rows import Row

# A spreadsheet may also take a semicolon, a tab or a line end for the start of a cell, whatever the quoting.
_FORMULA = re.compile(r"(?:\A|(?<=[;\t\r\n]))(?=[ \"]*+[=+\-@\uff1d\uff0b\uff0d\uff20])|\A(?=[\t\r\n])")
# PostgreSQL refuses a NUL, and a terminal acts on an escape. A file's name or CLAMP's JSON can hold either.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")


class RowFormat(Protocol):
    """A format with one file for all documents."""

    header: str

    def lines(self, document: NoteRows) -> list[str]:
        """A line for each row."""


class JsonLines:
    header = ""

    def lines(self, document: NoteRows) -> list[str]:
        return [json.dumps(row, separators=(",", ":")) + "\n" for row in document.rows]


class Csv:
    def __init__(self) -> None:
        [self.header] = csv_lines([list(Row.__annotations__)])

    def lines(self, document: NoteRows) -> list[str]:
        return list(csv_lines([_cell(value) for value in row.values()] for row in document.rows))


def inert(text: str) -> str:
    """The text with an apostrophe before whatever a spreadsheet would run as a formula."""
    return _FORMULA.sub("'", text)


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Each row as RFC 4180 spells it."""
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(row)
        yield without_controls(line.getvalue())


def without_controls(text: str) -> str:
    """The text with U+FFFD in place of each control character that is not white space."""
    return _CONTROL.sub("\ufffd", text)


def spell_list(items: Iterable[object]) -> str:
    """The items joined by `|`. One inside an item is spelled `%7C`."""
    return "|".join([str(item).replace("|", "%7C") for item in items])


def spell_fragments(fragments: Iterable[Sequence[int]]) -> str:
    """As brat does: `0 6;19 25`."""
    return ";".join(f"{begin} {end}" for begin, end in fragments)


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = spell_fragments(value) if value and isinstance(value[0], list) else spell_list(value)
    if isinstance(value, bool):
        return str(value).lower()
    return inert(value) if value and isinstance(value, str) else value
