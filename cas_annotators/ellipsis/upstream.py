"""What the upstream tool's mentions say about an expression and its readings."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.ranker.counts import forms
from cas_annotators.note import Kind, Mention, Note, Span, Status
from cas_annotators.text.conjunctions import CONJUNCTION

_REACH = 200  # characters; a mention that starts further before a span is not about it
_AFTER_THE_HEAD = re.compile(r"\s(?:of|in|on|to|for|with|without|at|from|over|within|along|during)\b", re.IGNORECASE)


class UpstreamEvidence:
    """The mentions of a note, sorted by offset."""

    def __init__(self, note: Note) -> None:
        self._text, self._mentions = note.text, note.mentions
        self._begins = [mention.begin for mention in note.mentions]

    def coordinated(self) -> list[Span]:
        """The entities that hold a conjunction, but for those inside another."""
        found: list[Span] = []
        spans = {(m.begin, m.end) for m in self._mentions if m.end - m.begin <= _REACH and m.kind is not Kind.PERSON}
        for begin, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if (not found or end > found[-1][1]) and CONJUNCTION.search(self._text, begin, end):
                found.append((begin, end))
        return found

    def marks_whole(self, parse: Parse) -> bool:
        """Whether one mention holds a conjunction of the expression."""
        return any(self._holding(parse))

    def names_whole(self, parse: Parse) -> bool:
        """Whether such a mention has a concept of just its own name, as "spinal and bulbar muscular atrophy" has."""
        return any(
            sorted(forms(concept.name)) == sorted(forms(self._text[mention.begin : mention.end]))
            for mention in self._holding(parse)
            for concept in mention.concepts
        )

    def marks_apart(self, parse: Parse, reading: Expansion) -> bool:
        """Whether the conjunct of `reading` ends in a problem, test or treatment, and so needs no head of another's."""
        ends = {end for conjuncts in parse.coordinations for _, end in conjuncts[:-1]}
        return any(
            mention.end == piece[1] and mention.kind is not Kind.ANATOMY
            for piece in reading.fragments[:-1]
            if piece[1] in ends
            for mention in self._touching(piece)
        )

    def is_cut_by(self, reading: Expansion) -> bool:
        """Whether `reading` takes some words of a mention that is no coordination, and leaves others."""
        return any(
            (mention.begin < begin or end < mention.end)
            and not CONJUNCTION.search(self._text, mention.begin, mention.end)
            and len(forms(self._text[mention.begin : begin] + " " + self._text[end : mention.end])) > 0
            for begin, end in reading.fragments
            for mention in self._touching((begin, end))
        )

    def _holding(self, parse: Parse) -> Iterator[Mention]:
        return (m for join in parse.joins for m in self._touching(join) if m.begin < join[0] and join[1] < m.end)

    def kind(self, fragments: Sequence[Span]) -> Kind | None:
        """The kind of the widest mention that has the same head word as a reading."""
        text = self._text
        head = _head(text, fragments)
        alike = (m for m in self._touching(head) if _head(text, [(m.begin, m.end)]) == head)
        on_head = max(alike, key=lambda m: (m.kind != Kind.ANATOMY, m.end - m.begin), default=None)
        return on_head.kind if on_head else None

    def status(self, fragments: Sequence[Span]) -> Status:
        """All that the mentions on a reading's pieces claim: one negated mention is enough to negate it."""
        claims = [mention.status for fragment in fragments for mention in self._touching(fragment)]
        return Status(
            negated=any(claim.negated for claim in claims),
            uncertain=any(claim.uncertain for claim in claims),
            conditional=any(claim.conditional for claim in claims),
            generic=any(claim.generic for claim in claims),
            historical=any(claim.historical for claim in claims),
            subject=next((claim.subject for claim in claims if claim.subject != "patient"), "patient"),
            stated=any(claim.stated for claim in claims),
        )

    def _touching(self, span: Span) -> Iterator[Mention]:
        near = self._mentions[bisect_left(self._begins, span[0] - _REACH) : bisect_left(self._begins, span[1])]
        return (mention for mention in near if mention.end > span[0])


def _head(text: str, fragments: Sequence[Span]) -> Span:
    """The last character of the word before a reading's first preposition, or else of its last word."""
    end = fragments[-1][1]
    for previous, fragment in zip((None, *fragments), fragments, strict=False):
        if found := _AFTER_THE_HEAD.search(text, fragment[0] - (previous is not None), fragment[1]):
            end = previous[1] if previous and found.start() < fragment[0] else found.start()
            break
    return end - 1, end
