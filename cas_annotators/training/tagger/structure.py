"""Recover a tag for each token from a label, which gives only an expression's span and its readings."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product

from cas_annotators.ellipsis.tagger.tokens import TOKEN, Tag
from cas_annotators.text.conjunctions import SEPARATOR

Words = tuple[str, ...]
Coordination = tuple[tuple[int, int], ...]  # the word ranges of its conjuncts

_DETERMINERS = frozenset(
    ["a", "an", "the", "his", "her", "their", "its", "your", "my", "any", "some", "both", "either"]
)
_JOIN = re.compile(rf"(?:(?<= )(?:vs \.|\+|{SEPARATOR.pattern}) )+")
_HANGING = re.compile(rf"\b([^\W\d_]+)-(?= ?(?:{SEPARATOR.pattern}))", re.IGNORECASE)
_LONGEST = 60
_MOST_JOINS_IN_TWO_COORDINATIONS = 6


def tag_expression(tokens: Sequence[str], readings: Sequence[str]) -> list[Tag] | None:
    """The tags from which `readings` follow, or None if one or two coordinations in a row cannot give them."""
    lowered = [token.strip().lower() for token in tokens]
    readings = [_unjoined(reading, "".join(tokens)) for reading in readings]
    for dropped in (_DETERMINERS, _DETERMINERS - {"a"}):  # "hepatitis A"
        places = [i for i, word in enumerate(lowered) if word not in dropped]
        words = tuple(lowered[i] for i in places)
        wanted = {_words(re.sub("[{}]", "", reading), dropped) for reading in readings}
        if len(words) <= _LONGEST and (parse := _search(words, wanted)):
            optional = {word for text in re.findall(r"\{(.*?)\}", " ".join(readings)) for word in _words(text, dropped)}
            return _tags(lowered, places, parse, optional)
    return None


def _unjoined(reading: str, expression: str) -> str:
    """`reading` with a hanging prefix as the text has it: in "hypo- or hyperglycemia", tags see two whole conjuncts."""
    for prefix in _HANGING.findall(expression):
        reading = re.sub(rf"\b{prefix}(?=[A-Za-z]{{3}})\w+", f"{prefix}-", reading, count=1)
    return reading


def _words(text: str, dropped: frozenset[str]) -> Words:
    return tuple(word for token in TOKEN.findall(text.strip().lower()) if (word := token.strip()) not in dropped)


def _search(words: Words, wanted: set[Words]) -> tuple[Coordination, ...] | None:
    line = f" {' '.join(words)} "
    joins = [(line.count(" ", 1, m.start()), line.count(" ", 1, m.end())) for m in _JOIN.finditer(line)]
    joins = [(begin, end) for begin, end in joins if begin > 0 and end < len(words)]
    for single in _coordinations(joins, len(wanted), len(words)):
        if _expand(words, (single,)) == wanted:
            return (single,)
    if len(joins) <= _MOST_JOINS_IN_TWO_COORDINATIONS:
        for size in (n for n in range(2, len(wanted)) if len(wanted) % n == 0):
            seconds = list(_coordinations(joins, len(wanted) // size, len(words)))
            for pair in product(_coordinations(joins, size, len(words)), seconds):
                if pair[0][-1][1] <= pair[1][0][0] and _expand(words, pair) == wanted:
                    return pair
    return None


def _coordinations(joins: list[tuple[int, int]], size: int, length: int) -> Iterator[Coordination]:
    """Every coordination of `size` conjuncts. In a long list, no conjunct may hold a join of its own."""
    if size < 2:
        return
    runs = (tuple(joins[i : i + size - 1]) for i in range(len(joins) - size + 2))
    for chosen in combinations(joins, size - 1) if len(joins) <= 10 else runs:
        middle = [(left[1], right[0]) for left, right in pairwise(chosen)]
        for begin, end in product(range(chosen[0][0]), range(chosen[-1][1] + 1, length + 1)):
            yield ((begin, chosen[0][0]), *middle, (chosen[-1][1], end))


def _expand(words: Words, parse: Sequence[Coordination]) -> set[Words]:
    readings: set[Words] = {()}
    done = 0
    for conjuncts in parse:
        shared = words[done : conjuncts[0][0]]
        readings = {start + shared + words[begin:end] for start in readings for begin, end in conjuncts}
        done = conjuncts[-1][1]
    return {start + words[done:] for start in readings}


def _tags(lowered: list[str], places: list[int], parse: Sequence[Coordination], optional: set[str]) -> list[Tag]:
    tags = [Tag.OPTIONAL if word in optional else Tag.SHARED for word in lowered]
    for i in range(1, len(tags)):
        if lowered[i] in _DETERMINERS:
            tags[i] = tags[i - 1]
    for conjuncts in parse:
        ranges = [(places[begin], places[end - 1] + 1) for begin, end in conjuncts]
        tags[ranges[0][0] : ranges[-1][1]] = [Tag.JOIN] * (ranges[-1][1] - ranges[0][0])
        for begin, end in ranges:
            tags[begin:end] = [Tag.FIRST] + [Tag.INSIDE] * (end - begin - 1)
    return tags
