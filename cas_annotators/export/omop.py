"""Rows of the OMOP CDM 5.4 table `NOTE_NLP`, as CSV."""

from collections.abc import Iterator
from datetime import date
from importlib.metadata import version

from cas_annotators.errors import InputError
from cas_annotators.export.note_ids import NoteIds
from cas_annotators.export.reading import NoteRows
from cas_annotators.export.rows import Row
from cas_annotators.export.tables import csv_lines, inert
from cas_annotators.files.walk import Names
from cas_annotators.note import Kind

_COLUMNS = (
    *("note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id"),
    *("note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal"),
    "term_modifiers",
)
_SHORT, _LONG = 250, 2000  # the lengths of the table's columns
_CONTEXT = 60  # characters on each side of a mention
_NO_MATCHING_CONCEPT = 0


class Omop:
    def __init__(self, note_ids: NoteIds, taken: Names, *, first_id: int, day: date) -> None:
        self._note_ids, self._taken, self._next_id, self._day = note_ids, taken, first_id, day
        self._system = f"cas-annotators {version('cas-annotators')}"
        [self.header] = csv_lines([_COLUMNS])

    def lines(self, document: NoteRows) -> list[str]:
        note_id = self._note_ids.of(document.source)
        if not self._taken.claim(str(note_id)):
            raise InputError(f"has the note_id {note_id}, as an earlier file does; its facts would be counted twice")
        rows = [row for row in document.rows if _is_clinical(row)]
        first, self._next_id = self._next_id, self._next_id + len(rows)
        return list(csv_lines((n, note_id, *self._cells(row, document.text)) for n, row in enumerate(rows, first)))

    def _cells(self, row: Row, text: str) -> tuple[object, ...]:
        doubts = row["negated"], row["uncertain"], row["conditional"], row["subject"] != "patient"
        return (
            None,
            inert(_snippet(text, row["begin"], row["end"]))[:_SHORT],
            row["begin"],
            inert(row["resolved_text"])[:_SHORT] or " ",  # an empty cell would be NULL
            _NO_MATCHING_CONCEPT,
            _NO_MATCHING_CONCEPT,
            self._system,
            self._day,
            None,
            "N" if any(doubts) else "Y",
            "past" if row["historical"] else None,
            ";".join(_fitting(_modifiers(row))),
        )


def _is_clinical(row: Row) -> bool:
    """The members of cTAKES' own chains that stand for no entity have neither type nor tag; many are pronouns."""
    return row["type"] not in (Kind.PERSON, Kind.PRONOUN) and bool(row["tag"] or row["type"] != Kind.OTHER)


def _snippet(text: str, begin: int, end: int) -> str:
    """The mention among the whole words around it, on one line."""
    before, after = text[max(begin - _CONTEXT, 0) : begin], text[end : end + _CONTEXT]
    if begin > _CONTEXT:
        before = before.partition(" ")[2]
    if end + _CONTEXT < len(text):
        after = after.rpartition(" ")[0]
    return " ".join((before + text[begin:end][:_SHORT] + after).split())


def _modifiers(row: Row) -> Iterator[tuple[str, object]]:
    """What has no column of its own, the most important first."""
    for name in ("type", "origin", "subject", "negated", "uncertain", "conditional", "generic", "historical"):
        yield name, row.get(name)
    for name in ("cui", "broader", "chain", "chain_cui", "end", "confidence"):
        yield name, row.get(name)
    for name in ("concepts", "codes", "superseded_concepts"):
        yield name, row.get(name)
    if len(row["fragments"]) > 1:
        yield "fragments", [f"{begin}-{end}" for begin, end in row["fragments"]]


def _fitting(modifiers: Iterator[tuple[str, object]]) -> Iterator[str]:
    """`name=value` for each that has a value. A list that would overflow the column loses whole items."""
    room = _LONG
    for name, value in modifiers:
        items = []
        room_left = room - len(name) - 1
        for item in value if isinstance(value, list) else [value] * bool(value):
            spelled = "true" if item is True else "_".join(str(item).replace(";", " ").replace("=", " ").split())
            if len(spelled) < room_left:
                items.append(spelled)
                room_left -= len(spelled) + 1
        if items:
            room = room_left
            yield f"{name}={'|'.join(items)}"
