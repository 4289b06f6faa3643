"""The rules that keep downstream counts right: nothing is written twice, and what is replaced is known."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Chain, Kind, Member, Mention, Reading, Span
from cas_annotators.text.words import singular

_LONGEST_MENTION = 400
_WORD = re.compile(r"[^\W_]+|\+")
# "a" is a determiner only where a phrase starts: not in "vitamin A deficiency".
_DETERMINER = re.compile(
    r"\b(?:an|the|his|her|their|its|your|my|any|some|this|these|those)\s+|(?:\A|\b(of|in|on|at|to|for|with))\s*\ba\s+",
    re.IGNORECASE,
)
_CONJUNCTION = re.compile(r"\b(?:and/or|and|or|nor|versus|vs|as\s+well\s+as)\b|[,/&]", re.IGNORECASE)
_PREPOSITION = re.compile(r"\b(?:of|for|in|on|at|to|with|from|after|during)\b", re.IGNORECASE)
_TAIL = re.compile(rf"\W*(?:\Z|{_PREPOSITION.pattern})", re.IGNORECASE)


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

    def _is_replaced(self, mention: Mention, reading: Reading) -> bool:
        """It holds a conjunction that the reading leaves out, and neither a conjunction nor a head of its own."""
        begin, end = reading.expression
        conjunctions = [match.span() for match in _CONJUNCTION.finditer(self._text, mention.begin, mention.end)]
        return (
            any(not _is_kept(conjunction, reading) for conjunction in conjunctions)
            and all(begin <= first and last <= end for first, last in conjunctions)
            and (mention.kind is Kind.ANATOMY) == ((reading.found_as or reading.kind) is Kind.ANATOMY)
            and not _PREPOSITION.search(self._text[mention.begin : begin])
            and bool(_TAIL.match(self._text[end : mention.end]))
        )


class WholeTerms:
    """Tells the readings that cut apart a term of the user's dictionary."""

    def __init__(self, knowledge: Knowledge, is_term: Callable[[str], bool]) -> None:
        self._listed = FixedTerms(knowledge)
        self._known = FixedTerms(knowledge, is_term)

    def cut_by(self, text: str, readings: Sequence[Reading]) -> list[Reading]:
        """The readings of each expression that has a term's conjunction between its conjuncts."""
        siblings: dict[Span, list[Reading]] = {}
        for reading in readings:
            siblings.setdefault(reading.expression, []).append(reading)
        return [reading for span, group in siblings.items() if self._cuts(text, span, group) for reading in group]

    def _cuts(self, text: str, expression: Span, readings: list[Reading]) -> bool:
        conjunctions = (match.span() for match in _CONJUNCTION.finditer(text, *expression))
        return any(
            self._known.around(text, conjunction) and not self._listed.around(text, conjunction)
            for conjunction in conjunctions
            if not any(_is_kept(conjunction, reading) for reading in readings)
        )


def disjoint(chains: Iterable[Chain], stored: Iterable[Chain]) -> list[Chain]:
    """The new chains without any mention that a stored or earlier chain has, and then of two members or more."""
    taken = {place for chain in stored for member in chain.members for place in _places(member, chain.upstream)}
    kept = []
    for chain in chains:
        members, own = [], set[Hashable]()
        for member in chain.members:
            places = _places(member)
            if member.mention.end not in taken and taken.isdisjoint(places) and own.isdisjoint(places):
                members.append(member)
                own |= places
        if len(members) > 1:
            kept.append(replace(chain, members=tuple(members)))
            taken |= own
    return kept


def _places(member: Member, upstream: bool = False) -> set[Hashable]:
    """What tells a member from others. Sibling readings can share a span, and upstream mentions repeat on one.

    cTAKES ties a member to entities by its head word, so its members also take whatever ends where their mention does.
    """
    mention = member.mention
    if isinstance(mention, Reading):
        return {(mention.begin, mention.end, mention.text)}
    places: set[Hashable] = {(member.begin, member.end), (mention.begin, mention.end)}
    return places | {mention.end} if upstream else places


def _is_kept(conjunction: Span, reading: Reading) -> bool:
    return any(begin <= conjunction[0] and conjunction[1] <= end for begin, end in reading.fragments)


def _words(phrase: str) -> tuple[str, ...]:
    return tuple(singular(word) for word in _WORD.findall(_DETERMINER.sub(r"\1 ", phrase).lower()))
