"""The rules that keep downstream counts right: nothing is written twice, and what is replaced is known."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from cas_annotators.note import Chain, Kind, Member, Mention, Reading
from cas_annotators.text.conjunctions import SEPARATOR
from cas_annotators.text.words import WORD, normal_words

_LONGEST_MENTION = 400
_WORD = re.compile(rf"{WORD.pattern}|\+")
# "a" is a determiner only where a phrase starts: not in "vitamin A deficiency".
_DETERMINER = re.compile(
    r"\b(?:an|the|his|her|their|its|your|my|any|some|no|both|either|neither|this|these|those)\s+"
    r"|(?:\A|\b(of|in|on|at|to|for|with))\s*\ba\s+",
    re.IGNORECASE,
)


class Upstream:
    """The upstream tool's mentions, sorted by offset, and how our readings stand to them."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self.mentions = tuple(mentions)
        self._text = text
        self._begins = [mention.begin for mention in mentions]

    def overlapping(self, begin: int, end: int) -> list[Mention]:
        """The mentions that share a character with the span, but for any as long as a paragraph."""
        near = self.mentions[bisect_left(self._begins, begin - _LONGEST_MENTION) : bisect_left(self._begins, end)]
        return [mention for mention in near if begin < mention.end <= mention.begin + _LONGEST_MENTION]

    def unmarked(self, readings: Iterable[Reading]) -> list[Reading]:
        """The readings, once each, that the upstream tool has not marked there with the same words."""
        kept: dict[Hashable, Reading] = {}
        for reading in readings:
            words = _words(reading.text)
            marked = self.overlapping(reading.begin, reading.end)
            if all(_words(self._text[mention.begin : mention.end]) != words for mention in marked):
                kept.setdefault((reading.expression, words), reading)
        return list(kept.values())

    def source_of(self, reading: Reading) -> Mention | None:
        """The upstream entity that the reading and its siblings replace: "bowel or bladder problems"."""
        sources = [m for m in self.overlapping(reading.begin, reading.end) if self._is_replaced(m, reading)]
        return max(sources, key=lambda mention: mention.end - mention.begin, default=None)

    def with_source(self, reading: Reading) -> Reading:
        """The reading, with the span of the entity that it replaces."""
        source = self.source_of(reading)
        return replace(reading, source=(source.begin, source.end)) if source else reading

    def _is_replaced(self, mention: Mention, reading: Reading) -> bool:
        """It holds a conjunction that the reading leaves out, and no word but a determiner outside the expression."""
        begin, end = reading.expression
        conjunctions = [match.span() for match in SEPARATOR.finditer(self._text, mention.begin, mention.end)]
        return (
            any(not reading.keeps(conjunction) for conjunction in conjunctions)
            and all(begin <= first and last <= end for first, last in conjunctions)
            and (mention.kind is Kind.ANATOMY) == ((reading.found_as or reading.kind) is Kind.ANATOMY)
            and not _words(f"{self._text[mention.begin : begin]} {self._text[end : mention.end]} ")
        )


def disjoint(chains: Iterable[Chain], stored: Iterable[Chain] = ()) -> list[Chain]:
    """The new chains without any mention that an earlier chain of ours has, and then of two members or more.

    cTAKES' own chains take nothing from them: an export uses those only where there are none of ours.
    """
    taken = {place for chain in stored if not chain.upstream for member in chain.members for place in _places(member)}
    kept = []
    for chain in chains:
        members, own = [], set[Hashable]()
        for member in chain.members:
            places = _places(member)
            if taken.isdisjoint(places) and own.isdisjoint(places):
                members.append(member)
                own |= places
        if len(members) > 1:
            kept.append(replace(chain, members=tuple(members)))
            taken |= own
    return kept


def _places(member: Member) -> set[Hashable]:
    """What tells a member from others. Sibling readings can share a span, and upstream mentions repeat on one."""
    mention = member.mention
    if isinstance(mention, Reading):
        return {(mention.begin, mention.end, mention.text)}
    return {(member.begin, member.end), (mention.begin, mention.end)}


def _words(phrase: str) -> tuple[str, ...]:
    return normal_words(_DETERMINER.sub(r"\1 ", phrase), _WORD)
