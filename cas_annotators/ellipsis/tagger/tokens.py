"""The tagger's tokens, what it sees of each, and the tags that it gives them.

A trained tagger depends on all three, so a change here needs a new `FORMAT` in `tagger.py`.
"""

import re
from collections.abc import Mapping
from enum import IntEnum
from unicodedata import normalize
from zlib import crc32

from cas_annotators.note import Span

# A word with its combining accents, or a mark, and the white space before it. Use it on text that does not end in any.
TOKEN = re.compile(r"\s*(?:[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|\S)")

# Rows of the embedding table: padding, the unknown word, shapes, hashed affixes, then the vocabulary.
PADDING, UNKNOWN, _FIRST_SHAPE, _FIRST_AFFIX, FIRST_WORD = 0, 1, 2, 16, 8192
FEATURES = 5


class Tag(IntEnum):
    """A token's part in an elliptical expression."""

    OUTSIDE = 0
    OPTIONAL = 1  # shared, but the readings name their concepts without it
    SHARED = 2
    FIRST = 3  # opens a conjunct
    INSIDE = 4
    JOIN = 5  # a conjunction, or the comma between two conjuncts


def spans(tokens: list[str], begin: int = 0) -> list[Span]:
    """Where each of the consecutive `tokens` lies, without its white space."""
    found = []
    for token in tokens:
        begin += len(token)
        found.append((begin - len(token.lstrip()), begin))
    return found


def word_of(token: str) -> str:
    """A token as the vocabulary spells it."""
    word = normalize("NFC", token.strip().lower())
    return word if word.isalpha() else re.sub(r"\d", "0", word)


def features(token: str, vocabulary: Mapping[str, int]) -> tuple[int, ...]:
    """The embedding rows of a token: its word, its shape and three affixes."""
    token = normalize("NFC", token)
    bare, word = token.lstrip(), word_of(token)
    case = 1 if bare.isupper() else 2 if bare.istitle() else 3 if bare != bare.lower() else 0
    affixes = (f"<{word[:4]}", f"{word[-2:]}>", f"{word[-4:]}>>")
    return (
        vocabulary.get(word, UNKNOWN),
        _FIRST_SHAPE + 2 * case + (bare != token),
        *(_FIRST_AFFIX + crc32(affix.encode(errors="replace")) % (FIRST_WORD - _FIRST_AFFIX) for affix in affixes),
    )
