"""A note and what is found in it, free of XML and of any tool's type names.

Offsets count Python characters in `Note.text`; ends are exclusive.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

Span = tuple[int, int]
Code = tuple[str, str]  # a terminology, and an id in it: ("RXNORM", "1191")


class Kind(StrEnum):
    """What a mention names."""

    DISORDER = "disorder"  # also any problem that the source does not tell from a finding
    FINDING = "finding"
    LAB = "lab"
    TEST = "test"
    TREATMENT = "treatment"
    PROCEDURE = "procedure"  # a test or a treatment: the source does not say which
    DRUG = "drug"
    ANATOMY = "anatomy"
    PERSON = "person"
    PRONOUN = "pronoun"  # for a thing; "she" is a PERSON
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Status:
    """How a mention is asserted. The defaults also stand for "not stated"."""

    negated: bool = False
    uncertain: bool = False
    conditional: bool = False
    generic: bool = False
    historical: bool = False
    subject: str = "patient"  # or "family_member", "other", or a donor, as cTAKES spells them
    stated: bool = field(default=False, compare=False, repr=False)  # the upstream tool set a polarity


@dataclass(frozen=True, slots=True)
class Concept:
    """An entry of a terminology."""

    cui: str = ""  # empty when the source has none
    code: str = ""  # the source's own id, when that is not the CUI
    scheme: str = ""
    name: str = ""
    tuis: tuple[str, ...] = ()
    broader: bool = False  # found only after dropping modifiers
    other_codes: tuple[Code, ...] = ()  # of the same CUI, after `scheme` and `code`

    @property
    def id(self) -> str:
        """The CUI or, without one, the source's own id."""
        return self.cui or self.code

    @property
    def codes(self) -> tuple[Code, ...]:
        """Every source code, each with its terminology."""
        return ((self.scheme, self.code), *self.other_codes) if self.code else self.other_codes

    def with_codes(self, codes: Iterable[Code]) -> "Concept":
        """The concept with these source codes after its own."""
        first, *others = dict.fromkeys((*self.codes, *codes)) or [(self.scheme, self.code)]
        return Concept(self.cui, first[1], first[0], self.name, self.tuis, self.broader, tuple(others))


def merge_concepts(concepts: Iterable[Concept]) -> tuple[Concept, ...]:
    """One concept for each id, with all its semantic types and codes: cTAKES repeats a CUI for each of them."""
    groups: dict[str, list[Concept]] = {}
    for concept in concepts:
        groups.setdefault(concept.cui or concept.code, []).append(concept)
    groups.pop("", None)
    return tuple([_merged(group) if len(group) > 1 else group[0] for group in groups.values()])


def _merged(group: list[Concept]) -> Concept:
    first = group[0]
    name = first.name or next((concept.name for concept in group if concept.name), "")
    tuis = tuple({tui: None for concept in group for tui in concept.tuis})
    (scheme, code), *others = {code: None for concept in group for code in concept.codes} or [(first.scheme, "")]
    return Concept(first.cui, code, scheme, name, tuis, first.broader, tuple(others))


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A span that names something."""

    begin: int
    end: int
    kind: Kind
    status: Status = Status()
    concepts: tuple[Concept, ...] = ()
    key: int | None = None  # the dialect's handle on the stored annotation; None until one exists
    tag: str = ""  # the stored annotation's type or semantic tag, as its tool spells it


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading(Mention):
    """An entity rebuilt from the pieces of a coordination. It spans from its first piece to its last."""

    text: str
    fragments: tuple[Span, ...]
    expression: Span  # the whole coordination, shared words included; sibling readings have the same one
    confidence: float
    rule: str  # the stable name of what found it
    source: Span | None = None  # the upstream entity that this and its siblings replace, if any
    found_as: Kind | None = None  # its kind before a concept decided it

    def keeps(self, span: Span) -> bool:
        """Whether the span lies in one of its pieces."""
        return any(begin <= span[0] and span[1] <= end for begin, end in self.fragments)


@dataclass(frozen=True, slots=True)
class Member:
    """A mention in a chain, with the name of the pass that linked it.

    `mention` is one of the note's mentions or readings, or one that we found (its `key` is None). `begin` and `end`
    are the whole phrase, which may be wider than the mention: "a small left pleural effusion" for "effusion".
    """

    begin: int
    end: int
    mention: Mention
    rule: str = ""
    confidence: float | None = None  # that its link to the members before it is right; None if not known


@dataclass(frozen=True, slots=True)
class Chain:
    """Mentions of one thing, in text order."""

    members: tuple[Member, ...]
    upstream: bool = False  # written by cTAKES' own module
    method: str = "default"  # of ours, the method that linked it


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A text and its annotations, each sorted by offset. Any of them may be missing."""

    text: str
    mentions: tuple[Mention, ...] = ()  # the upstream tool's; they may nest and repeat
    readings: tuple[Reading, ...] = ()  # ours
    chains: tuple[Chain, ...] = ()  # the upstream tool's and ours

    def with_readings(self, readings: Iterable[Reading]) -> "Note":
        """The note with these in the place of its own readings, one for one, in its chains too."""
        readings = tuple(readings)
        new = {old: reading for old, reading in zip(self.readings, readings, strict=True) if old != reading}
        if not new:
            return self

        def follow(member: Member) -> Member:
            reading = isinstance(member.mention, Reading) and new.get(member.mention)
            return replace(member, mention=reading) if reading else member

        chains = (replace(chain, members=tuple(map(follow, chain.members))) for chain in self.chains)
        return replace(self, readings=readings, chains=tuple(chains))


def in_order(readings: Iterable[Reading]) -> tuple[Reading, ...]:
    """Readings as a note holds them."""
    return tuple(sorted(readings, key=lambda r: (r.begin, r.end, r.fragments, r.text)))
