"""Find the OMOP concept ids of source codes, in a vocabulary download from Athena."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.files.tables import Columns, LineError, Row, Table, heading, spreadsheet_id, unpacked
from cas_annotators.mapping.cache import open_cached, stamp
from cas_annotators.mapping.terms import key, words
from cas_annotators.note import Kind

_CONCEPT = (
    *("concept id", "vocabulary id", "concept code"),  # these are never empty
    *("concept name", "domain id", "standard concept", "invalid reason"),
)
_RELATIONSHIP = ("concept id 1", "concept id 2", "relationship id", "invalid reason")
_SCHEMA = """
    CREATE TABLE concept (id INTEGER, vocabulary TEXT, code TEXT, name TEXT, domain TEXT, standard INTEGER);
    CREATE TABLE maps_to (source INTEGER, target INTEGER);
"""
_INDEXES = """
    CREATE INDEX concept_code ON concept (code);
    CREATE INDEX concept_standard ON concept (id) WHERE standard;
    CREATE INDEX maps_to_source ON maps_to (source, target);
"""
_SOURCES = "SELECT id, name, domain, standard FROM concept WHERE code = ? AND vocabulary = ? ORDER BY id"
_TARGETS = """
    SELECT DISTINCT id, domain FROM maps_to JOIN concept ON id = target AND standard WHERE source = ? ORDER BY id
"""
_RETIRED = ("D", "U", "d", "u")  # deleted, or updated to another concept
_LONGEST_NAME = 60  # no mention has the words of a longer one
# The spellings of the UMLS, cTAKES, CLAMP and the ontologies that differ from OMOP's by more than case and punctuation.
_SPELLINGS = {
    "SCT": "SNOMED", "SCTID": "SNOMED", "RXCUI": "RXNORM", "LNC": "LOINC", "MSH": "MESH", "CPT": "CPT4",
    "MDR": "MEDDRA", "NCI": "NCIT",
}  # fmt: skip
_DOMAINS = {
    Kind.DISORDER: ("Condition",),
    Kind.FINDING: ("Condition", "Observation", "Measurement"),
    Kind.LAB: ("Measurement",),
    Kind.TEST: ("Measurement", "Procedure"),
    Kind.TREATMENT: ("Procedure", "Drug", "Device"),
    Kind.PROCEDURE: ("Procedure", "Measurement"),
    Kind.DRUG: ("Drug",),
    Kind.ANATOMY: ("Spec Anatomic Site",),
}


class ConceptIds(NamedTuple):
    """The concept of a source code, and the standard concepts that it maps to."""

    source: int
    standard: tuple[int, ...]


class OmopVocabulary:
    """`CONCEPT.csv`, or a folder with that and `CONCEPT_RELATIONSHIP.csv`. The first use indexes it in the cache."""

    def __init__(self, path: Path) -> None:
        files = vocabulary_files(path)
        version = stamp(files, ("files/tables.py", "export/vocabulary.py"))
        self._index = open_cached("omop", path, version, partial(_compile, files))
        self.ids = lru_cache(maxsize=50_000)(self._ids)

    def close(self) -> None:
        self._index.close()

    def _ids(self, codes: tuple[str, ...], kind: Kind, phrases: tuple[str, ...]) -> ConceptIds | None:
        """The best of the codes (`SCHEME:code`) of one concept, for a mention of that kind and one of those names.

        It leads to a standard concept, in the kind's domain; it has the mention's name; it is standard itself.
        """
        keys, domains = [key(words(phrase)) for phrase in phrases], _DOMAINS.get(kind, ())
        ranked = []
        for scheme, _, code in (code.partition(":") for code in codes):
            for source, name, domain, standard in self._index.execute(_SOURCES, (code, _spelling(scheme))).fetchall():
                targets = {source: domain} if standard else dict(self._index.execute(_TARGETS, (source,)))
                named = _place(key(words(name)), keys) if name else len(keys)
                rank = not targets, set(domains).isdisjoint(targets.values()), named, not standard
                ranked.append((rank, ConceptIds(source, tuple(targets))))
        return min(ranked, key=lambda candidate: candidate[0])[1] if ranked else None


def vocabulary_files(path: Path) -> list[Path]:
    """The table of concepts and, in a folder that has it, that of their relationships."""
    if not path.is_dir():
        return [path]
    tables = (
        file for file in sorted(path.iterdir(), reverse=True) if unpacked(file).suffix.lower() in (".csv", ".tsv")
    )
    found = {unpacked(file).stem.upper(): file for file in tables}
    if "CONCEPT" not in found:
        raise InputError(f"{path}: holds no CONCEPT.csv; give the folder of an unpacked download from Athena")
    return [found[name] for name in ("CONCEPT", "CONCEPT_RELATIONSHIP") if name in found]


def _place(item: str, items: list[str]) -> int:
    return items.index(item) if item in items else len(items)


@lru_cache(maxsize=1_000)
def _spelling(vocabulary: str) -> str:
    name = re.sub(r"[\W_]", "", vocabulary).upper()
    return "SNOMED" if name.startswith("SNOMEDCT") else _SPELLINGS.get(name, name)


def _compile(files: list[Path], database: sqlite3.Connection) -> None:
    database.executescript(_SCHEMA)
    if database.executemany("INSERT INTO concept VALUES (?, ?, ?, ?, ?, ?)", _concepts(files[0])).rowcount < 1:
        raise InputError(f"{files[0]}: holds no concepts")
    for file in files[1:]:
        database.executemany("INSERT INTO maps_to VALUES (?, ?)", _mappings(file))
    database.executescript(_INDEXES)


def _concepts(path: Path) -> Iterator[tuple[object, ...]]:
    for number, (identifier, vocabulary, code, name, domain, standard, invalid) in _rows(path, _CONCEPT):
        try:
            yield (
                _concept_id(identifier),
                _spelling(vocabulary),
                spreadsheet_id(code) if "E+" in code or code.endswith(".0") else code,
                name if len(name) <= _LONGEST_NAME else "",
                domain.title(),
                standard in ("S", "s") and invalid not in _RETIRED,
            )
        except LineError as error:
            raise error.at(path, number) from None


def _mappings(path: Path) -> Iterator[tuple[int, int]]:
    for number, (source, target, relationship, invalid) in _rows(path, _RELATIONSHIP, "Maps to"):
        try:
            if relationship == "Maps to" and invalid not in _RETIRED and source != target:
                yield _concept_id(source), _concept_id(target)
        except LineError as error:
            raise error.at(path, number) from None


def _concept_id(cell: str) -> int:
    if not (digits := cell.removesuffix(".0")).isdecimal() or len(digits) > 18:
        raise LineError(f"the concept id {cell[:40]!r} is not a whole number; use the file as Athena wrote it")
    return int(digits)


def _rows(path: Path, names: Sequence[str], holding: str = "") -> Iterator[Row]:
    """The cells under `names`."""

    def columns_of(cells: list[str]) -> Columns:
        headings = list(map(heading, cells))
        return {name: [headings.index(name)] for name in names} if set(names) <= set(headings) else {}

    table = Table(path, columns_of)
    if not table.header:
        expected = ", ".join(name.replace(" ", "_") for name in names)
        raise LineError(f"expected the header of OMOP's table, with {expected}").at(path, table.first_line or 1)
    places, width = [place for [place] in table.columns.values()], len(table.header)
    least, padding = max(places[:3]) + 1, [""] * width
    for number, cells in table.rows(holding):
        if not least <= len(cells) <= width:
            raise LineError(f"{len(cells)} cells under a header of {width}").at(path, number)
        cells.extend(padding)
        yield number, [cells[place] for place in places]
