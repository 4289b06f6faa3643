"""Rows of the OMOP CDM 5.4 table `NOTE_NLP`, as CSV."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from cas_annotators.errors import InputError
from cas_annotators.export.note_ids import NoteIds
from cas_annotators.export.reading import NoteRows
from cas_annotators.export.rows import Row
from cas_annotators.export.tables import csv_lines, inert, spell_list
from cas_annotators.export.vocabulary import ConceptIds, OmopVocabulary
from cas_annotators.files.walk import Names
from cas_annotators.note import Kind

_COLUMNS = (
    *("note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id"),
    *("note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal"),
    "term_modifiers",
)
_MODIFIERS = (  # what has no column of its own, the most important first
    *("type", "origin", "subject", "negated", "uncertain", "conditional", "generic", "historical", "cui", "broader"),
    *("chain", "chain_cui", "end", "confidence", "chain_confidence", "relative", "section_kind", "concepts", "codes"),
    "superseded_concepts",
)
_SHORT, _LONG = 250, 2000  # the lengths of the table's columns
_CONTEXT = 60  # characters on each side of a mention
_NO_MATCHING_CONCEPT = 0
_UNMAPPED = ConceptIds(_NO_MATCHING_CONCEPT, ())


class Omop:
    """Turns the rows of notes into lines of the table. Without a `vocabulary`, no row has a concept id."""

    def __init__(
        self, note_ids: NoteIds, taken: Names, *, first_id: int, day: date, vocabulary: OmopVocabulary | None = None
    ) -> None:
        self._vocabulary = vocabulary
        self._note_ids, self._taken, self._next_id, self._day = note_ids, taken, first_id, day
        self._system = f"cas-annotators {version('cas-annotators')}"
        [self.header] = csv_lines([_COLUMNS])

    def lines(self, document: NoteRows) -> list[str]:
        note_id = self._note_ids.of(document.source)
        if not self._taken.claim(str(note_id)):
            raise InputError(f"has the note_id {note_id}, as an earlier file does; its facts would be counted twice")
        rows = [
            self._cells(row, document.text, standard, ids.source)
            for row in filter(_is_clinical, document.rows)
            for ids in [self._concept_ids(row)]
            for standard in ids.standard or [_NO_MATCHING_CONCEPT]  # OMOP wants a row for each
        ]
        first, self._next_id = self._next_id, self._next_id + len(rows)
        return list(csv_lines((n, note_id, *cells) for n, cells in enumerate(rows, first)))

    def _concept_ids(self, row: Row) -> ConceptIds:
        """Only the codes of the row's best concept count: its others may be other senses of an abbreviation."""
        if not (self._vocabulary and row["cui_codes"]):
            return _UNMAPPED
        phrases = (row["resolved_text"], *row["concept_names"][:1])
        return self._vocabulary.ids(tuple(row["cui_codes"]), Kind(row["type"]), phrases) or _UNMAPPED

    def _cells(self, row: Row, text: str, standard: int, source: int) -> tuple[object, ...]:
        doubts = row["negated"], row["uncertain"], row["conditional"], row["subject"] != "patient"
        return (
            None,
            inert(_snippet(text, row["begin"], row["end"]))[:_SHORT],
            row["begin"],
            inert(row["resolved_text"])[:_SHORT] or " ",  # an empty cell would be NULL
            standard,
            source,
            self._system,
            self._day,
            None,
            "N" if any(doubts) else "Y",
            "past" if row["historical"] else None,
            _modifiers(row),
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


def _modifiers(row: Row) -> str:
    """`name=value` for each of `_MODIFIERS` that has a value. A list that would overflow the column loses items."""
    values: Mapping[str, Any] = row
    pairs = [_pair(name, tuple(v) if isinstance(v, list) else v) for name in _MODIFIERS if (v := values[name])]
    if len(row["fragments"]) > 1:
        pairs.append("fragments=" + "|".join(f"{begin}-{end}" for begin, end in row["fragments"]))
    joined = ";".join(pairs)
    return joined if len(joined) <= _LONG else ";".join(_fitting(pairs))


@lru_cache(maxsize=10_000, typed=True)
def _pair(name: str, value: object) -> str:
    items = spell_list(value if isinstance(value, tuple) else ["true" if value is True else value])
    return f"{name}={'_'.join(items.replace(';', ' ').replace('=', ' ').split())}"


def _fitting(pairs: list[str]) -> Iterator[str]:
    room = _LONG
    for pair in pairs:
        if kept := pair if len(pair) <= room else pair[: room + 1].rpartition("|")[0]:
            room = max(room - len(kept) - 1, 0)
            yield kept
