"""A note as the linking rules see it: words, sentences, sections, and the mentions to link."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate

from cas_annotators.coreference.lists import TOKEN, Phrases, Words, split
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind, Mention, Reading, Span
from cas_annotators.text.sentences import sentences

# Matched against a line break and the text, so that each match starts with one of a few characters and is found fast.
_HEADING = re.compile(
    r"[\n\r.:](?:(?<=[\n\r])[ \t]*(?:([A-Za-z][A-Za-z /&(),'-]{1,60})(?=:)|([A-Z][A-Z /&-]{2,60})(?=[\n\r]|\Z))"
    r"|(?<=[.:])[ \t]{1,2}([A-Z][A-Z /&]{2,40})(?=:))"
)
_LONGEST_MENTION = 40  # in words; more are not read


class Type(StrEnum):
    """The five types of the i2b2 task. Only mentions of one type corefer, pronouns apart."""

    PROBLEM = "problem"
    TEST = "test"
    TREATMENT = "treatment"
    PERSON = "person"
    PRONOUN = "pronoun"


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
    first: int  # its words are document.words[first:stop]
    stop: int
    words: Words  # of a reading, those of its rebuilt text
    sentence: int
    section: str  # a class of sections.txt, or ""
    # What tells its referent from others. Two clusters that differ in a fact are never joined.
    facts: dict[object, object] = field(default_factory=dict)
    # Sides, sites and modifiers that have opposites.
    traits: frozenset[str] = frozenset()
    parts: frozenset[str] = frozenset()


class Sections:
    """Tells the class of a section from its heading."""

    def __init__(self, knowledge: Knowledge) -> None:
        rows = list(enumerate(knowledge.rows("sections")))
        ranks: dict[str, int] = {}
        for rank, row in rows:
            ranks.setdefault(row[0], rank)
        self._phrases = Phrases((split(words), (ranks[row[0]], row[0])) for _, row in rows for words in row[1:])
        self.classify = lru_cache(maxsize=2000)(self._classify)

    def _classify(self, heading: str) -> str:
        """The class of the heading, or "" for an unlisted one."""
        return min((value for _, _, value in self._phrases.find(split(heading))), default=(0, ""))[1]


class Document:
    """The words of a text, with the sentence and section of each."""

    def __init__(self, text: str, sections: Sections) -> None:
        self.text = text
        # Splitting gives each gap and each token in turn, with no match object to build.
        pieces = TOKEN.split(text.replace("\u2019", "'"))
        offsets = list(accumulate(map(len, pieces)))
        self.words = list(map(str.lower, pieces[1::2]))
        self.begins, self.ends = offsets[:-1:2], offsets[1::2]
        starts = (bisect_left(self.begins, begin) for begin, _ in sentences(text)[1:])
        self._sentence_starts = [0, *starts, len(self.words)]
        self.headings: set[int] = set()  # the words that stand in one
        self._section_starts, self._sections = [0], [""]
        self._find_sections(sections)

    def _find_sections(self, sections: Sections) -> None:
        for match in _HEADING.finditer("\n" + self.text):
            group = match.lastindex or 0
            heading, begin, end = match[group], match.start(group) - 1, match.end(group) - 1
            if len(heading.split()) > 5 and not heading.isupper():
                continue
            section = sections.classify(heading)
            if section or (self.text.startswith(":", end) and heading.isupper()):
                self.headings.update(range(*self.covering(begin, end + 1)))
            # An unlisted label, such as "Abdomen:" or "Mother:", is a part of the section that holds it.
            if section or (match[1] and heading.isupper() and self._sections[-1] not in ("examination", "review")):
                self._section_starts.append(begin)
                self._sections.append(section)

    def covering(self, begin: int, end: int) -> Span:
        """The range of the words that overlap the characters."""
        return bisect_right(self.ends, begin), bisect_left(self.begins, end)

    def section(self, offset: int) -> str:
        """The class of the section at a character offset."""
        return self._sections[bisect_right(self._section_starts, offset) - 1]

    def sentence(self, word: int) -> int:
        """The number of the sentence that holds a word."""
        return min(bisect_right(self._sentence_starts, word), len(self._sentence_starts) - 1) - 1

    def bounds(self, sentence: int) -> Span:
        """The range of a sentence's words."""
        return self._sentence_starts[sentence], self._sentence_starts[sentence + 1]

    def spelling(self, word: int) -> str:
        """A word as the text has it."""
        return self.text[self.begins[word] : self.ends[word]]

    def item(self, mention: Mention, begin: int, end: int) -> Item:
        """The item for the phrase `text[begin:end]`."""
        first, stop = self.covering(begin, end)
        own = split(mention.text) if isinstance(mention, Reading) else self.words[first:stop]
        words = tuple(own[:_LONGEST_MENTION])
        return Item(
            mention, TYPES[mention.kind], begin, end, first, stop, words, self.sentence(first), self.section(begin)
        )

    def found(self, type_: Type, first: int, stop: int) -> Item:
        """The item for a short range of words that no upstream mention covers."""
        begin, end = self.begins[first], self.ends[stop - 1]
        mention, words = Mention(begin=begin, end=end, kind=KINDS[type_]), tuple(self.words[first:stop])
        return Item(mention, type_, begin, end, first, stop, words, self.sentence(first), self.section(begin))

    def marked(self, item: Item) -> Words:
        """The words of an item that its mention covers."""
        if isinstance(item.mention, Reading):
            return item.words
        return tuple(self.words[slice(*self.covering(item.mention.begin, item.mention.end))][:_LONGEST_MENTION])

    def before(self, item: Item, count: int) -> list[str]:
        """Up to `count` words before an item, in its sentence."""
        return self.words[max(self._sentence_starts[item.sentence], item.first - count) : item.first]

    def after(self, item: Item, count: int) -> list[str]:
        """Up to `count` words after an item, in its sentence."""
        return self.words[item.stop : min(self._sentence_starts[item.sentence + 1], item.stop + count)]

    def previous(self, item: Item) -> str:
        """The word before an item in its sentence, or ""."""
        return "".join(self.before(item, 1))

    def next(self, item: Item) -> str:
        """The word after an item in its sentence, or ""."""
        return "".join(self.after(item, 1))

    def gap(self, earlier: Item, later: Item, most: int = 4) -> str | None:
        """The words between two items, if there are at most `most` and the items do not overlap."""
        return " ".join(self.words[earlier.stop : later.first]) if 0 <= later.first - earlier.stop <= most else None
