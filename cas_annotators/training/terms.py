"""Read the known phrases that vectors and counts are trained with."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.files.tables import Columns, Table, heading
from cas_annotators.files.walk import list_files

_ROLES = {"term": "term", "terms": "term", "phrase": "term", "phrases": "term", "kind": "kind"}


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
    table = Table(path, _columns)
    if not table.header:
        if not (table.separator == "\t" and any(len(cells) > 1 for cells in table.sample)):
            yield from ((cells[0], "") for _, cells in Table(path, separators="\t").rows())
        return
    rows = table.rows() if len(table.header) > 1 else Table(path, _columns, separators="\t").rows()
    for _, cells in rows:
        row = {role: cells[places[0]] for role, places in table.columns.items() if places[0] < len(cells)}
        if term := row.get("term"):
            yield term, row.get("kind", "").lower()


def _columns(cells: list[str]) -> Columns:
    columns = {role: [n] for n, cell in reversed(list(enumerate(cells))) if (role := _ROLES.get(heading(cell)))}
    return columns if "term" in columns else {}
