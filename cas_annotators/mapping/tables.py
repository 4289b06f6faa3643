"""Read a table of ids and terms, and cTAKES' BSV, which is one."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from cas_annotators.mapping.source import CUI, Entry, MalformedError, lines, umls_id

_SEPARATORS = "\t|;,"
_SAMPLE = 50  # lines looked at to learn the layout
_HEADER_WITHIN = 10
_COMMENT = re.compile(r"""\s*"?(?:#|//)|sep=.$""")
_ID = re.compile(r"[^\s\d]*+\d\S*+")
_OWN_CODE = re.compile(r"(?![Cc]\d)[A-Za-z][\w:.-]*\d")  # in place of a CUI
_TUI = re.compile(r"T\d{3}")
_TUIS = re.compile(r"(?:[Tt]\d{1,3}[,;| ]*+)++")
_LIST = re.compile(r"[^,;|\s]+")
_TRUE = frozenset({"1", "y", "yes", "true", "t"})
_FALSE = frozenset({"0", "n", "no", "false", "f"})
_COLUMNS = {
    "preferred": re.compile(r"is preferred|ispref"),
    "name": re.compile(r"pref(?:erred)? ?(?:term|text|name|label)?"),
    "cui": re.compile(r"(?:umls )?cuis?"),
    "tui": re.compile(r"tuis?"),
    "id": re.compile(r"(?:[a-z0-9]+ ?){0,2}(?:id|code|identifier)|concept"),
    "term": re.compile(r"(?:[a-z]+ ){0,2}(?:terms?|text|synonym|string|str|phrase)"),
    "label": re.compile(r"(?:[a-z]+ ?){0,2}(?:name|label|description)"),
}
_LONGEST_HEADING = 30


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]  # empty if there is none
    columns: dict[str, int]
    bsv: bool  # ids are CUIs, and a row with no header has two to four cells


def read_table(path: Path) -> Iterator[Entry]:
    """The entries of a table separated by tabs, bars, semicolons or commas, with a header or without."""
    rows = (row for row in lines(path) if row[1].strip(_SEPARATORS + ' "') and not _COMMENT.match(row[1]))
    sample = list(islice(rows, _SAMPLE))
    layout, skipped = _layout([line for _, line in sample], bsv=path.suffix.lower() == ".bsv")
    for number, line in chain(sample[skipped:], rows):
        try:
            cells = _cells(line, layout.separator)
            if cells != layout.header:
                yield _entry(cells, layout)
        except MalformedError as error:
            raise error.at(path, number) from None


def _layout(sample: list[str], *, bsv: bool) -> tuple[_Layout, int]:
    """The layout, and how many lines of `sample` come before the first entry."""
    separator = max(_SEPARATORS, key=lambda mark: sum(_divides(line, mark) for line in sample))
    table = [_cells_or_line(line, separator) for line in sample]
    for n, cells in enumerate(table[:_HEADER_WITHIN]):
        if columns := _header(cells):
            return _Layout(separator, cells, columns, bsv), n + 1
        if len(cells) > 1 and any(CUI.fullmatch(cell) for cell in cells):
            break
    pairs = [cells for cells in table if len(cells) == 2]
    ids = [sum(bool(_ID.fullmatch(cells[n])) for cells in pairs) for n in (0, 1)]
    columns = {"id": 1, "term": 0} if ids[0] < ids[1] > len(pairs) / 2 else {"id": 0, "term": 1}
    typed = any(len(cells) > 2 and _TUIS.fullmatch(cells[1]) for cells in table)
    return _Layout(separator, [], columns, bsv or (typed and separator == "|")), 0


def _divides(line: str, mark: str) -> float:
    """Whether `mark` splits the line; it counts more if it comes first, since terms hold commas and ids do not."""
    if mark not in line:
        return 0
    return 1 if mark == "\t" else 0.9 + 0.1 * all(other not in line.partition(mark)[0] for other in _SEPARATORS)


def _header(cells: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for n, cell in enumerate(cells):
        heading = " ".join(re.split(r"[\s_.-]+", cell.lower())) if len(cell) <= _LONGEST_HEADING else ""
        if role := next((role for role, pattern in _COLUMNS.items() if pattern.fullmatch(heading)), None):
            columns.setdefault(role, n)
    if "label" in columns:
        columns.setdefault("name" if "term" in columns else "term", columns.pop("label"))
    return columns if {"term", "name"} & columns.keys() and {"id", "cui"} & columns.keys() else {}


def _cells(line: str, separator: str) -> list[str]:
    cells = line.split(separator)
    if '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            if separator in ",;":  # with tabs and bars a quotation mark is commonly just text
                raise MalformedError("a quoted cell does not end properly on its line") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _cells_or_line(line: str, separator: str) -> list[str]:
    try:
        return _cells(line, separator)
    except MalformedError:
        return [line]  # reported with its number when it is read


def _entry(cells: list[str], layout: _Layout) -> Entry:
    row = {role: cells[n] for role, n in _columns(cells, layout).items() if n < len(cells)}
    cuis = tuple(umls_id("C", cui) for cui in _LIST.findall(row.get("cui", "")))
    tuis = tuple(umls_id("T", tui) for tui in _LIST.findall(row.get("tui", "")))
    identifier, name = row.get("id") or next(iter(cuis), ""), row.get("name", "")
    term = row.get("term") or name
    if not identifier:
        raise MalformedError("the id is empty")
    if not term or (layout.bsv and len(cells) == 2 and _TUI.fullmatch(term)):
        raise MalformedError("expected an id and a term; a title needs # before it, or a header below it")
    if CUI.fullmatch(identifier.upper()) or (layout.bsv and not _OWN_CODE.fullmatch(identifier)):
        identifier = umls_id("C", identifier.upper())
    flags = (name.lower(), row.get("preferred", "").lower())  # a "preferred" column holds a term, or yes and no
    name = term if not _TRUE.isdisjoint(flags) else "" if flags[0] in _FALSE else name
    return Entry(identifier, term, name, cuis, tuis)


def _columns(cells: list[str], layout: _Layout) -> dict[str, int]:
    if layout.header and len(cells) > len(layout.header):
        raise MalformedError(
            f"{len(cells)} cells under a header of {len(layout.header)}; quote a term with a separator"
        )
    if layout.header or len(cells) <= 2:
        return layout.columns
    if len(cells) > 4 or not (layout.bsv or _TUIS.fullmatch(cells[1])):
        expected = "CUI|text, CUI|TUI|text or CUI|TUI|text|preferred" if layout.bsv else "an id and a term"
        raise MalformedError(f"{len(cells)} cells, expected {expected}; a header can name the columns id and term")
    return {"id": 0, "tui": 1, "term": 2, "name": 3}
