"""Coordinations inside one word ("BRCA1/2", "T1-4"), and the slashes that can mean "or"."""

import re
from collections.abc import Iterator

from cas_annotators.ellipsis.vocabulary import Vocabulary, vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span

_ROMAN = ("0", "I", "II", "III", "IV", "V")
_NUMBER = re.compile(r"\d+|IV|V|I{1,3}")
_SLASHED = re.compile(
    r"(?<![\w/.-])(?=[A-Za-z]++(?:[-\d]| [\dIV]))"  # only for speed
    r"(?P<stem>(?:[A-Za-z]{2,}\d?-?)?[A-Za-z]{1,12})(?P<gap>[- ]?)"
    r"(?P<numbers>\d{1,2}(?: ?/ ?\d{1,2})+|(?<=[- ])(?:IV|I{1,3})(?: ?/ ?(?:IV|V|I{1,3}))+)(?![\w/%]|\.\d)"
)
_LETTERED = re.compile(r" ([A-EK](?:/[A-EK])+)(?![\w/])")
_WORD_BEFORE = re.compile(r"[A-Za-z]+\Z")
_RANGE = re.compile(
    r"(?<![\w/-])(?:(?P<stage>[Ss]tages? )|(?P<method>y?[cp])?(?P<letter>[TN]))"
    r"(?P<first>[0-4]|I{1,2})[-\u2013](?P<last>[1-4]|IV|III)(?![\w/-]|\.\d)"
)
_NEXT_WORDS = re.compile(r"(?:[ -]+\w+){1,6}")
_BEFORE_SLASH = re.compile(r"([^\W_]+)[-+)]? ?\Z")
_AFTER_SLASH = re.compile(r" ?([^\W_]+)")
_RATIO = re.compile(r"[\w /-]{0,40}?\b(?:ratios?|index|quotient)\b", re.IGNORECASE)
_LONGEST_WORD = 40
_HIGHEST_UNLISTED_MEMBER = 3  # a higher last number is more often a scale: "RUE4/5", "murmur2/6"


def find_in_word(text: str, span: Span, knowledge: Knowledge) -> list[tuple[Span, ...]]:
    """The coordinations inside words of `text` within `span`, in order, each ready for a `Parse`.

    The conjuncts are the numbers or letters alone; `rebuild` fills in those that a range leaves out. Dates, doses,
    scores, blood pressures, levels of the spine and ranges of severity give nothing.
    """
    words = vocabulary(knowledge)
    return sorted([*_slashed(text, span, words), *_lettered(text, span, words), *_ranges(text, span, words)])


def slash_coordinates(text: str, slash: int, knowledge: Knowledge) -> bool:
    """Whether the slash at this offset may mean "or": it joins no numbers, units, shorthand or terms of a ratio."""
    left = _BEFORE_SLASH.search(text, max(0, slash - _LONGEST_WORD), slash)
    right = _AFTER_SLASH.match(text, slash + 1)
    if not left or not right or _RATIO.match(text, slash):
        return False
    sides = left[1], right[1]
    if any(side[0].isdigit() for side in sides) or right[1].lower() in vocabulary(knowledge).units:
        return False
    if any(map(_NUMBER.fullmatch, sides)) or all(re.fullmatch(r"[CTLS]\d\d?", side) for side in sides):
        return False
    return all(len(side) > 1 for side in sides)  # not "s/p"


def between(first: str, last: str) -> list[str]:
    """The numbers that the range from `first` to `last` leaves out, in the same numerals."""
    if not (_NUMBER.fullmatch(first) and _NUMBER.fullmatch(last)) or _value(last) >= len(_ROMAN):
        return []
    return [str(n) if last.isdigit() else _ROMAN[n] for n in range(_value(first) + 1, _value(last))]


def _value(number: str) -> int:
    return int(number[:3]) if number.isdigit() else _ROMAN.index(number)


def _slashed(text: str, span: Span, words: Vocabulary) -> Iterator[tuple[Span, ...]]:
    for match in _SLASHED.finditer(text, *span):
        numbers = list(_NUMBER.finditer(text, *match.span("numbers")))
        values = [_value(number[0]) for number in numbers]
        if values == sorted(set(values)) and _names_members(match["stem"], match["gap"], values, words):
            yield tuple(number.span() for number in numbers)


def _lettered(text: str, span: Span, words: Vocabulary) -> Iterator[tuple[Span, ...]]:
    for match in _LETTERED.finditer(text, *span):
        family = _WORD_BEFORE.search(text, max(span[0], match.start() - _LONGEST_WORD), match.start())
        if family and family[0].lower() in words.numbered["lettered"]:
            yield tuple((place, place + 1) for place in range(*match.span(1), 2))


def _names_members(stem: str, gap: str, values: list[int], words: Vocabulary) -> bool:
    name = stem.lower()
    if name in words.numbered["label"]:
        return values[-1] - values[0] == len(values) - 1
    if name in words.numbered["family"]:
        return gap != " " or (stem.isupper() and name not in ("her", "stat", "cd", "ck"))
    is_symbol = len(stem) > 1 and stem.isupper() and name not in words.numbered["measure"]
    return is_symbol and gap != " " and values[0] > 0 and values[-1] <= _HIGHEST_UNLISTED_MEMBER


def _ranges(text: str, span: Span, words: Vocabulary) -> Iterator[tuple[Span, ...]]:
    for match in _RANGE.finditer(text, *span):
        width = _value(match["last"]) - _value(match["first"])
        if width < (2 if match["stage"] else 1):  # "stage II-III" is one stage, not known exactly
            continue
        following = _NEXT_WORDS.match(text, match.end())
        if match["method"] or (following and _names_cancer(re.findall(r"\w+", following[0].lower()), words)):
            yield match.span("first"), match.span("last")


def _names_cancer(following: list[str], words: Vocabulary) -> bool:
    for word in following:
        if word in words.numbered["cancer"]:
            return True
        if word in words.numbered["spine"] or word in words.function_class:
            break
    return False
