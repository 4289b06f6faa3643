"""The analysis of a note, looked up by word number, as the passes count."""

from bisect import bisect_left, bisect_right
from collections.abc import Set
from itertools import chain

from cas_annotators.coreference.mentions.items import KINDS, TYPES, Item, Type
from cas_annotators.coreference.mentions.lists import Words
from cas_annotators.note import Kind, Mention, Reading, Span
from cas_annotators.text import Analysis
from cas_annotators.text.tokens import HIDDEN, split
from cas_annotators.text.words import WORD

_LONGEST_MENTION = 40  # in words; more are not read


class NoteWords:
    """The words of a note, with the sentence and section of each."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.text = analysis.unwrapped
        tokens = analysis.tokens
        self.words, self.begins, self.ends, self.covering = tokens.words, tokens.begins, tokens.ends, tokens.covering
        self.vocabulary: dict[str, list[int]] = {}  # each word with its positions
        for position, word in enumerate(self.words):
            self.vocabulary.setdefault(word, []).append(position)
        starts = (bisect_left(self.begins, begin) for begin, _ in analysis.sentences[1:])
        self.sentence_starts = [0, *starts, len(self.words)]
        listed = (span for span in analysis.headings if analysis.in_heading(span[0]))
        self.headings = {word for span in listed for word in range(*self.covering(*span))}

    def section(self, offset: int) -> str:
        """The kind of the section at a character offset."""
        return self.analysis.section_at(offset).kind

    def sentence(self, word: int) -> int:
        """The number of the sentence that holds a word."""
        return min(bisect_right(self.sentence_starts, word), len(self.sentence_starts) - 1) - 1

    def bounds(self, sentence: int) -> Span:
        """The range of a sentence's words."""
        return self.sentence_starts[sentence], self.sentence_starts[sentence + 1]

    def positions(self, wanted: Set[str]) -> list[int]:
        """Where these words stand."""
        return sorted(chain.from_iterable(map(self.vocabulary.__getitem__, self.vocabulary.keys() & wanted)))

    def spelling(self, word: int) -> str:
        """A word as the text has it."""
        return self.text[self.begins[word] : self.ends[word]]

    def item(self, mention: Mention, begin: int, end: int) -> Item:
        """The item for the phrase `text[begin:end]`."""
        first, stop = self.covering(begin, end)
        rebuilt = isinstance(mention, Reading) and split(mention.text)[:_LONGEST_MENTION]
        words = rebuilt or self._words_of(mention.kind, first, stop)
        return Item(
            mention, TYPES[mention.kind], begin, end, first, stop, words, self.sentence(first), self.section(begin)
        )

    def found(self, type_: Type, first: int, stop: int) -> Item:
        """The item for a range of words that no upstream mention covers."""
        begin, end = self.begins[first], self.ends[stop - 1]
        mention, words = Mention(begin=begin, end=end, kind=KINDS[type_]), self._words_of(KINDS[type_], first, stop)
        return Item(mention, type_, begin, end, first, stop, words, self.sentence(first), self.section(begin))

    def _words_of(self, kind: Kind, first: int, stop: int) -> Words:
        """In a name, each placeholder is a word of its own, so that "[**Name 7**]" is not "[**Name 8**]"."""
        words = tuple(self.words[first : min(stop, first + _LONGEST_MENTION)])
        if kind is not Kind.PERSON or HIDDEN not in words:
            return words
        return tuple(
            "".join(("xx", *WORD.findall(self.spelling(i).lower()))) if word == HIDDEN else word
            for i, word in enumerate(words, first)
        )

    def marked(self, item: Item) -> Words:
        """The words of an item that its mention covers."""
        if isinstance(item.mention, Reading):
            return item.words
        return tuple(self.words[slice(*self.covering(item.mention.begin, item.mention.end))][:_LONGEST_MENTION])

    def before(self, item: Item, count: int) -> list[str]:
        """Up to `count` words before an item, in its sentence."""
        return self.words[max(self.sentence_starts[item.sentence], item.first - count) : item.first]

    def after(self, item: Item, count: int) -> list[str]:
        """Up to `count` words after an item, in its sentence."""
        return self.words[item.stop : min(self.sentence_starts[item.sentence + 1], item.stop + count)]

    def previous(self, item: Item) -> str:
        """The word before an item in its sentence, or ""."""
        return "".join(self.before(item, 1))

    def next(self, item: Item) -> str:
        """The word after an item in its sentence, or ""."""
        return "".join(self.after(item, 1))

    def gap(self, earlier: Item, later: Item, most: int = 4) -> str | None:
        """The words between two items, if there are at most `most` and the items do not overlap."""
        return " ".join(self.words[earlier.stop : later.first]) if 0 <= later.first - earlier.stop <= most else None
