"""Read the known phrases that vectors and counts are trained with."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.training.corpus import list_files, read_lines

_COLUMNS = ("term", "phrase")
_HEADER_WITHIN = 10  # lines; a title may come first


def read_terms(paths: Iterable[Path]) -> dict[str, str]:
    """Each phrase with its kind, or "".

    A file is a phrase a line, or a table whose header names a `term` or `phrase` column and perhaps a `kind`. In a
    folder, tables without that header and OBO files are passed over.
    """
    terms: dict[str, str] = {}
    for given in paths:
        found = [entry for path in list_files([given]) if ".obo" not in path.suffixes for entry in _entries(path)]
        if not found:
            raise InputError(f"{given}: no phrases; give one a line, or a table whose header has a `term` column")
        for term, kind in found:
            terms.setdefault(term, kind)
    return terms


def _entries(path: Path) -> Iterator[tuple[str, str]]:
    lines = (line for line in read_lines(path) if line.strip())
    opening = list(islice(lines, _HEADER_WITHIN))
    for (place, line), separator in product(enumerate(opening), "\t,;|"):
        header = [cell.strip().strip('"').lower() for cell in line.split(separator)]
        column = next((name for name in _COLUMNS if name in header), None)
        if column and (len(header) > 1 or not place):
            yield from _column(chain(opening[place + 1 :], lines), separator, header, column)
            return
    if not any("\t" in line.strip() for line in opening):
        yield from ((line.strip(), "") for line in chain(opening, lines))


def _column(lines: Iterable[str], separator: str, header: list[str], column: str) -> Iterator[tuple[str, str]]:
    # A line at a time, so that a stray quotation mark in one term cannot swallow the next.
    for line in lines:
        row = dict(zip(header, next(csv.reader([line], delimiter=separator)), strict=False))
        if term := row.get(column, "").strip():
            yield term, row.get("kind", "").strip().lower()
