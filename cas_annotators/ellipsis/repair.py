"""Mend or refuse parses where they break a rule that always holds."""

import re
from dataclasses import replace
from itertools import pairwise

from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text.conjunctions import SEPARATOR
from cas_annotators.text.words import WORD

_COMMA = re.compile(r"[\s,;]+")
_TWO_WORDS_BEFORE = re.compile(r"\b(\w+)\s+(\w+)\s+(?:(?:the|his|her|their)\s+)?\Z", re.IGNORECASE)
_LOOK_BACK = 40
_ONE_THING = frozenset({"mixed", "combined"})  # "mixed solid and cystic mass"
_PREPOSITION = r"(?:of|in|on|at|to|for|with|without)"
_UNGRAMMATICAL = re.compile(
    rf"(?<!\S)(?:([^\W\d_]+) \1|{_PREPOSITION} {_PREPOSITION}(?! least| most))(?!\S)| {_PREPOSITION}\Z", re.IGNORECASE
)


class Repairer:
    """See `repair`."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._sides, self._inseparable = knowledge.words("sides"), knowledge.words("inseparable")
        self._classes = vocabulary(knowledge).function_class

    def repair(self, text: str, parse: Parse) -> Parse | None:
        """`parse` with no reading of two sides or two prepositions in a row, or None if it is no ellipsis."""
        for conjuncts in parse.coordinations:
            joined = all(SEPARATOR.search(text, left[1], right[0]) for left, right in pairwise(conjuncts))
            if not joined:
                return None
        if all(_COMMA.fullmatch(text, *join) for join in parse.joins):  # "a firm, mobile mass" is one mass
            return None
        first = parse.coordinations[0]
        shared = [word for word in WORD.finditer(text, parse.begin, first[0][0]) if not self._is(word, "determiner")]
        if shared and (shared[-1][0].lower() == "between" or any(word[0].lower() in _ONE_THING for word in shared)):
            return None
        before = _TWO_WORDS_BEFORE.search(text, max(0, parse.begin - _LOOK_BACK), parse.begin)
        if before and f"{before[1]} {before[2]}".lower() in self._inseparable:
            parse = replace(parse, begin=before.start())
        for word in reversed(shared):
            if self._is(word, "preposition"):
                own = [self._is(WORD.match(text, begin), "preposition") for begin, _ in first]
                return _confine(parse, word.start(), own) if word is shared[-1] else parse
            if word[0].lower() in self._sides:
                return _confine(parse, word.start(), [self.has_side(text, conjunct) for conjunct in first])
        return parse

    def has_side(self, text: str, span: Span) -> bool:
        """Whether this stretch of `text` names a side."""
        return not self._sides.isdisjoint(WORD.findall(text[span[0] : span[1]].lower()))

    def _is(self, word: re.Match[str] | None, kind: str) -> bool:
        return word is not None and self._classes.get(word[0].lower()) == kind


def is_grammatical(reading: Expansion) -> bool:
    """False where a wrong edge shows: a word twice in a row, "MRA of with contrast", or "CT with"."""
    return not _UNGRAMMATICAL.search(reading.text)


def _confine(parse: Parse, shared_from: int, has_own: list[bool]) -> Parse:
    """Share the words from `shared_from` on only with the conjuncts before the first that has its own."""
    if has_own[0] or True not in has_own:
        return parse
    conjuncts, *others = parse.coordinations
    cut = has_own.index(True)
    outer = ((shared_from, conjuncts[cut - 1][1]), *conjuncts[cut:])
    return replace(parse, coordinations=(outer, *([conjuncts[:cut]] if cut > 1 else []), *others))
