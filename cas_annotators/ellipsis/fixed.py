"""Terms that hold a conjunction and yet name one thing: "incision and drainage"."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text.conjunctions import CONJUNCTION, CONJUNCTIONS
from cas_annotators.text.words import singular

_WORD = re.compile(r"[^\W_]+|[&/]")
_STOP = re.compile(r"[.;:]\s|\n\s*\n")
_JOINERS = CONJUNCTIONS | {"/"}
_WORDS_AROUND = 7
_DICTIONARY_WORDS_AROUND = 5
_CHARACTERS_AROUND = 100
_Word = tuple[str, int, int]


class FixedTerms:
    """The terms of `fixed_terms.txt`, and those for which `is_term`, the user's dictionary, holds."""

    def __init__(self, knowledge: Knowledge, is_term: Callable[[str], bool] | None = None) -> None:
        self._listed = _index(knowledge)
        self._is_term = is_term

    def around(self, text: str, conjunction: Span) -> Span | None:
        """The fixed term of `text` that holds this conjunction (a word, a comma or a slash), if there is one."""
        begin, end = conjunction
        before = _words(text, max(0, begin - _CHARACTERS_AROUND), begin)[-_WORDS_AROUND:]
        after = _words(text, begin, end + _CHARACTERS_AROUND)[: _WORDS_AROUND + 1]
        if not before or not after:
            return None
        words, cut = before + after, len(before)
        forms = tuple(word[0] for word in words)
        for term, place in self._listed.get(forms[cut - 1 : cut + 1], ()):
            first = cut - place
            if first >= 0 and forms[first : first + len(term)] == term:
                span = words[first][1], words[first + len(term) - 1][2]
                if not _STOP.search(text, *span):
                    return span
        return self._in_dictionary(text, before, [word for word in after if word[1] >= end])

    def splits(self, text: str, conjuncts: tuple[Span, ...]) -> bool:
        """Whether a coordination of these conjuncts would cut a fixed term apart."""
        return any(self.around(text, (left[1], right[0])) for left, right in pairwise(conjuncts))

    def _in_dictionary(self, text: str, before: list[_Word], after: list[_Word]) -> Span | None:
        if self._is_term is None:
            return None
        begins = [begin for form, begin, _ in before[-_DICTIONARY_WORDS_AROUND:] if form not in _JOINERS]
        ends = [end for form, _, end in after[:_DICTIONARY_WORDS_AROUND] if form not in _JOINERS]
        for begin in begins:
            for end in reversed(ends):
                # A comma alone is not enough: "back pain, chest wall mass" holds the inverted term "pain, chest".
                is_candidate = CONJUNCTION.search(text, begin, end) or (begin, end) == (0, len(text))
                if is_candidate and not _STOP.search(text, begin, end) and self._is_term(text[begin:end]):
                    return begin, end
        return None


def _words(text: str, begin: int, end: int) -> list[_Word]:
    found = ((singular(match[0].lower()), *match.span()) for match in _WORD.finditer(text, begin, end))
    return [word for word in found if word[0] != "the"]


@cache
def _index(knowledge: Knowledge) -> dict[tuple[str, ...], list[tuple[tuple[str, ...], int]]]:
    """Each pair of neighbouring words, with the terms that hold it and the place there of its second word."""
    index: dict[tuple[str, ...], list[tuple[tuple[str, ...], int]]] = {}
    for entry in sorted(knowledge.words("fixed_terms"), key=lambda entry: (-len(entry), entry)):
        forms = [word[0] for word in _words(entry, 0, len(entry))]
        for term in dict.fromkeys(tuple(mark if form == "and" else form for form in forms) for mark in ("and", "&")):
            for place in range(1, len(term)):
                index.setdefault(term[place - 1 : place + 1], []).append((term, place))
    return index
