"""The word lists of `knowledge/`, compiled for matching against a note's words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import permutations
from string import punctuation
from typing import Generic, TypeVar

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.tokens import split
from cas_annotators.text.words import singular

Words = tuple[str, ...]
T = TypeVar("T")


def stems(phrase: str) -> Words:
    """The tokens of a list's entry, as a mention's are looked up."""
    words = phrase.split() if phrase.replace(" ", "").isalpha() else split(phrase)
    return tuple([singular(word) for word in words if word != "'s"])


class Phrases(Generic[T]):
    """Phrases of one or more words, each with a value. Of two entries for a phrase the later counts."""

    def __init__(self, entries: Iterable[tuple[Words, T]]) -> None:
        self.values = {words: value for words, value in entries if words}
        self._longest: dict[str, int] = {}
        for words in self.values:
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, T]]:
        """The start, end and value of each phrase in `words`: from the left, the longest first, without overlap."""
        done = 0
        for start in [start for start, word in enumerate(words) if word in self._longest]:
            if start >= done:
                for end in range(min(start + self._longest[words[start]], len(words)), start, -1):
                    if (value := self.values.get(tuple(words[start:end]))) is not None:
                        yield start, end, value
                        done = end
                        break

    def pieces(self, words: Words) -> list[tuple[Words, T | None]]:
        """All of a few `words`, as phrases with their values and single words with None."""
        found = []
        start, count = 0, len(words)
        while start < count:
            size = min(self._longest.get(words[start], 1), count - start)
            while size > 1 and words[start : start + size] not in self.values:
                size -= 1
            piece = words[start : start + size]
            found.append((piece, self.values.get(piece)))
            start += size
        return found


@cache
def classes(knowledge: Knowledge, name: str) -> dict[str, frozenset[str]]:
    """The entries of each class, for a list whose lines read `class | entries`."""
    found: dict[str, set[str]] = defaultdict(set)
    for label, *entries in knowledge.rows(name):
        found[label].update(entries)
    return {label: frozenset(entries) for label, entries in found.items()}


def synonyms(knowledge: Knowledge, name: str) -> Iterator[tuple[Words, str]]:
    """Each term of a list with the first term of its line."""
    return ((stems(term), row[0]) for row in knowledge.rows(name) for term in row)


def exclusions(knowledge: Knowledge, *names: str) -> dict[str, frozenset[str]]:
    """For each term of the lists, those that share a line with it."""
    found: dict[str, set[str]] = defaultdict(set)
    for row in (row for name in names for row in knowledge.rows(name)):
        for one, other in permutations(row, 2):
            found[one].add(other)
    return {term: frozenset(others) for term, others in found.items()}


class Cues:
    """The closed word classes that the rules consult."""

    def __init__(self, knowledge: Knowledge) -> None:
        grammar = classes(knowledge, "function_words")
        self._cues = classes(knowledge, "coreference_cues")
        self.determiners = grammar["determiner"] | {"this", "that", "these", "those"}
        self.prepositions = grammar["preposition"]
        self.auxiliaries = grammar["verb"]
        self.verbs = self.auxiliaries | self["verb"]
        self.function_words = frozenset().union(*grammar.values())
        self.boundaries = self.function_words | self.verbs | self["adverb"]
        self.plain = self.boundaries.union(punctuation)  # what tells nothing of a topic
        self.classes: dict[str, list[str]] = {}  # of each word
        for name, words in self._cues.items():
            for word in words:
                self.classes.setdefault(word, []).append(name)

    def __getitem__(self, name: str) -> frozenset[str]:
        """A class of coreference_cues.txt."""
        return self._cues[name]

    def is_verb(self, word: str) -> bool:
        """Whether a word is a listed verb or looks like a past tense."""
        return word in self.verbs or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))
