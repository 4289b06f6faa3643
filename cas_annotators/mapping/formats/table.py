"""Read a table of ids and terms, and cTAKES' BSV, which is one."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import dropwhile
from pathlib import Path

from cas_annotators.files.tables import Columns, LineError, Table, spreadsheet_id, unpacked
from cas_annotators.mapping.formats import snomed
from cas_annotators.mapping.formats.columns import columns_of, settle
from cas_annotators.mapping.source import CUI, TermEntry, coded, umls_id
from cas_annotators.note import Kind

_COMMENT = re.compile(r"""\s*"?(?:#|//)""")
_ID = re.compile(r"[^\s\d]*+\d\S*+")
_NUMBERED_CUI = re.compile(r"[Cc]?\d{1,7}", re.ASCII)
_TUI = re.compile(r"\b[Tt]?(\d{1,3})\b", re.ASCII)
_TUIS = re.compile(r"(?:[Tt]\d{1,3}[,;| ]*+)++")
_LIST = re.compile(r"[^,;|\s]+")
_QUOTED_ITEM = re.compile(r""""([^"]+)"|'([^']+)'""")
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
_TRUE = frozenset({"1", "1.0", "y", "yes", "true", "t"})
_FALSE = frozenset({"0", "0.0", "n", "no", "false", "f"})
_INACTIVE = _FALSE | {"inactive", "obsolete", "deprecated", "retired", "deleted"}
_KINDS = {kind.value: kind for kind in Kind if kind is not Kind.OTHER} | {
    "disease": Kind.DISORDER,
    "condition": Kind.DISORDER,
    "symptom": Kind.FINDING,
    "spec anatomic site": Kind.ANATOMY,
}


def read_table(path: Path) -> Iterator[TermEntry]:
    """The entries of a table separated by tabs, bars, semicolons or commas, with a header or without."""
    table = Table(path, columns_of, comment=_COMMENT)
    if snomed.is_description_header(table.header):
        yield from snomed.read_descriptions(path)
        return
    number = table.first_line
    try:
        read = _reader(table)
        has_columns = not table.header and any(len(cells) > 1 for cells in table.sample)
        for number, cells in dropwhile(lambda row: has_columns and _is_title(row[1]), table.rows()):  # noqa: B007
            yield from read(cells)
    except LineError as error:
        raise error.at(path, number) from None


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 and not _ID.fullmatch(cells[0].split()[0])


def _reader(table: Table) -> Callable[[list[str]], Iterable[TermEntry]]:
    bsv = unpacked(table.path).suffix.lower() == ".bsv"
    if table.header:
        return partial(_headed, settle(table.columns, table.header, table.sample), len(table.header), bsv)
    typed = any(len(cells) > 2 and _TUIS.fullmatch(cells[1]) for cells in table.sample)
    pairs = [cells for cells in table.sample if len(cells) == 2]
    ids = [sum(bool(_ID.fullmatch(cells[n])) for cells in pairs) for n in (0, 1)]
    term_first = ids[0] < ids[1] > len(table.sample) / 2
    if table.separator == "|" and (bsv or typed) and not term_first:
        return _bsv
    return partial(_unheaded, term_first, bsv)


def _bsv(cells: list[str], *, ids_are_cuis: bool = True) -> Iterator[TermEntry]:
    """As cTAKES reads it: any id, anything for a TUI, any further columns. A line with no id or term is skipped."""
    if len(cells) == 2:
        tuis, term, name = "", "" if _TUIS.fullmatch(cells[1]) or cells[1] == "NA" else cells[1], ""
    else:
        tuis, term, name = [*cells, "", "", ""][1:4]
    if cells[0] and term:
        if not _ID.fullmatch(cells[0]) and any(map(CUI.fullmatch, cells)):
            raise LineError("the CUI is not first; expected CUI|TUI|text|preferred, or a header that names the columns")
        types = tuple(umls_id("T", tui) for tui in _TUI.findall(tuis))
        yield TermEntry(_identifier(cells[0], bsv=ids_are_cuis), term, name, (), types)


def _unheaded(term_first: bool, bsv: bool, cells: list[str]) -> Iterable[TermEntry]:
    if 2 < len(cells) <= 4 and (_TUIS.fullmatch(cells[1]) or (bsv and not cells[1])):
        return _bsv(cells, ids_are_cuis=bsv)
    if len(cells) > 2:
        raise LineError(f"{len(cells)} cells, expected an id and a term; a header can name the columns id and term")
    return _headed({"id": [int(term_first)], "term": [int(not term_first)]}, 2, bsv, cells)


def _headed(columns: Columns, width: int, bsv: bool, cells: list[str]) -> Iterator[TermEntry]:
    if len(cells) > width:
        raise LineError(f"{len(cells)} cells under a header of {width}; quote a term with a separator")
    row = {role: [cells[n] for n in places if n < len(cells) and cells[n]] for role, places in columns.items()}
    flags = {role: row[role][0].lower() for role in ("active", "retired", "is preferred", "kind") if row.get(role)}
    if flags.get("active") in _INACTIVE or flags.get("retired", "") not in _FALSE | _MISSING:
        return
    cuis, tuis = _umls_ids("C", row.get("cui", [])), _umls_ids("T", row.get("tui", []))
    identifier = _identifier(next((cell for cell in _given(row.get("id", []))), cuis[0] if cuis else ""), bsv=bsv)
    if (scheme := next(iter(row.get("scheme", ())), "")) and not CUI.fullmatch(identifier):
        identifier = coded(scheme, identifier)
    # A column "preferred" holds a term, or yes and no.
    answers = {name.lower() for name in row.get("name", ())} | {flags.get("is preferred", "")}
    names = [name for name in _given(row.get("name", [])) if name.lower() not in _TRUE | _FALSE]
    terms = [*row.get("term", ()), *names, *_given(row.get("synonym", []))]
    terms += [synonym for cell in _given(row.get("synonyms", [])) for synonym in _synonyms(cell)]
    if not terms:
        raise LineError("expected an id and a term")
    name = terms[0] if answers & _TRUE else "" if answers & _FALSE else next(iter(names), "")
    yield TermEntry(identifier, terms[0], name, cuis, tuis, (), _KINDS.get(flags.get("kind", "")))
    yield from (TermEntry(identifier, term) for term in terms[1:])


def _given(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in _MISSING]


def _umls_ids(letter: str, cells: list[str]) -> tuple[str, ...]:
    return tuple(umls_id(letter, item) for cell in _given(cells) for item in _LIST.findall(cell))


def _identifier(cell: str, *, bsv: bool) -> str:
    if CUI.fullmatch(upper := cell.upper()):
        return upper
    if not (cell := spreadsheet_id(cell)):
        raise LineError("the id is empty")
    if "|" in cell:
        raise LineError("the id holds a |; give each id a row of its own")
    return umls_id("C", cell) if bsv and _NUMBERED_CUI.fullmatch(cell) else " ".join(cell.split())


def _synonyms(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):  # a list, as pandas writes it
        return [double or single for double, single in _QUOTED_ITEM.findall(cell)]
    mark = "|" if "|" in cell else ";"
    if mark not in cell and "," in cell:
        raise LineError(
            "a comma may divide these synonyms or belong to one; divide them by | or ; (end a single one with it)"
        )
    return [synonym for synonym in map(str.strip, cell.split(mark)) if synonym]
