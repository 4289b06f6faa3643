"""A note as the rows of a table."""

from dataclasses import fields
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import TypedDict, cast

from cas_annotators.coreference.mentions.person_reader import PRONOUNS
from cas_annotators.dialects.recognise import without_cycle_collection
from cas_annotators.export.codings import Coder
from cas_annotators.export.statuses import Statuses, StatusSource, check_source
from cas_annotators.facts.chains import ChainNamer, Link
from cas_annotators.facts.counter import FactCounter
from cas_annotators.facts.entries import Entry, Origin, collect
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind, Note, Reading, Status
from cas_annotators.text import analyse

_STATUS = tuple(field.name for field in fields(Status) if field.compare)
_PLAIN: dict[str, str] = {name: name.value for name in (*Kind, *Origin)}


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
def _rules(knowledge: Knowledge) -> tuple[FactCounter, ChainNamer, Coder]:
    guess = lru_cache(maxsize=10_000)(KindGuesser(knowledge).guess)
    return FactCounter(knowledge, guess), ChainNamer(knowledge, PRONOUNS), Coder(knowledge)


class _RowMaker:
    """Each row starts as a copy of an empty one, which is much faster than building it."""

    def __init__(self, note: Note, document: str, source: StatusSource, knowledge: Knowledge) -> None:
        counter, namer, coder = _rules(knowledge)
        self._text, self._code, self._analysis = note.text, coder.code, analyse(note.text, knowledge)
        self._empty = cast(Row, dict.fromkeys(Row.__annotations__) | {"document": document})
        self._section_end = 0
        entries, chains = collect(note)
        self._statuses = Statuses(note, source, knowledge)
        counter.settle(note.text, entries, self._statuses.denies)
        self._links = namer.link(chains)
        self.ids = {entry: number for number, entry in enumerate(entries, 1)}
        self._absorbed: dict[Entry, list[Entry]] = {}  # for each row, the mentions that gave way to it
        for entry in entries:
            for successor in entry.successors:
                self._absorbed.setdefault(successor, []).append(entry)

    def row(self, entry: Entry) -> Row:
        """Rows are asked for in text order."""
        if entry.span[0] >= self._section_end:
            section = self._analysis.section_at(entry.span[0])
            self._empty["section"] = _one_line(section.heading) or None
            self._empty["section_kind"], self._section_end = section.kind or None, section.end
        row, link = self._empty.copy(), self._links.get(entry)
        self._add_words(row, entry)
        self._add_status(row, entry, link)
        self._add_concepts(row, entry)
        self._add_chain(row, link)
        self._add_overlaps(row, entry)
        return row

    def _add_words(self, row: Row, entry: Entry) -> None:
        mention = entry.mention
        row["id"] = self.ids[entry]
        row["begin"], row["end"] = begin, end = entry.span
        row["text"], row["resolved_text"] = self._text[begin:end], entry.words
        row["type"], row["tag"], row["origin"] = _PLAIN[mention.kind], mention.tag or None, _PLAIN[entry.origin]
        row["fragments"], row["expression_span"] = [[begin, end]], []
        if isinstance(mention, Reading):
            row["fragments"] = list(map(list, mention.fragments))
            row["rule"], row["confidence"] = mention.rule, mention.confidence
        if entry.expression:
            row["expression"], row["expression_span"] = self._text[slice(*entry.expression)], [*entry.expression]

    def _add_status(self, row: Row, entry: Entry, link: Link | None) -> None:
        explained = self._statuses.of(entry, link.best if link else None)
        status = explained.status
        row["negated"], row["uncertain"], row["conditional"] = status.negated, status.uncertain, status.conditional
        row["generic"], row["historical"], row["subject"] = status.generic, status.historical, status.subject
        row["upstream_status"], row["cues"], row["cue_spans"] = [], [], []
        row["relative"] = explained.relative or None
        for cue in explained.cues:
            row["cues"].append(f"{cue.attribute}={_one_line(self._text[cue.begin : cue.end])}")
            row["cue_spans"].append([cue.begin, cue.end])
        if explained.cues and (upstream := self._upstream_status(entry)):  # only a cue overrules
            differing = (name for name in _STATUS if getattr(upstream, name) != getattr(status, name))
            row["upstream_status"] = [f"{name}={str(getattr(upstream, name)).lower()}" for name in differing]

    def _upstream_status(self, entry: Entry) -> Status | None:
        """For a reading, that of the upstream mention whose row it took."""
        taken = self._absorbed.get(entry, ()) if entry.origin is Origin.ELLIPSIS else (entry,)
        return next((each.mention.status for each in taken if each.origin is Origin.UPSTREAM), None)

    def _add_concepts(self, row: Row, entry: Entry) -> None:
        row["cui"], ids, names, codes, cui_codes, tuis, row["broader"] = self._code(entry)
        row["concepts"], row["concept_names"], row["tuis"] = [*ids], [*names], [*tuis]
        row["codes"], row["cui_codes"] = [*codes], [*cui_codes]

    def _add_chain(self, row: Row, link: Link | None) -> None:
        row["chain_concepts"] = []
        if link:
            row["chain"], member, best, coded = link
            row["chain_rule"], row["chain_confidence"] = member.rule or None, member.confidence
            row["chain_mention"], row["chain_text"] = self.ids[best], best.words
            if coded.concepts:
                coding = self._code(coded)
                row["chain_cui"], row["chain_concepts"] = coding.cui, [*coding.ids]

    def _add_overlaps(self, row: Row, entry: Entry) -> None:
        row["superseded_by"], row["superseded_concepts"] = [], []
        if entry.within:
            row["within"] = self.ids[entry.within]
        if entry.reason:
            row["superseded_by"] = sorted(self.ids[successor] for successor in entry.successors)
            row["superseded_as"] = entry.reason.value
        if absorbed := self._absorbed.get(entry):
            ids = {concept.id: None for each in absorbed for concept in each.concepts}
            row["superseded_concepts"] = [each for each in ids if each not in row["concepts"]]


def _one_line(words: str) -> str:
    return " ".join(words.split())
