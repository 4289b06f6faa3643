"""Coordinations of parts of words, which their spelling gives away: "BRCA1/2 mutation", "pre- and postnatal care"."""

import re
from collections.abc import Iterator

from cas_annotators.ellipsis.borrow import HYPHENS, borrowed_ending
from cas_annotators.ellipsis.inword import find_in_word
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind
from cas_annotators.text.conjunctions import CONJUNCTION_WORD

_STEM = re.compile(r"(?:\w+-)?\w+[- ]?\Z")
_LONGEST_STEM = 30
_NEXT_WORD = re.compile(r"[ -]([^\W\d_]+)")
_MOST_WORDS = 4
_PREFIX = re.compile(rf"[^\W\d_]{{2,10}}[{HYPHENS}]")
_HYPHEN_BEFORE_SPACE = re.compile(rf"[{HYPHENS}],?\s")  # only for speed
_HANGING = re.compile(
    rf"(?<![\w{HYPHENS}])((?:{_PREFIX.pattern},?\s+){{1,4}}){CONJUNCTION_WORD}\s+([^\W\d_]+)(?![\w{HYPHENS}])",
    re.IGNORECASE,
)


def in_word_expressions(text: str, knowledge: Knowledge) -> list[Parse]:
    """The expressions of `text`, each with the clinical noun that it qualifies."""
    return [*_numbered(text, knowledge), *_prefixed(text, knowledge)]


def _numbered(text: str, knowledge: Knowledge) -> Iterator[Parse]:
    for conjuncts in find_in_word(text, (0, len(text)), knowledge):
        first, last = conjuncts[0][0], conjuncts[-1][1]
        if stem := _STEM.search(text, max(0, first - _LONGEST_STEM), first):
            yield Parse(stem.start(), _head_end(text, last, knowledge), (conjuncts,))


def _prefixed(text: str, knowledge: Knowledge) -> Iterator[Parse]:
    for match in _HANGING.finditer(text) if _HYPHEN_BEFORE_SPACE.search(text) else ():
        prefixes, whole = [prefix.span() for prefix in _PREFIX.finditer(text, *match.span(1))], match.span(2)
        if all(borrowed_ending(text, prefix, whole, vocabulary(knowledge)) for prefix in prefixes):
            end = _head_end(text, whole[1], knowledge)
            if KindGuesser(knowledge).guess(text[whole[0] : end]) is not Kind.OTHER:
                yield Parse(match.start(), end, ((*prefixes, whole),))


def _head_end(text: str, end: int, knowledge: Knowledge) -> int:
    """The end of the first run of clinical nouns in the words after `end`, or `end` if a function word comes first."""
    kinds, function_words = KindGuesser(knowledge), vocabulary(knowledge).function_class
    head_end = position = end
    for _ in range(_MOST_WORDS):
        word = _NEXT_WORD.match(text, position)
        if not word or word[1].lower() in function_words or word[1].lower().endswith("ed"):
            break
        position = word.end()
        if kinds.guess(word[1]) is not Kind.OTHER:
            head_end = position
        elif head_end > end:
            break
    return head_end
