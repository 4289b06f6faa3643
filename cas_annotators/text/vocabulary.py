"""The words that show a note's layout, from `knowledge/layout.txt` and `knowledge/sections.txt`."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import Protocol

_WORD = re.compile(r"\b[a-z][/&][a-z]\b|[^\W_]+|[/&,]")
_JOINS = frozenset({"and", "/", "&", ","})
_LONGEST_PHRASE = 4


class WordLists(Protocol):
    """What is needed here of `lexicon.knowledge.Knowledge`."""

    def rows(self, name: str) -> tuple[tuple[str, ...], ...]:
        """The fields of each entry of a list."""

    def __hash__(self) -> int: ...


class LayoutWords:
    """The classes of `layout.txt`, and what `sections.txt` says of a label."""

    def __init__(self, knowledge: WordLists) -> None:
        classes = defaultdict[str, set[str]](set)
        for name, *words in knowledge.rows("layout"):
            classes[name].update(words)
        self.binding, self.leaning, self.openers = classes["binding"], classes["leaning"], classes["opener"]
        self.titles, self.grades, self.lettered = classes["title"], classes["grade"], classes["lettered"]
        self.abbreviations, self.answers = classes["abbreviation"], classes["answer"]
        self._phrases: dict[tuple[str, ...], tuple[int, str]] = {}
        self._titles: set[tuple[str, ...]] = set()
        self._heading_words, self._parts = set(_JOINS), set[str]()
        for rank, (kind, *phrases) in enumerate(knowledge.rows("sections")):
            if kind == "part":
                self._parts.update(phrases)
                continue
            for phrase in map(_WORD.findall, phrases):
                self._heading_words.update(phrase)
                if kind != "word":
                    self._phrases[tuple(phrase)] = rank, kind
        for _, *headings in knowledge.rows("status_sections"):  # a heading that sets a status is one, if of no kind
            for phrase in map(_WORD.findall, headings):
                self._titles.add(tuple(phrase))
        self.kinds = lru_cache(maxsize=4000)(self._kinds)
        self.is_heading = lru_cache(maxsize=4000)(self._is_heading)

    def _kinds(self, label: str) -> tuple[str, ...]:
        """The kinds of section that a label names: several if it joins them, as "Family and Social History" does."""
        words = _WORD.findall(label.lower())
        parts: list[list[str]] = [[]]
        for word in words:
            if word in _JOINS:
                parts.append([])
            else:
                parts[-1].append(word)
        found = {self._best(part + words[-1:]) if part else None for part in parts} - {None}
        kinds = [kind for _, kind in sorted(filter(None, found))]
        if len(kinds) > 1 and "story" in kinds and "family" not in kinds:
            kinds.remove("story")
        if kinds == ["family"] and sum(map(bool, parts)) > 1 and "of" not in words:
            kinds.append("past")  # "Personal and Family History"
        return tuple(dict.fromkeys(kinds)) or (("other",) if tuple(words) in self._titles else ())

    def _best(self, words: list[str]) -> tuple[int, str] | None:
        phrases = (tuple(words[i : i + n]) for i in range(len(words)) for n in range(1, _LONGEST_PHRASE + 1))
        return min((self._phrases[phrase] for phrase in phrases if phrase in self._phrases), default=None)

    def _is_heading(self, label: str) -> bool:
        """Whether a label is a heading by its words alone."""
        words = _WORD.findall(label.lower())
        listed = self._heading_words.issuperset(words) or tuple(words) in self._titles
        return listed and bool(self.kinds(label)) and words[-1] not in ("of", "for", "to")

    def is_phrase(self, words: list[str]) -> bool:
        """Whether these lower-case words are just a listed phrase."""
        return tuple(words) in self._phrases

    def is_part(self, label: str) -> bool:
        """Whether a label belongs to the section around it, as "Mother" does."""
        return not self._parts.isdisjoint(_WORD.findall(label.lower()))


layout_words = cache(LayoutWords)
