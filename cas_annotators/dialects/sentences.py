"""Write a text's segment, sentences and tokens as cTAKES has them, so that its dictionary lookup can run on it."""

import re
from collections.abc import Iterable
from functools import cache

from cas_annotators.dialects import types
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.xmi.store import Key, Store, View

TYPES = frozenset({types.SEGMENT, types.SENTENCE, types.WORD, types.NUMBER, types.PUNCTUATION})


def add_sentences(store: Store, view: View, spans: Iterable[Span], start: int = 0) -> list[Key]:
    """Add these sentences, in a segment of the view's text from `start`. Before that, each line is a sentence."""
    store.make(types.SEGMENT, view.on(start, len(view.text)) | {"id": "SIMPLE_SEGMENT"}, view)
    sentences, token_number = [], len(_token().findall(view.text, 0, start))
    for number, span in enumerate(spans, view.text.count("\n", 0, start)):
        sentences.append(store.make(types.SENTENCE, view.on(*span) | {"sentenceNumber": str(number)}, view))
        for token in _token().finditer(view.text, *span):
            store.make(_token_type(token[0]), view.on(*token.span()) | {"tokenNumber": str(token_number)}, view)
            token_number += 1
    return sentences


def _token_type(token: str) -> str:
    """Only a `WordToken` can anchor a lookup."""
    if any(map(str.isalpha, token)):
        return types.WORD
    return types.NUMBER if token[0].isalnum() else types.PUNCTUATION


@cache
def _token() -> re.Pattern[str]:
    """A token as cTAKES splits the terms of its dictionaries."""
    affixes = sorted(Knowledge().words("ctakes_hyphens"))
    prefix = "|".join(affix[:-1] for affix in affixes if affix.endswith("-"))
    suffix = "|".join(affix[1:] for affix in affixes if affix.startswith("-"))
    return re.compile(rf"(?:(?:{prefix})-)?[^\W_]+(?:-(?:{suffix})\b)*|(?:'s|\.\d)(?!\S)|\S", re.IGNORECASE)
