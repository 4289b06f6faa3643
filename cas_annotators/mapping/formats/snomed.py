"""Read the descriptions of a SNOMED CT release in the format RF2."""

import re
from collections.abc import Iterator
from pathlib import Path

from cas_annotators.files.tables import Columns, LineError, Table, heading
from cas_annotators.mapping.source import TermEntry, coded
from cas_annotators.note import Kind

SCHEME = "SNOMEDCT_US"  # as cTAKES and the UMLS call every edition's codes

_VERSIONED = ("id", "effective time", "active")
_DESCRIPTION = (*_VERSIONED, "concept id", "type id", "term")
_FULL_NAME, _DEFINITION = "900000000000003001", "900000000000550004"
_TAGGED = re.compile(r"(.*) \(([^()]+)\)")
_KINDS = {
    "disorder": Kind.DISORDER,
    "morphologic abnormality": Kind.DISORDER,
    "finding": Kind.FINDING,
    "procedure": Kind.PROCEDURE,
    "regime/therapy": Kind.TREATMENT,
    "body structure": Kind.ANATOMY,
    **dict.fromkeys(("product", "medicinal product", "medicinal product form", "clinical drug"), Kind.DRUG),
}


def is_description_header(cells: list[str]) -> bool:
    return bool(_columns(cells, _DESCRIPTION))


def concept_files(descriptions: Path) -> list[Path]:
    """The file of concepts that a release keeps beside `descriptions`, if it is there."""
    match = re.match(r"sct2_Description_(Snapshot|Full)", descriptions.name)
    return sorted(descriptions.parent.glob(f"sct2_Concept_{match[1]}*")) if match else []


def read_descriptions(path: Path) -> Iterator[TermEntry]:
    """The active descriptions of active concepts. A concept is named by its fully specified name, less the tag."""
    files = concept_files(path)
    retired = {int(row[0]) for file in files for _, row in _latest(file, _VERSIONED) if row[2] == "0"}
    for number, (_, _, active, concept, type_id, term) in _latest(path, _DESCRIPTION):
        if not (concept.isdecimal() and type_id.isdecimal()):
            raise LineError("an id is not a whole number; use the release's own file").at(path, number)
        if active == "1" and type_id != _DEFINITION and int(concept) not in retired:
            tagged = _TAGGED.fullmatch(term) if type_id == _FULL_NAME else None
            name = tagged[1] if tagged else term if type_id == _FULL_NAME else ""
            yield TermEntry(coded(SCHEME, concept), name or term, name, kind=_KINDS.get(tagged[2]) if tagged else None)


def _latest(path: Path, names: tuple[str, ...]) -> Iterator[tuple[int, list[str]]]:
    """The last version of each row: a "Full" file also holds all the earlier ones."""
    latest: dict[int, int] = {}
    for _, (identifier, day, *_) in _rows(path, names):
        latest[int(identifier)] = max(int(day or 0), latest.get(int(identifier), 0))
    return (row for row in _rows(path, names) if latest[int(row[1][0])] == int(row[1][1] or 0))


def _rows(path: Path, names: tuple[str, ...]) -> Iterator[tuple[int, list[str]]]:
    table = Table(path, lambda cells: _columns(cells, names))
    places = [place for [place] in table.columns.values()]
    for number, cells in table.rows():
        row = [cells[place] for place in places if place < len(cells)]
        if len(row) < len(names) or not (row[0] + row[1]).isdecimal() or not row[0] or row[2] not in ("0", "1"):
            raise LineError("not a row of RF2; use the release's own file").at(path, number)
        yield number, row


def _columns(cells: list[str], names: tuple[str, ...]) -> Columns:
    places = {heading(cell).replace(" ", ""): place for place, cell in enumerate(cells)}
    found = {name: [places[joined]] for name in names if (joined := name.replace(" ", "")) in places}
    return found if len(found) == len(names) else {}
