"""Expressions whose coordination lies inside one word, with the noun that they qualify: "BRCA1/2 mutation"."""

import re
from collections.abc import Iterator

from cas_annotators.ellipsis.inword import find_in_word
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind

_STEM = re.compile(r"(?:\w+-)?\w+[- ]?\Z")
_LONGEST_STEM = 30
_NEXT_WORD = re.compile(r"[ -]([^\W\d_]+)")
_MOST_WORDS = 4


def numbered_expressions(text: str, knowledge: Knowledge) -> Iterator[Parse]:
    """The expressions of `text`, in order."""
    for conjuncts in find_in_word(text, (0, len(text)), knowledge):
        first, last = conjuncts[0][0], conjuncts[-1][1]
        if stem := _STEM.search(text, max(0, first - _LONGEST_STEM), first):
            yield Parse(stem.start(), _head_end(text, last, knowledge), (conjuncts,))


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
