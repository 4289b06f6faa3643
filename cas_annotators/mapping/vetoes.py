"""Tell when a concept's name contradicts a phrase in side, site or polarity."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.terms import Words, words

_LONGEST_SITE = 3
_SIDES = frozenset({"left", "right", "bilateral"})
_MALIGNANT = re.compile(r"cancer|carcinoma|sarcoma|malignan")
_OPPOSED_PREFIXES = (("hyper", "hypo"), ("hypo", "hyper"), ("non", ""), ("", "non"))


def _labels(phrase: set[str]) -> bool:
    return any(word.isdigit() or (len(word) == 1 and word.isalpha()) for word in phrase)


class Vetoes:
    """Knows which words exclude each other, and which body parts lie in which."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._opposites = defaultdict[str, set[str]](set)
        for row in knowledge.rows("incompatible_terms") + knowledge.rows("antonyms"):
            group = {" ".join(words(entry)) for entry in row}
            for word in group:
                self._opposites[word] |= group - {word}
        self._parts = {words(name): {row[0]} for row in knowledge.rows("body_parts") for name in row}
        for adjective, *parts in knowledge.rows("anatomical_adjectives"):
            self._parts.setdefault(words(adjective), set()).update(parts)
        self._regions = defaultdict[str, set[str]](set)
        for region, *parts in knowledge.rows("body_regions"):
            for part in parts:
                self._regions[part].add(region)

    def sites(self, phrase: Words) -> set[str]:
        """The body parts that `phrase` names."""
        return {part for start, end in self._site_spans(phrase) for part in self._parts[phrase[start:end]]}

    def site_positions(self, phrase: Words) -> set[int]:
        """The indexes of the words that name body parts."""
        return {i for span in self._site_spans(phrase) for i in range(*span)}

    def other_side(self, phrase: Words, name: Words) -> bool:
        """Whether both give a side, and not the same one."""
        ours, theirs = _SIDES.intersection(phrase), _SIDES.intersection(name)
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    def contradicts(self, phrase: Words, name: Words) -> bool:
        """Whether `name` has the opposite of a word of `phrase`, or lies in another part of the body."""
        ours, theirs = set(phrase) - set(name), set(name) - set(phrase)
        if any(not theirs.isdisjoint(self._opposed(word)) for word in ours):
            return True
        if "benign" in ours and any(map(_MALIGNANT.search, theirs)):
            return True
        if _labels(ours) and _labels(theirs):  # "T cell" and "B cell", "type 1" and "type 2"
            return True
        here, there = self.sites(phrase), self.sites(name)
        return bool(here and there) and here.isdisjoint(self._within(there)) and there.isdisjoint(self._within(here))

    def _opposed(self, word: str) -> Iterator[str]:
        yield from self._opposites.get(word, ())
        yield from (other + word.removeprefix(own) for own, other in _OPPOSED_PREFIXES if word.startswith(own))

    def _site_spans(self, phrase: Words) -> Iterator[tuple[int, int]]:
        for start in range(len(phrase)):
            for end in range(start + 1, min(len(phrase), start + _LONGEST_SITE) + 1):
                if phrase[start:end] in self._parts:
                    yield start, end

    def _within(self, parts: set[str]) -> set[str]:
        """`parts` and every region that holds one."""
        found = set(parts)
        while wider := {region for part in found for region in self._regions.get(part, ())} - found:
            found |= wider
        return found


vetoes_of = cache(Vetoes)
