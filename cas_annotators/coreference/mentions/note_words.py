"""The analysis of a note, looked up by word number, as the passes count."""

from bisect import bisect_left, bisect_right

from cas_annotators.coreference.mentions.items import KINDS, TYPES, Item, Type
from cas_annotators.coreference.mentions.lists import Words
from cas_annotators.note import Mention, Reading, Span
from cas_annotators.text import Analysis
from cas_annotators.text.tokens import split

_LONGEST_MENTION = 40  # in words; more are not read


class NoteWords:
    """The words of a note, with the sentence and section of each."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.text = analysis.unwrapped
        tokens = analysis.tokens
        self.words, self.begins, self.ends, self.covering = tokens.words, tokens.begins, tokens.ends, tokens.covering
        starts = (bisect_left(self.begins, begin) for begin, _ in analysis.sentences[1:])
        self._sentence_starts = [0, *starts, len(self.words)]
        listed = (span for span in analysis.headings if analysis.in_heading(span[0]))
        self.headings = {word for span in listed for word in range(*self.covering(*span))}

    def section(self, offset: int) -> str:
        """The kind of the section at a character offset."""
        return self.analysis.section_at(offset).kind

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
