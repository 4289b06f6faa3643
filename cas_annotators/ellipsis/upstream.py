"""What the upstream tool's mentions say about an expression and its readings."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from cas_annotators.note import Kind, Mention, Span, Status

_REACH = 200  # characters; a mention that starts further before a span is not about it
_AFTER_THE_HEAD = re.compile(r"\s(?:of|in|on|to|for|with|without|at|from|over|within|along|during)\b", re.IGNORECASE)


class Upstream:
    """The mentions of a note, sorted by offset."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._mentions = mentions
        self._begins = [mention.begin for mention in mentions]

    def kind(self, text: str, fragments: Sequence[Span]) -> Kind | None:
        """The kind of the widest mention that has the same head word as a reading."""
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
