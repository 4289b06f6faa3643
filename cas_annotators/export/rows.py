"""A note as the rows of a table."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypedDict

from cas_annotators.coreference.mentions.person_reader import PRONOUNS
from cas_annotators.dialects.recognise import without_cycle_collection
from cas_annotators.export.statuses import Statuses, StatusSource, check_source
from cas_annotators.facts.chains import ChainNamer
from cas_annotators.facts.counter import FactCounter
from cas_annotators.facts.entries import Entry, Origin, collect
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.fit import by_fit
from cas_annotators.note import Concept, Note, Reading, Status
from cas_annotators.text import analyse

_STATUS = tuple(field.name for field in fields(Status) if field.compare)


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
    section: str | None
    section_kind: str | None
    cues: list[str]
    cue_spans: list[list[int]]
    relative: str | None
    chain_confidence: float | None
    cui_codes: list[str]


@without_cycle_collection()
def note_rows(
    note: Note,
    document: str = "",
    *,
    superseded: bool = False,
    status: StatusSource = "ours",
    knowledge: str | PathLike[str] | None = None,
) -> list[Row]:
    """A row for each clinical fact and chained mention of a note, in text order.

    With `superseded`, also the mentions that other rows count for. With `status="upstream"`, no cue of the text is
    read, and each status is cTAKES' or CLAMP's own. `knowledge` is a folder of your word lists.
    """
    maker = _RowMaker(note, document, check_source(status), Knowledge(None if knowledge is None else Path(knowledge)))
    return [maker.row(entry) for entry in maker.ids if superseded or not entry.reason]


@cache
def _fact_rules(knowledge: Knowledge) -> tuple[FactCounter, ChainNamer]:
    guess = lru_cache(maxsize=10_000)(KindGuesser(knowledge).guess)
    return FactCounter(knowledge, guess), ChainNamer(knowledge, PRONOUNS)


class _Coding(NamedTuple):
    """The columns that a mention's concepts fill, the best fitting concept first."""

    cui: str | None = None
    ids: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    cui_codes: tuple[str, ...] = ()
    tuis: tuple[str, ...] = ()
    broader: bool = False


_UNCODED = _Coding()


class _RowMaker:
    def __init__(self, note: Note, document: str, source: StatusSource, knowledge: Knowledge) -> None:
        counter, namer = _fact_rules(knowledge)
        self._text, self._document, self._knowledge = note.text, document, knowledge
        self._section_at = analyse(note.text, knowledge).section_at
        self._section: tuple[int, str | None, str | None] = 0, None, None  # the latest row's: its end, heading and kind
        entries, chains = collect(note)
        counter.settle(note.text, entries)
        self._links = namer.link(chains)
        self._statuses = Statuses(note, source, knowledge)
        self.ids = {entry: number for number, entry in enumerate(entries, 1)}
        self._codings: dict[Entry, _Coding] = {}
        self._absorbed: dict[Entry, dict[str, None]] = {}
        for entry in entries:
            for successor in entry.successors:
                self._absorbed.setdefault(successor, {}).update((concept.id, None) for concept in entry.concepts)

    def row(self, entry: Entry) -> Row:
        """Rows are asked for in text order."""
        text, mention, link = self._text, entry.mention, self._links.get(entry)
        reading = mention if isinstance(mention, Reading) else None
        coding = self._coding(entry) if entry.concepts else _UNCODED
        chain_coding = self._coding(link.coded) if link and link.coded.concepts else _UNCODED
        explained = self._statuses.of(entry, link.best if link else None)
        status, cues, is_changed = explained.status, explained.cues, explained.status is not mention.status
        if mention.begin >= self._section[0]:
            section = self._section_at(mention.begin)
            self._section = section.end, _one_line(section.heading) or None, section.kind or None
        absorbed = self._absorbed.get(entry)
        return {
            "document": self._document,
            "id": self.ids[entry],
            "begin": mention.begin,
            "end": mention.end,
            "fragments": list(map(list, entry.fragments)),
            "text": text[mention.begin : mention.end],
            "resolved_text": entry.words,
            "expression": text[slice(*entry.expression)] if entry.expression else None,
            "expression_span": [*entry.expression] if entry.expression else [],
            "type": str(mention.kind),
            "tag": mention.tag or None,
            "origin": str(entry.origin),
            "rule": reading.rule if reading else None,
            "confidence": reading.confidence if reading else None,
            "negated": status.negated,
            "uncertain": status.uncertain,
            "conditional": status.conditional,
            "generic": status.generic,
            "historical": status.historical,
            "subject": status.subject,
            "upstream_status": _differences(mention.status, status)
            if is_changed and entry.origin is Origin.UPSTREAM
            else [],
            "cui": coding.cui,
            "concepts": [*coding.ids],
            "concept_names": [*coding.names],
            "codes": [*coding.codes],
            "tuis": [*coding.tuis],
            "broader": coding.broader,
            "chain": link.chain if link else None,
            "chain_rule": link.member.rule or None if link else None,
            "chain_mention": self.ids[link.best] if link else None,
            "chain_text": link.best.words if link else None,
            "chain_cui": chain_coding.cui,
            "chain_concepts": [*chain_coding.ids],
            "within": self.ids[entry.within] if entry.within else None,
            "superseded_by": sorted(self.ids[successor] for successor in entry.successors) if entry.reason else [],
            "superseded_as": str(entry.reason) if entry.reason else None,
            "superseded_concepts": [each for each in absorbed if each not in coding.ids] if absorbed else [],
            "section": self._section[1],
            "section_kind": self._section[2],
            "cues": [f"{cue.attribute}={_one_line(text[cue.begin : cue.end])}" for cue in cues] if cues else [],
            "cue_spans": [[cue.begin, cue.end] for cue in cues] if cues else [],
            "relative": explained.relative or None,
            "chain_confidence": link.member.confidence if link else None,
            "cui_codes": [*coding.cui_codes],
        }

    def _coding(self, entry: Entry) -> _Coding:
        if entry not in self._codings:
            self._codings[entry] = _coding(*by_fit(entry.concepts, entry.words, entry.mention.kind, self._knowledge))
        return self._codings[entry]


@lru_cache(maxsize=10_000)
def _coding(*concepts: Concept) -> _Coding:
    chosen = next((concept for concept in concepts if concept.cui), concepts[0])
    return _Coding(
        chosen.cui or None,
        tuple([concept.id for concept in concepts]),
        tuple([concept.name for concept in concepts]),
        _codes(concepts),
        _codes([chosen]),
        tuple({tui: None for concept in concepts for tui in concept.tuis}),
        chosen.broader,
    )


def _differences(upstream: Status, ours: Status) -> list[str]:
    differing = (name for name in _STATUS if getattr(upstream, name) != getattr(ours, name))
    return [f"{name}={str(getattr(upstream, name)).lower()}" for name in differing]


def _codes(concepts: Iterable[Concept]) -> tuple[str, ...]:
    return tuple({_spelled(*code): None for concept in concepts for code in concept.codes})


def _spelled(scheme: str, code: str) -> str:
    return code if not scheme or code.lower().startswith(f"{scheme.lower()}:") else f"{scheme}:{code}"


def _one_line(words: str) -> str:
    return " ".join(words.split())
