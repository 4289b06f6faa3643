"""Find where in the body a sentence or a sub-heading puts a mention, and what size it gives it."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.resources import Resources

_WORDS_BEFORE, _WORDS_AFTER = 10, 14
_LONGEST_LABEL = 6  # words
_MILLIMETRES = {"mm": 1, "millimeter": 1, "millimeters": 1, "cm": 10, "centimeter": 10, "centimeters": 10}
_NOTHING = frozenset[str]()


class Place(NamedTuple):
    """Body parts, and terms of location such as "left"."""

    parts: frozenset[str] = _NOTHING
    locations: frozenset[str] = _NOTHING


class Label(NamedTuple):
    """The sub-heading over a mention, as "Left knee" in "Left knee: no effusion"."""

    words: tuple[str, ...] = ()
    place: Place = Place()
    section: int = 0  # where the section around it starts


NOWHERE, NO_LABEL = Place(), Label()


class Places:
    """The body parts, sides, sizes and sub-headings of one note."""

    def __init__(self, document: NoteWords, resources: Resources) -> None:
        self._document = document
        anatomy = resources.anatomy
        self._at = document.positions(anatomy.keys())
        self._terms = [anatomy[document.words[position]] for position in self._at]
        self._units = document.positions(
            {w for w in document.vocabulary if w in _MILLIMETRES or w[-2:] in _MILLIMETRES}
        )
        self._label_starts: list[int] = [0]
        self._labels: list[Label] = [NO_LABEL]
        self._find_labels()

    def _find_labels(self) -> None:
        """A label governs the rest of its line or, if it stands alone there, the paragraph below."""
        document, analysis = self._document, self._document.analysis
        lines = analysis.lines
        line_starts = [begin for begin, _ in lines]
        blanks = [begin for begin, end in lines if begin == end] + [len(document.text)]
        section = 0
        for begin, end in analysis.labels:
            first, stop = document.covering(begin, end)
            line_end = lines[bisect_right(line_starts, begin) - 1][1]
            reach = line_end if line_end > end + 2 else blanks[min(bisect_left(blanks, end), len(blanks) - 1)]
            if self._label_starts[-1] > begin:
                self._label_starts[-1] = begin
            if first in document.headings:
                section = begin
            elif stop - first <= _LONGEST_LABEL:
                self._label_starts += begin, reach
                self._labels += Label(tuple(document.words[first:stop]), self._within(first, stop), section), NO_LABEL

    def _within(self, first: int, stop: int) -> Place:
        terms = self._terms[bisect_left(self._at, first) : bisect_left(self._at, stop)]
        if not terms:
            return NOWHERE
        return Place(*(frozenset([term for field, term in terms if field == name]) for name in Place._fields))

    def label(self, item: Item) -> Label:
        """The sub-heading over an item."""
        return self._labels[bisect_right(self._label_starts, item.begin) - 1]

    def near(self, item: Item, previous: int, following: int) -> Place:
        """The place named after an item or else before it, in its sentence and between these two words."""
        low, high = self._document.bounds(item.sentence)
        after = self._within(item.stop, min(high, following, item.stop + _WORDS_AFTER))
        return self._within(max(low, previous, item.first - _WORDS_BEFORE), item.first) if after is NOWHERE else after

    def sizes(self, item: Item, previous: int, following: int) -> frozenset[int]:
        """In millimetres: "a 1.2 x 2 cm mass", "a mass that measures 4mm"."""
        if not self._units:
            return frozenset()
        low, high = self._document.bounds(item.sentence)
        first, stop = max(low, previous, item.first - 2), min(high, following, item.stop + _WORDS_AFTER)
        found = set()
        for unit in self._units[bisect_left(self._units, first) : bisect_left(self._units, stop)]:
            *before, word = self._document.words[max(low, unit - 5) : unit + 1]
            scale = _MILLIMETRES.get(word) or _MILLIMETRES[word[-2:]]
            for number in reversed(before if word in _MILLIMETRES else [*before, word[:-2]]):
                if len(number) < 6 and number.replace(".", "", 1).isdecimal():
                    found.add(round(float(number) * scale))
                elif number not in ("x", "by", "\u00d7"):
                    break
        return frozenset(found)
