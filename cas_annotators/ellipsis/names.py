"""Tell a name from an expression: "spinal and bulbar muscular atrophy (SBMA)" is one disease."""

import re

from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.lexicon.knowledge import Knowledge

_ABBREVIATION = re.compile(r"(?:[\s-]+[^\W\d_]+){0,2}\s*\(([A-Za-z]{3,8})\)")
_WORD = re.compile(r"[^\W\d_]+")
_LOOK_BACK = 60  # characters; the name may begin before the expression


class WholeNames:
    """See `splits`."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._fixed = FixedTerms(knowledge)

    def splits(self, text: str, parse: Parse) -> bool:
        """Whether `parse` cuts apart a listed term, or a phrase that is followed by its own abbreviation."""
        return any(self._fixed.around(text, join) for join in parse.joins) or is_abbreviated(text, parse)


def is_abbreviated(text: str, parse: Parse) -> bool:
    """Whether letters in brackets are the initials of the last words, and these reach across a conjunction."""
    join = max(parse.joins)
    found = _ABBREVIATION.match(text, parse.end) or _ABBREVIATION.search(text, join[1], parse.end)
    if not found:
        return False
    letters = list(found[1].lower())
    for word in reversed(list(_WORD.finditer(text, max(0, parse.begin - _LOOK_BACK), found.start(1)))):
        if word[0][0].lower() == letters[-1]:
            letters.pop()
            if not letters:
                return word.start() < join[0]
        elif word[0].lower() not in ("and", "or", "of", "the") and len(letters) < len(found[1]):
            return False
    return False
