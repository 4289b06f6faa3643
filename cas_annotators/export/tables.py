"""Rows as JSON Lines and as CSV."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, Protocol, get_type_hints

import orjson

from cas_annotators.export.reading import NoteRows
from cas_annotators.export.rows import Row

# A spreadsheet may also take a semicolon, a tab or a line end for the start of a cell, whatever the quoting.
_FORMULA = re.compile(r"(?:\A|(?<=[;\t\r\n]))(?=[ \"]*+[=+\-@\uff1d\uff0b\uff0d\uff20])|\A(?=[\t\r\n])")
_FORMULA_MARK = re.compile(r"[=+\-@\uff1d\uff0b\uff0d\uff20\t\r\n]")  # a quick first test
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
        return [as_json(row) + "\n" for row in document.rows]


class Csv:
    def __init__(self) -> None:
        [self.header] = csv_lines([list(Row.__annotations__)])
        self._spellers = [_SPELLERS.get(hint) for hint in get_type_hints(Row).values()]

    def lines(self, document: NoteRows) -> list[str]:
        """A column at a time, which takes a third as long as a cell at a time."""
        columns = zip(self._spellers, zip(*[row.values() for row in document.rows], strict=True), strict=False)
        return csv_lines(zip(*(speller(values) if speller else values for speller, values in columns), strict=True))


def as_json(value: object) -> str:
    """Compact JSON in ASCII, so that no reader finds a line end in it. orjson is far faster, but cannot escape."""
    with suppress(orjson.JSONEncodeError):  # half of a surrogate pair, as in a file name that is not UTF-8
        if (data := orjson.dumps(value)).isascii():
            return data.decode()
    return json.dumps(value, separators=(",", ":"))


def inert(text: str) -> str:
    """The text with an apostrophe before whatever a spreadsheet would run as a formula."""
    return _FORMULA.sub("'", text) if _FORMULA_MARK.search(text) else text


def csv_lines(rows: Iterable[Sequence[object]]) -> list[str]:
    """Each row as RFC 4180 spells it."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return [line if line[:-2].isprintable() else without_controls(line) for line in lines]


def without_controls(text: str) -> str:
    """The text with U+FFFD in place of each control character that is not white space."""
    return _CONTROL.sub("\ufffd", text)


def spell_list(items: Iterable[object]) -> str:
    """The items joined by `|`. One inside an item is spelled `%7C`."""
    return "|".join([str(item).replace("|", "%7C") for item in items])


def spell_fragments(fragments: Iterable[Sequence[int]]) -> str:
    """As brat does: `0 6;19 25`."""
    return ";".join([f"{begin} {end}" for begin, end in fragments])


def _texts(values: Sequence[str | None]) -> Iterable[str | None]:
    return map({value: value and inert(value) for value in set(values)}.get, values)


def _lists(values: Sequence[list[object]]) -> Iterable[str | None]:
    keys = list(map(tuple, values))
    return map({key: inert(spell_list(key)) for key in set(keys)}.get, keys)


_SPELLERS: dict[object, Callable[[Sequence[Any]], Iterable[object]]] = {
    bool: partial(map, ("false", "true").__getitem__),
    str: _texts,
    str | None: _texts,
    list[str]: _lists,
    list[int]: _lists,
    list[list[int]]: lambda values: [spell_fragments(value) if value else "" for value in values],
}
