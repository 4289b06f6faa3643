"""Learn terms from the concepts that the upstream tool gave the mentions of notes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.source import TermEntry, coded
from cas_annotators.mapping.terms import words
from cas_annotators.mapping.vetoes import vetoes_of
from cas_annotators.note import Concept, Kind, Mention, Note
from cas_annotators.text.conjunctions import SEPARATOR

Sighting = tuple[str, str, str]  # a term, the kind of its mention, and its concepts as JSON

_LONGEST_TERM = 120  # characters
_TALLY = """
    CREATE TABLE seen (term TEXT, kind TEXT, concepts TEXT, notes INTEGER, PRIMARY KEY (term, kind, concepts))
    WITHOUT ROWID
"""
_COUNT = "INSERT INTO seen VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET notes = notes + 1"


def own_concepts(note: Note, mention: Mention, knowledge: Knowledge) -> tuple[Concept, ...]:
    """The concepts of a mention that stand for all its words.

    A tool may give a coordination the concept of one member. CLAMP, whose concepts have no semantic type, also gives a
    phrase the concept of its head or its site.
    """
    term = note.text[mention.begin : mention.end]
    coordinated = SEPARATOR.search(term)
    return tuple(
        concept
        for concept in mention.concepts
        if (not coordinated or SEPARATOR.search(concept.name))
        and (concept.tuis or not _is_partial(concept, term, knowledge))
    )


def _is_partial(concept: Concept, term: str, knowledge: Knowledge) -> bool:
    vetoes, phrase, name = vetoes_of(knowledge), words(term), words(concept.name)
    return bool(name) and (set(name) < set(phrase) - {"of", "in"} or vetoes.contradicts(phrase, name))


def sightings(note: Note) -> list[Sighting]:
    """Each term to which upstream gave a concept in `note`, once."""
    found = set()
    for mention in note.mentions:
        if mention.end - mention.begin <= _LONGEST_TERM and (concepts := own_concepts(note, mention, Knowledge())):
            term = " ".join(note.text[mention.begin : mention.end].lower().split())
            described = sorted((concept.cui, concept.name, concept.tuis, concept.codes) for concept in concepts)
            found.add((term, mention.kind.value, json.dumps(described)))
    return sorted(found)


def entries_of(notes: Iterable[list[Sighting]]) -> Iterator[TermEntry]:
    """Each term with the concepts that it has in most notes, and their names. The counts are in a temporary file."""
    with closing(sqlite3.connect("")) as tally:
        tally.execute(_TALLY)
        for seen in notes:
            tally.executemany(_COUNT, seen)
        for (term, kind), rows in groupby(tally.execute("SELECT * FROM seen ORDER BY 1, 2, 3"), itemgetter(0, 1)):
            counts = {concepts: count for _, _, concepts, count in rows}
            most = max(counts.values())
            for concepts in (concepts for concepts, count in counts.items() if count == most):
                for cui, name, tuis, codes in json.loads(concepts):
                    if name or tuis or not _a_part_has(tally, term, concepts):
                        entry = _entry(term, Kind(kind), Concept(cui, name=name, tuis=tuple(tuis)), codes)
                        yield from (entry, TermEntry(entry.id, name))


def _a_part_has(tally: sqlite3.Connection, term: str, concepts: str) -> bool:
    """With no name to tell by, a concept that "rash" has too is not that of "chest rash"."""
    split = term.split()
    parts = {" ".join(part) for cut in range(1, len(split)) for part in (split[:cut], split[cut:])}
    shorter = [part for part in parts if words(part) != words(term)]
    query = f"SELECT 1 FROM seen WHERE concepts = ? AND term IN ({','.join('?' * len(shorter))})"
    return bool(tally.execute(query, (concepts, *shorter)).fetchone())


def _entry(term: str, kind: Kind, concept: Concept, codes: list[list[str]]) -> TermEntry:
    listed = tuple((scheme, code) for scheme, code in codes)
    known = None if kind is Kind.OTHER else kind
    identifier = concept.cui or coded(*listed[0])
    return TermEntry(identifier, term, concept.name, (concept.cui,) * bool(concept.cui), concept.tuis, listed, known)
