"""Find the times that a note names, and the one that a sentence gives a mention."""

import re
from bisect import bisect_left
from typing import NamedTuple

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.text.tokens import HIDDEN

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FULL = "january february march april june july august september october november december sept"
_MONTH = rf"(?:{'|'.join((*_FULL.split(), *_MONTHS))})\b"
# Each kind of time is a group. It is matched from a word of _OPENERS or from a number.
_TIME = re.compile(
    rf"""(?:on\s|\[\*\*)?(?P<date>\d\d?/\d\d?(?=/\d\d)|(?:(?<=\bon\s)|(?<=\*\*))\d\d?[/-]\d\d?\b|\d{{4}}-\d\d?-\d\d?
        |{_MONTH}\.?\s\d\d?(?:st|nd|rd|th)?\b)
    | (?:in|of|from)\s(?:{_MONTH}\s(?:of\s)?)?(?P<year>(?:19|20)\d\d)\b
    | (?:in|last)\s(?P<month>{_MONTH})(?!\.?\s\d\d?(?!\d))
    | (?:day|pod|hd)\s?(?:\#\s?|number\s)?(?P<day>\d{{1,3}})\b
    | (?:on|at|upon|of|to)\s(?P<stay>admission|discharge)\b
    | (?P<youth>(?:as\san?|in|during)\s(?:h(?:is|er)\s)?(?:child|childhood|infant|infancy|baby|teen\w*|kid|youth|college
        |boy|girl|adolescen\w+|(?:high\s)?school|twenties|thirties)\b|(?:at\s(?:the\s)?age(?:\sof)?|aged)\s\d\d?\b)
    | (?P<relative>today|yesterday|tomorrow|last\s(?:night|week|month|year|winter|spring|summer|fall|autumn))\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OPENERS = frozenset(
    {"in", "of", "from", "last", "day", "pod", "hd", "on", "at", "upon", "to", "as", "during", "aged", "ago"}
).union(("today", "yesterday", "tomorrow", HIDDEN), _MONTHS, _FULL.split())
_WORDS_BEFORE, _WORDS_AFTER = 22, 7
_NUMBER = re.compile(r"\d+")
_LONG_AGO = ("year", "years", "winter", "spring", "summer", "fall", "autumn")


class Time(NamedTuple):
    """A time in one spelling, such as ("date", "7/3"), and the word at which it starts."""

    word: int
    kind: str
    value: str

    @property
    def is_remote(self) -> bool:
        """Whether it lies well before the present illness."""
        return self.kind in ("youth", "year") or self.value.removesuffix(" ago").endswith(_LONG_AGO)


class Times:
    """The times of one note."""

    def __init__(self, document: NoteWords) -> None:
        self._document = document
        self._times: list[Time] = []
        words, done = document.words, 0
        numbers = [word for word in document.vocabulary if word[-1].isdigit()]
        for position in document.positions(_OPENERS.union(numbers)):
            if words[position] == "ago":
                first = max(0, position - 2)
                self._times.append(Time(position, "relative", " ".join(words[first : position + 1])))
            elif document.begins[position] >= done and (match := _TIME.match(document.text, document.begins[position])):
                kind, done = match.lastgroup or "", match.end()
                text = match[kind].lower()
                self._times.append(Time(position, kind, _day(text) if kind == "date" else text))
        self._starts = [time.word for time in self._times]

    def of(self, item: Item) -> Time | None:
        """The time named soon after an item or else last before it, in its sentence."""
        low, high = self._document.bounds(item.sentence)
        after = bisect_left(self._starts, item.first)
        if after < len(self._starts) and self._starts[after] < min(high, item.stop + _WORDS_AFTER):
            between = self._document.words[item.stop : self._starts[after]]
            if "but" not in between and ";" not in between:
                return self._times[after]
        if after and self._starts[after - 1] >= max(low, item.first - _WORDS_BEFORE):
            return self._times[after - 1]
        return None


def _day(text: str) -> str:
    """One spelling for "July 3", "07/03" and "2008-07-03"."""
    month = [_MONTHS.index(text[:3]) + 1] if text[:3] in _MONTHS else []
    return "/".join(map(str, [*month, *map(int, _NUMBER.findall(text))][-2:]))
