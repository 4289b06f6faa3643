"""Read the known phrases that vectors and counts are trained with."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.training.corpus import list_files, read_lines

_COLUMNS = ("term", "phrase")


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
    first = next(lines, "")
    for separator in "\t,;|":
        header = [cell.strip().strip('"').lower() for cell in first.split(separator)]
        if column := next((name for name in _COLUMNS if name in header), None):
            # A line at a time, so that a stray quotation mark in one term cannot swallow the next.
            for line in lines:
                row = dict(zip(header, next(csv.reader([line], delimiter=separator)), strict=False))
                if term := row.get(column, "").strip():
                    yield term, row.get("kind", "").strip().lower()
            return
    if first and "\t" not in first.strip():
        yield from ((line.strip(), "") for line in chain([first], lines))
