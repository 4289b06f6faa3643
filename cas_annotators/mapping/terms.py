"""Bring a term to a form that ignores case, number, punctuation and, where it is safe, word order."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cas_annotators.text.words import POSSESSIVE, american, fold, singular

Words = tuple[str, ...]

# These words are part of the format of the index, which is why no list of `knowledge/` holds them.
LINKS = frozenset({"with", "without", "due", "to", "from", "after", "by", "for", "during", "following", "not", "no"})
_IGNORED = frozenset({"of", "the", "in", "nos"})
_ARTICLES = frozenset({"a", "an", "his", "her", "their", "any", "some"})
_VALUES = frozenset(
    {"positive", "negative", "left", "right", "high", "low", "upper", "lower", "increased", "decreased"}
)
_NUMBERED = frozenset({"type", "grade", "stage", "class", "factor", "level", "group", "nerve"})
_ROMAN = {
    numeral: str(n)
    for n, numeral in enumerate(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"), 1)
}
_SIGNS = {"+": "positive", "-": "negative", "&": "and"}

# SNOMED CT ends a concept's full name with its branch.
_SEMANTIC_TAG = re.compile(
    r" \((?:disorder|finding|procedure|body structure|morphologic abnormality|substance|product|medicinal product"
    r"|clinical drug|observable entity|situation|event|regime/therapy|organism|physical object|qualifier value)\)$"
)
_PLAIN = re.compile(r"[a-z0-9 ]*")
_PREFIX = re.compile(r"\b(?:(non)[ -]+|(anti|co|extra|hyper|hypo|inter|intra|micro|peri|post|pre|re|sub) ?- ?)(?=\w)")
_NUMBER_OF_A_NAME = re.compile(r"\b(?!type)([a-z]{1,4}) ?- ?(?=\d)")  # "IL-2"
_WORD = re.compile(r"\d+\.\d+|[^\W_]+|[+/<>&]|(?<=\w)-(?=[ /)]|$)")
_IN_TOKENS = re.compile(r"(?<=\d) (?=\.\d)|(?<=\w) (?=-(?: [/)]|$))")  # cTAKES stores "0 .5" and "igd -"


def words(term: str) -> Words:
    """The words of `term` in order, each in one spelling, with no determiners."""
    text = fold(term)
    if _PLAIN.fullmatch(text) and "non " not in text:  # as most are
        found = text.split()
    else:
        text = _PREFIX.sub(r"\1\2", POSSESSIVE.sub("", _SEMANTIC_TAG.sub("", text)))
        found = _WORD.findall(_IN_TOKENS.sub("", _NUMBER_OF_A_NAME.sub(r"\1", text)))
    result: list[str] = []
    previous = "of"
    for n, word in enumerate(found, 1):
        if word in _ROMAN and previous in _NUMBERED:
            result.append(_ROMAN[word])
        elif word != "the" and not (
            word in _ARTICLES and n < len(found) and (previous in _IGNORED or previous in LINKS)
        ):
            result.append(_spelling(word))
        previous = word
    return tuple(result)


@lru_cache(maxsize=200_000)
def _spelling(word: str) -> str:
    return _SIGNS.get(word) or american(singular(word))


def key(term: Sequence[str]) -> str:
    """What all orders of the same words have in common: "breast cancer" and "cancer of breast" have one key.

    Words do not move across a link such as "without" or "due to". None move in a term with two values, since
    "ER positive PR negative" is not "ER negative PR positive".
    """
    kept = [word for word in term if word not in _IGNORED]
    if len({word for word in kept if word in _VALUES or len(word) == 1 or word[0].isdigit()} - {"/"}) > 1:
        return " ".join(kept)
    if LINKS.isdisjoint(kept):
        return " ".join(sorted(kept))
    ordered, start = [], 0
    for i, word in enumerate(kept):
        if word in LINKS:
            ordered += [*sorted(kept[start:i]), word]
            start = i + 1
    return " ".join(ordered + sorted(kept[start:]))
