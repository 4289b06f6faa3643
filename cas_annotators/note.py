"""A note and what is found in it, free of XML and of any tool's type names.

Offsets count Python characters in `Note.text`; ends are exclusive.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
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
    merged: dict[str, Concept] = {}
    for concept in concepts:
        first = merged.setdefault(concept.id, concept)
        if first is not concept:
            tuis = tuple(dict.fromkeys(first.tuis + concept.tuis))
            merged[concept.id] = replace(first, name=first.name or concept.name, tuis=tuis).with_codes(concept.codes)
    merged.pop("", None)
    return tuple(merged.values())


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
    source: Span | None = None  # once stored: the upstream entity that this and its siblings replace, if any
    found_as: Kind | None = None  # once stored: its kind before a concept decided it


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
    readings: tuple[Reading, ...] = ()  # ours, stored earlier
    chains: tuple[Chain, ...] = ()  # stored earlier, by the upstream tool or by us
