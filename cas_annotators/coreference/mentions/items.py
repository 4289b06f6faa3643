"""The mentions to link, and their types."""

from dataclasses import dataclass, field
from enum import StrEnum

from cas_annotators.coreference.mentions.lists import Words
from cas_annotators.note import Kind, Mention


class Type(StrEnum):
    """The five types of the i2b2 task. Only mentions of one type corefer, pronouns apart."""

    PROBLEM = "problem"
    TEST = "test"
    TREATMENT = "treatment"
    PERSON = "person"
    PRONOUN = "pronoun"


SIBLINGS = "siblings"  # the fact that keeps the readings of one coordination apart
CONCEPTS = (Type.PROBLEM, Type.TEST, Type.TREATMENT)
KINDS = {
    Type.PROBLEM: Kind.DISORDER,
    Type.TEST: Kind.TEST,
    Type.TREATMENT: Kind.TREATMENT,
    Type.PERSON: Kind.PERSON,
    Type.PRONOUN: Kind.PRONOUN,
}
TYPES = {kind: type_ for type_, kind in KINDS.items()} | {
    Kind.FINDING: Type.PROBLEM,
    Kind.LAB: Type.TEST,
    Kind.DRUG: Type.TREATMENT,
    Kind.PROCEDURE: Type.TREATMENT,
}


@dataclass(slots=True, eq=False)
class Item:
    """A whole phrase to link, and the mention that it stands for."""

    mention: Mention
    type: Type
    begin: int
    end: int
    first: int  # its words are NoteWords.words[first:stop]
    stop: int
    words: Words  # of a reading, those of its rebuilt text
    sentence: int
    section: str  # a class of sections.txt, or ""
    belief: float = 1.0  # that it names a problem, test or treatment
    # What tells its referent from others. Two clusters that differ in a fact are never joined.
    facts: dict[object, object] = field(default_factory=dict)
    # Sides, sites and modifiers that have opposites.
    traits: frozenset[str] = frozenset()
    parts: frozenset[str] = frozenset()
