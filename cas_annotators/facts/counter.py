"""Decide which of a note's mentions count, so that one clinical fact is one row. docs/export.md states the rules."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from cas_annotators.facts.entries import Entry, Origin, Reason, holds
from cas_annotators.note import Kind, Reading, Span, merge_concepts
from cas_annotators.text.conjunctions import SEPARATOR
from cas_annotators.text.vocabulary import WordLists
from cas_annotators.text.words import WORD, fold

_SORTS = (
    {Kind.DISORDER, Kind.FINDING},
    {Kind.LAB, Kind.TEST, Kind.PROCEDURE},
    {Kind.TREATMENT, Kind.PROCEDURE},
    {Kind.TREATMENT, Kind.DRUG},
    {Kind.ANATOMY},
)
_ALIKE = frozenset((one, other) for sort in _SORTS for one in sort for other in sort)
_NO_PROCEDURE = (Kind.DRUG, Kind.LAB, Kind.OTHER)
_PRECEDENCE = (Kind.DRUG, *Kind)
_BETWEEN_ITEMS = re.compile(rf"(?:\s|{SEPARATOR.pattern})++", re.IGNORECASE)
_LEADING = 3  # a status prefix may itself be marked, in up to two pieces, before what it is about
_MOST_OVERLAPPING = 300  # above the readings of one expression; it keeps the time linear


class FactCounter:
    """Applies the rules in turn. An entry only gives way to one that still counts, so every fact keeps a row."""

    def __init__(self, knowledge: WordLists, guess_kind: Callable[[str], Kind]) -> None:
        self._guess_kind = guess_kind
        self._prefixes = {prefix for row in knowledge.rows("status_prefixes") for prefix in row}
        self._determiners = {w for row in knowledge.rows("function_words") if row[0] == "determiner" for w in row[1:]}

    def settle(self, text: str, entries: Sequence[Entry], denies: Callable[[Entry, Entry], bool]) -> None:
        """Fill in the entries, which are sorted by span. `denies` tells whether a mention denies one inside it."""
        for _, group in groupby((e for e in entries if e.origin is not Origin.ELLIPSIS), key=attrgetter("span")):
            if len(same := list(group)) > 1:
                self._merge(same)
        distinct = [entry for entry in entries if not entry.reason]
        _find_neighbours(distinct)
        crowded = sorted((entry for entry in distinct if entry.near), key=_length)
        replaced = {entry.mention.source for entry in crowded if isinstance(entry.mention, Reading)}
        for entry in (entry for entry in crowded if entry.span in replaced):
            entry.give_way(Reason.REPLACED, self._replacements(text, entry))
        for entry in (entry for entry in crowded if not entry.reason):
            self._unwrap(text, entry)
        for entry in (entry for entry in crowded if not entry.reason):
            entry.give_way(Reason.NESTED, [outer for outer in self._fuller(text, entry) if not denies(outer, entry)])
        for entry in (entry for entry in entries if entry.reason):
            entry.successors = list(_final(entry))
        for entry in (entry for entry in crowded if not entry.reason):
            self._place(text, entry)
        for entry in crowded:
            entry.near.clear()  # cycles would leave the whole note to the garbage collector

    def _merge(self, same: list[Entry]) -> None:
        """One span is one row, with the concepts of all its mentions and the type that its words suggest."""
        guess = self._guess_kind(same[0].words)
        same.sort(
            key=lambda e: (
                e.mention.key is None,
                e.mention.kind is not guess,
                not e.concepts,
                _PRECEDENCE.index(e.mention.kind),
            )
        )
        same[0].concepts = merge_concepts(concept for entry in same for concept in entry.concepts)
        for entry in same[1:]:
            entry.give_way(Reason.REPEAT, same[:1])

    def _replacements(self, text: str, entry: Entry) -> list[Entry]:
        """For "breast and ovarian cancer": its readings, and the members that upstream had marked whole."""
        if entry.origin is Origin.ELLIPSIS:
            return []
        spans = {e.expression for e in entry.near if isinstance(e.mention, Reading) and e.mention.source == entry.span}
        readings = [e for e in entry.near if e.origin is Origin.ELLIPSIS and e.expression in spans]
        if not readings:
            return []
        inside = [e for e in _inner(entry) if not any(self._covers(text, reading, e) for reading in readings)]
        return [] if self._lost_words(text, entry, readings + inside) else readings + inside

    def _lost_words(self, text: str, entry: Entry, successors: list[Entry]) -> set[str]:
        """The words of an entity that none of its successors has, such as "thin" in "thin upper and lower lips"."""
        begin, end = entry.span
        # A member that upstream marked in place may be of another sort, or reach past the entity.
        members = [e for e in entry.near if e.origin is Origin.UPSTREAM and not holds(e.span, entry.span)]
        shared = [fragment for each in successors for fragment in each.fragments]
        shared += [e.span for e in members if any(_crosses(e.span, fragment) for fragment in shared)]
        rest = []
        for first, last in sorted(shared):
            rest.append(text[begin : min(first, end)])
            begin = max(begin, last)
        return set(WORD.findall(fold(SEPARATOR.sub(" ", " ".join([*rest, text[begin:end]]))))) - self._determiners

    def _unwrap(self, text: str, entry: Entry) -> None:
        """Give way to the facts inside, if it adds none: "nausea and vomiting", "history of gout", "his lisinopril"."""
        inner = _inner(entry) if entry.origin is Origin.UPSTREAM else []
        if not inner or not all(_may_stand_for(each, entry) for each in inner):
            return
        if all(_is_drug_in(entry, each) for each in inner) and self._guess_kind(entry.words) in _NO_PROCEDURE:
            entry.give_way(Reason.WRAPPER, inner)
            return
        leads = [" ".join(text[entry.mention.begin : each.mention.begin].lower().split()) for each in inner[:_LEADING]]
        first = max((n for n, lead in enumerate(leads) if not lead or lead in self._prefixes), default=len(inner))
        items = inner[first:]
        gaps = (text[one.mention.end : other.mention.begin] for one, other in pairwise(items))
        is_list = all(gap.strip() and _BETWEEN_ITEMS.fullmatch(gap) for gap in gaps)
        if items and is_list and items[-1].mention.end == entry.mention.end:
            for each in (entry, *inner[:first]):
                each.give_way(Reason.WRAPPER, items)

    def _fuller(self, text: str, entry: Entry) -> list[Entry]:
        """The mentions that say the same and more: "chest pain" for its "pain"."""
        fuller = [e for e in entry.counted_near() if _may_stand_for(e, entry) and self._covers(text, e, entry)]
        fuller = [e for e in fuller if not (_is_drug_in(e, entry) and len(_inner(e)) > 1)]
        if entry.origin is Origin.ELLIPSIS:
            fuller = [e for e in fuller if e.origin is Origin.UPSTREAM and self._is_one_member(text, e, entry)]
        return [e for e in fuller if _alike(e, entry) or self._covers(text, entry, e)]

    def _is_one_member(self, text: str, outer: Entry, reading: Entry) -> bool:
        """Whether `outer` takes no words of the reading's expression but the reading's own."""
        begin, end = _reach(reading)
        return self._has_words(text, reading, (max(begin, outer.mention.begin), min(end, outer.mention.end)))

    def _covers(self, text: str, outer: Entry, inner: Entry) -> bool:
        """Whether `outer` has all the words of `inner`. A reading leaves determiners out."""
        if len(outer.fragments) == len(inner.fragments) == 1:
            return holds(outer.span, inner.fragments[0])
        return all(self._has_words(text, outer, fragment) for fragment in inner.fragments)

    def _has_words(self, text: str, entry: Entry, span: Span) -> bool:
        if not holds(entry.span, span):
            return False
        gaps = (text[max(span[0], one[1]) : min(span[1], other[0])] for one, other in pairwise(entry.fragments))
        return all(self._determiners.issuperset(gap.lower().split()) for gap in gaps)

    def _place(self, text: str, entry: Entry) -> None:
        """Name the smallest row that holds it and, for a complete member that upstream marked, its expression."""
        outer = [e for e in entry.counted_near() if self._covers(text, e, entry) and not self._covers(text, entry, e)]
        entry.within = min(outer, key=_length, default=None)
        if entry.origin is Origin.UPSTREAM and all(e.origin is not Origin.ELLIPSIS for e in outer):
            siblings = (e for e in entry.near if e.origin is Origin.ELLIPSIS and _alike(e, entry))
            spans = (e.expression for e in siblings if e.expression and holds(e.expression, entry.span))
            entry.expression = next(spans, None)


def _find_neighbours(entries: Sequence[Entry]) -> None:
    """A reading is near whatever overlaps its whole expression."""
    opened: list[tuple[int, Entry]] = []
    for entry in sorted(entries, key=_reach):
        begin, end = _reach(entry)
        opened = [other for other in opened if other[0] > begin][-_MOST_OVERLAPPING:]
        for _, other in opened:
            other.near.append(entry)
            entry.near.append(other)
        opened.append((end, entry))


def _reach(entry: Entry) -> Span:
    return entry.expression or entry.span


def _crosses(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _length(entry: Entry) -> int:
    return entry.mention.end - entry.mention.begin


def _alike(one: Entry, other: Entry) -> bool:
    return (one.mention.kind, other.mention.kind) in _ALIKE


def _is_drug_in(outer: Entry, inner: Entry) -> bool:
    return outer.mention.kind is Kind.TREATMENT and inner.mention.kind is Kind.DRUG


def _may_stand_for(successor: Entry, entry: Entry) -> bool:
    """A row with a concept never gives way to one without: a search by concept would miss the note."""
    return bool(successor.concepts or not entry.concepts)


def _inner(entry: Entry) -> list[Entry]:
    """The longest upstream mentions of its sort inside an entry, in text order."""
    inside = [e for e in entry.counted_near() if e.origin is Origin.UPSTREAM and holds(entry.span, e.span)]
    longest: list[Entry] = []
    for each in sorted((e for e in inside if _alike(e, entry)), key=lambda e: (e.mention.begin, -e.mention.end)):
        if not longest or each.mention.end > longest[-1].mention.end:
            longest.append(each)
    return longest


def _final(entry: Entry) -> Iterator[Entry]:
    """Its successors, with any that gave way later followed to their own."""
    waiting, seen = list(entry.successors), set(entry.successors)
    for each in waiting:
        if not each.reason:
            yield each
        waiting += [successor for successor in each.successors if successor not in seen]
        seen.update(each.successors)
