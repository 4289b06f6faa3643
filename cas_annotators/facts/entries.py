"""A note's mentions, readings and chain members as one list of entries, and the chains that count."""

from collections.abc import Sequence
from enum import StrEnum
from operator import attrgetter

from cas_annotators.note import Chain, Member, Mention, Note, Reading, Span


class Origin(StrEnum):
    """What found a mention."""

    UPSTREAM = "upstream"
    ELLIPSIS = "ellipsis"
    COREFERENCE = "coreference"


class Reason(StrEnum):
    """Why a mention gives way to others."""

    REPEAT = "repeat"
    REPLACED = "replaced"
    WRAPPER = "wrapper"
    NESTED = "nested"


class Entry:
    """A mention, and how it stands to those that overlap it."""

    __slots__ = (
        *("concepts", "expression", "fragments", "mention", "near", "origin", "reason", "span", "successors"),
        *("within", "words"),
    )

    def __init__(self, text: str, mention: Mention, origin: Origin) -> None:
        self.mention, self.origin, self.concepts = mention, origin, mention.concepts
        self.span: Span = mention.begin, mention.end
        self.fragments: tuple[Span, ...] = (self.span,)
        self.expression: Span | None = None
        if isinstance(mention, Reading):
            said, self.fragments, self.expression = mention.text, mention.fragments, mention.expression
        else:
            said = text[mention.begin : mention.end]
        self.words = " ".join(said.split())  # what it says, on one line
        self.reason: Reason | None = None
        self.successors: list[Entry] = []  # those that count in its place
        self.within: Entry | None = None
        self.near: list[Entry] = []

    def counted_near(self) -> list["Entry"]:
        """The overlapping entries that nothing has superseded so far."""
        return [entry for entry in self.near if not entry.reason]

    def give_way(self, reason: Reason, successors: Sequence["Entry"]) -> None:
        """Let `successors`, if there are any, count in its place."""
        if successors:
            self.reason, self.successors = reason, list(successors)


Linked = tuple[Member, Entry]


def holds(outer: Span, inner: Span) -> bool:
    """Whether `inner` lies in `outer`."""
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def collect(note: Note) -> tuple[list[Entry], list[list[Linked]]]:
    """The entries, sorted by span, and the members of each chain with their entries."""
    entries = {_key(mention): Entry(note.text, mention, Origin.UPSTREAM) for mention in note.mentions}
    entries |= {_key(reading): Entry(note.text, reading, Origin.ELLIPSIS) for reading in note.readings}
    chains = _counted_chains(note)
    for chain in chains:
        origin = Origin.UPSTREAM if chain.upstream else Origin.COREFERENCE
        for member in chain.members:
            if (key := _key(member.mention)) not in entries:
                entries[key] = Entry(note.text, member.mention, origin)
    linked = [[(member, entries[_key(member.mention)]) for member in chain.members] for chain in chains]
    return sorted(entries.values(), key=attrgetter("span")), linked


def _key(mention: Mention) -> object:
    return mention if mention.key is None else mention.key


def _counted_chains(note: Note) -> list[Chain]:
    """Ours or, if there are none, cTAKES' own.

    cTAKES' member "breast and ovarian cancer" stands for neither cancer, so one over a coordination is left out.
    """
    if ours := [chain for chain in note.chains if not chain.upstream]:
        return ours
    left_out = bytearray(len(note.text) + 1)  # where a reading skips its siblings
    for reading in note.readings:
        for _, end in reading.fragments[:-1]:
            left_out[end : end + 1] = b"\1"
    kept = (
        tuple(m for m in chain.members if not isinstance(m.mention, Reading) and left_out.find(1, m.begin, m.end) < 0)
        for chain in note.chains
    )
    return [Chain(members, upstream=True) for members in kept if len(members) > 1]
