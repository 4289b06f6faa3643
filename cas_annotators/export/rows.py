"""A note as the rows of a table."""

from collections.abc import Iterable
from dataclasses import fields, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TypedDict

from cas_annotators.coreference.mentions.person_reader import PRONOUNS
from cas_annotators.facts.chains import link
from cas_annotators.facts.counter import Entry, FactCounter, Origin
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.note import Concept, Kind, Mention, Note, Reading, Status

_STATUS = tuple(field.name for field in fields(Status))


class Row(TypedDict):
    """A mention. docs/export.md explains the columns."""

    document: str
    id: int
    begin: int
    end: int
    fragments: list[list[int]]
    text: str
    resolved_text: str
    expression: str | None
    expression_span: list[int]
    type: str
    tag: str | None
    origin: str
    rule: str | None
    confidence: float | None
    negated: bool
    uncertain: bool
    conditional: bool
    generic: bool
    historical: bool
    subject: str
    upstream_status: list[str]
    cui: str | None
    concepts: list[str]
    concept_names: list[str]
    codes: list[str]
    tuis: list[str]
    broader: bool
    chain: int | None
    chain_rule: str | None
    chain_mention: int | None
    chain_text: str | None
    chain_cui: str | None
    chain_concepts: list[str]
    within: int | None
    superseded_by: list[int]
    superseded_as: str | None
    superseded_concepts: list[str]


def note_rows(
    note: Note, document: str = "", *, superseded: bool = False, knowledge: str | PathLike[str] | None = None
) -> list[Row]:
    """A row for each clinical fact and chained mention of a note, in text order.

    With `superseded`, also the mentions that other rows count for. `knowledge` is a folder of your word lists.
    """
    table = _Table(note, document, Knowledge(None if knowledge is None else Path(knowledge)))
    return [table.row(entry) for entry in table.ids if superseded or not entry.reason]


@cache
def _readers(knowledge: Knowledge) -> tuple[FactCounter, StatusReader, frozenset[str]]:
    general = (noun for row in knowledge.rows("general_mentions") for noun in row[2:])
    return FactCounter(knowledge), StatusReader(knowledge), knowledge.words("function_words").union(PRONOUNS, general)


class _Table:
    def __init__(self, note: Note, document: str, knowledge: Knowledge) -> None:
        counter, self._status, vague_words = _readers(knowledge)
        self._text, self._document = note.text, document
        entries = _entries(note)
        ordered = sorted(entries.values(), key=lambda entry: entry.span)
        counter.settle(note.text, ordered)
        chains = [[(member, entries[_key(member.mention)]) for member in chain.members] for chain in note.chains]
        self._links = link(note.text, chains, vague_words)
        self.ids = {entry: number for number, entry in enumerate(ordered, 1)}
        self._absorbed: dict[Entry, list[Concept]] = {}
        for entry in ordered:
            for successor in entry.successors:
                self._absorbed.setdefault(successor, []).extend(entry.concepts)

    def row(self, entry: Entry) -> Row:
        mention, concepts, status = entry.mention, entry.concepts, self._status_of(entry)
        reading = mention if isinstance(mention, Reading) else None
        chain = self._links.get(entry)
        own = _ids(concepts)
        return Row(
            document=self._document,
            id=self.ids[entry],
            begin=mention.begin,
            end=mention.end,
            fragments=[list(fragment) for fragment in entry.fragments],
            text=self._text[mention.begin : mention.end],
            resolved_text=entry.words(self._text),
            expression=self._text[slice(*entry.expression)] if entry.expression else None,
            expression_span=list(entry.expression or ()),
            type=mention.kind.value,
            tag=mention.tag or None,
            origin=entry.origin.value,
            rule=reading.rule if reading else None,
            confidence=reading.confidence if reading else None,
            negated=status.negated,
            uncertain=status.uncertain,
            conditional=status.conditional,
            generic=status.generic,
            historical=status.historical,
            subject=status.subject,
            upstream_status=_differences(mention.status, status) if entry.origin is Origin.UPSTREAM else [],
            cui=_cui(concepts),
            concepts=own,
            concept_names=[concept.name for concept in concepts],
            codes=list(dict.fromkeys(_code(concept) for concept in concepts if concept.code)),
            tuis=list(dict.fromkeys(tui for concept in concepts for tui in concept.tuis)),
            broader=bool(concepts) and concepts[0].broader,
            chain=chain.chain if chain else None,
            chain_rule=chain.rule or None if chain else None,
            chain_mention=self.ids[chain.best] if chain else None,
            chain_text=chain.best.words(self._text) if chain else None,
            chain_cui=_cui(chain.concepts) if chain else None,
            chain_concepts=_ids(chain.concepts) if chain else [],
            within=self.ids[entry.within] if entry.within else None,
            superseded_by=sorted(self.ids[successor] for successor in entry.successors),
            superseded_as=entry.reason.value if entry.reason else None,
            superseded_concepts=[each for each in _ids(self._absorbed.get(entry, ())) if each not in own],
        )

    def _read_status(self, entry: Entry) -> Status:
        """A clear cue in the text wins, and upstream fills in the rest. A reading's was read that way when stored."""
        mention = entry.mention
        if entry.origin is Origin.ELLIPSIS or mention.kind is Kind.PERSON:
            return mention.status
        return self._status.read(self._text, entry.fragments, mention.status, entry.expression)

    def _status_of(self, entry: Entry) -> Status:
        """What "it" or "the tumor" stands for is a relative's if its antecedent is."""
        status, chain = self._read_status(entry), self._links.get(entry)
        if (
            chain
            and entry.mention.key is None
            and entry.mention.kind is not Kind.PERSON
            and status.subject == "patient"
        ):
            return replace(status, subject=self._read_status(chain.best).subject)
        return status


def _entries(note: Note) -> dict[object, Entry]:
    entries = {_key(m): Entry(m, Origin.UPSTREAM, m.concepts) for m in note.mentions}
    entries |= {_key(r): Entry(r, Origin.ELLIPSIS, r.concepts, expression=r.expression) for r in note.readings}
    for chain in note.chains:
        origin = Origin.UPSTREAM if chain.upstream else Origin.COREFERENCE
        for mention in (member.mention for member in chain.members):
            entries.setdefault(_key(mention), Entry(mention, origin, mention.concepts))
    return entries


def _key(mention: Mention) -> object:
    return mention if mention.key is None else mention.key


def _differences(upstream: Status, ours: Status) -> list[str]:
    if upstream == ours:
        return []
    differing = (name for name in _STATUS if getattr(upstream, name) != getattr(ours, name))
    return [f"{name}={str(getattr(upstream, name)).lower()}" for name in differing]


def _ids(concepts: Iterable[Concept]) -> list[str]:
    return list(dict.fromkeys(concept.id for concept in concepts))


def _cui(concepts: Iterable[Concept]) -> str | None:
    return next((concept.cui for concept in concepts if concept.cui), None)


def _code(concept: Concept) -> str:
    has_prefix = not concept.scheme or concept.code.lower().startswith(f"{concept.scheme.lower()}:")
    return concept.code if has_prefix else f"{concept.scheme}:{concept.code}"
