"""Find the time that a sentence gives a mention."""

import re

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.note_words import NoteWords

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_TIME = re.compile(
    rf"""\b(?:
      (?P<date>\d\d?/\d\d?(?=/\d\d)|(?<=\bon\s)\d\d?/\d\d?\b|\d{{4}}-\d\d-\d\d|{_MONTH}\s\d\d?(?:st|nd|rd|th)?\b)
    | (?:in|of|from)\s(?:{_MONTH}\s(?:of\s)?)?(?P<year>(?:19|20)\d\d)\b
    | (?:day|pod)\s(?:\#\s?|number\s)?(?P<day>\d{{1,3}})\b
    | (?:on|at|upon|of|to)\s(?P<stay>admission|discharge)\b
    | (?P<relative>today|yesterday|tomorrow|last\s(?:week|month|year)|\w{{1,9}}\s(?:day|week|month|year)s?\sago)\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_REACH = 120  # characters before the mention
_WORDS_AFTER = 10
_NUMBER = re.compile(r"\d+")


def time_of(document: NoteWords, item: Item, *, attached: bool) -> dict[object, object]:
    """The time named soon after an item or else last before it, as a fact under its kind: date, year, day and so on.

    With `attached`, only a date or a year right after the item counts.
    """
    low, high = document.bounds(item.sentence)
    stop = min(high, item.stop + _WORDS_AFTER)
    match = _TIME.search(document.text, item.end, document.ends[stop - 1]) if stop > item.stop else None
    if match and not _follows(document, item, match.start(), 1 if attached else 5):
        match = None
    if not match and not attached:
        earlier = list(_TIME.finditer(document.text, max(document.begins[low], item.begin - _REACH), item.begin))
        match = earlier[-1] if earlier else None
    if not match or not match.lastgroup or (attached and match.lastgroup not in ("date", "year")):
        return {}
    text = match[match.lastgroup].lower()
    return {match.lastgroup: _day(text) if match.lastgroup == "date" else text}


def _follows(document: NoteWords, item: Item, offset: int, most: int) -> bool:
    """Whether at most `most` words part an item from an offset, and no new clause begins among them."""
    between = document.words[item.stop : document.covering(offset, offset)[1]]
    return len(between) <= most and "but" not in between and ";" not in between


def _day(text: str) -> str:
    """One spelling for "July 3", "07/03" and "2008-07-03"."""
    month = [_MONTHS.index(text[:3]) + 1] if text[:3] in _MONTHS else []
    return "/".join(map(str, [*month, *map(int, _NUMBER.findall(text))][-2:]))
