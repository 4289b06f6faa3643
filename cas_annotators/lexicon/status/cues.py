"""Find the words of a sentence that bear on status, as `knowledge/status_cues.txt` lists them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span

_TOKEN = re.compile(
    r"""
    \b[a-z]/[a-z]\b | [^\W_]+(?:n['\u2019]t)?(?:['\u2019]t)? | ['\u2019]s\b | \([-+?]\)
    | (?<!\w)-ve\b | (?<!\w)[-\u2013]+ | [-\u2013]+(?!\w) | [^\w\s"\u2013-]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SPELLINGS = {"cannot": "not", "\u2019s": "'s", "--": "-", "\u2013": "-", "\u2014": "-"}
_NEGATIVE_STARTS = ("not ", "never ", "no ", "denies ", "denied ")
_CHOICE = re.compile(r"\{(.*?)\}")
_BOTH_WAYS = (frozenset({"negated", "negated-after"}), frozenset({"uncertain", "uncertain-after"}))
_LOOKS_BACK = frozenset({"negated-after", "uncertain-after", "negative-result"})


@dataclass(slots=True)
class Cue:
    """A listed phrase in a sentence."""

    begin: int
    end: int
    roles: frozenset[str]
    gap: int  # the words since the cue before, determiners not counted
    closing: bool  # nothing follows that could be its object


class CueFinder:
    """Matches the longest listed phrase at each word."""

    def __init__(self, knowledge: Knowledge) -> None:
        listed = defaultdict[str, set[str]](set)
        for role, *patterns in knowledge.rows("status_cues"):
            listed[role].update(phrase for pattern in patterns for phrase in _spell_out(pattern))
        self._fillers, self._determiners, self._closing = (
            listed.pop(role) for role in ("filler", "determiner", "closing")
        )
        listed["relative"] |= listed["woman"] | listed["man"]
        listed["separator"] = listed["comma"] | listed["and"]
        listed["vouches"] |= listed["has"]
        for role in ("negated", "uncertain"):  # "did not develop" must not hide its "not" from what follows
            listed[role] |= {phrase for phrase in listed[f"{role}-after"] if phrase.startswith(_NEGATIVE_STARTS)}
        roles = defaultdict(set)
        for role, phrases in listed.items():
            for phrase in phrases:
                roles[tuple(word for word in phrase.split() if word not in self._fillers)].add(role)
        self._roles = {words: frozenset(found) for words, found in roles.items() if words}
        self._prefixes = {words[:n] for words in self._roles for n in range(1, len(words) + 1)}
        self._starts = {words[0] for words in self._roles}

    def find(self, text: str, sentence: Span) -> list[Cue]:
        """The cues of one sentence of `text`, in order."""
        tokens, words = self._tokenize(text, sentence)
        cues: list[Cue] = []
        gap = resume = 0
        for start, word in enumerate(words):
            if start < resume or (word == "of" and not gap):  # "two of her sisters"
                continue
            if word in self._starts and (end := self._longest(words, start)):
                following = words[end] if end < len(words) else "."
                closing = following in self._closing or not (following[0].isalnum() or following in ":'")
                cue = Cue(tokens[start].start(), tokens[end - 1].end(), self._roles[*words[start:end]], gap, closing)
                if not _LOOKS_BACK.isdisjoint(cue.roles):
                    _choose_direction(cue, cues[-1] if cues and not gap else None, following)
                cues.append(cue)
                gap, resume = 0, end
            elif word not in self._determiners:
                gap += 1
        return cues

    def _tokenize(self, text: str, sentence: Span) -> tuple[list[re.Match[str]], list[str]]:
        tokens, words = [], []
        for token in _TOKEN.finditer(text, *sentence):
            if (word := token[0].lower()) not in self._fillers:
                tokens.append(token)
                words.append("not" if word.endswith(("'t", "\u2019t")) else _SPELLINGS.get(word, word))
        return tokens, words

    def _longest(self, words: list[str], start: int) -> int:
        best = 0
        for end in range(start + 1, len(words) + 1):
            phrase = tuple(words[start:end])
            if phrase not in self._prefixes:
                break
            if phrase in self._roles:
                best = end
        return best


def _choose_direction(cue: Cue, touching: Cue | None, following: str) -> None:
    """Keep the roles that fit: "denied" looks ahead in "denied fever" and back in "fever was denied"."""
    if "two-sided" in cue.roles or "predicate" in cue.roles:
        return
    both = next((pair for pair in _BOTH_WAYS if pair <= cue.roles), None)
    before = touching.roles if touching else frozenset()
    if both and cue.closing and before.isdisjoint(("subject", "and")):
        # "denies at this time any fever" and "has never in his life had gout" look both ways
        if "be" in before or "uncertain" in both or not following.isalpha():
            cue.roles -= both - _LOOKS_BACK
    elif both or not (cue.closing or "is" in before):
        cue.roles -= _LOOKS_BACK


def _spell_out(pattern: str) -> Iterator[str]:
    parts = _CHOICE.split(pattern)
    return map("".join, product(*(part.split(",") if n % 2 else [part] for n, part in enumerate(parts))))
