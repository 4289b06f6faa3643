"""Find people's names: with a title, bare, or as what de-identification left of them.

Capitals only ever rule a word out, so a note that is all in capitals has nearly the same names.
"""

from collections.abc import Iterator, Set
from itertools import groupby

from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.person_reader import GENDERS, PRONOUNS
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.note import Span
from cas_annotators.text.tokens import HIDDEN

_LONGEST_NAME = 3
_LONGEST_DESCRIPTION = 12
_JOINS = (" ", "  ", "-", "")


class NameFinder:
    """Yields the range of words of each name."""

    def __init__(self, document: NoteWords, resources: Resources, concepts: Set[int], taken: Set[int]) -> None:
        """`concepts` holds the words that name a problem, test or treatment, and `taken` those already used."""
        self._document = document
        self._words = document.words
        self._cues = resources.cues
        self._persons = resources.persons
        self._concepts = concepts
        self._taken = taken

    def titled(self) -> Iterator[Span]:
        """As in "Dr. Ann Lee", "Mr. ___" and "Ann Lee, MD"."""
        titles = self._persons.titles
        for position in self._document.positions(titles.keys()):
            found = self._signed(position) if titles[self._words[position]] == "degree" else self._after(position)
            if found:
                yield found

    def _after(self, title: int) -> Span | None:
        words, document = self._words, self._document
        start = stop = title + 1 + (words[title + 1 : title + 2] == ["."])
        if start >= len(words) or not self._is_title(title, start):
            return None
        while stop - start <= _LONGEST_NAME and self._is_name(stop, first=stop == start) and self._is_joined(stop):
            stop += 1
            initial = len(words[stop - 1]) == 1 and stop - 1 > start and words[stop : stop + 1] == ["."]
            if initial and self._is_name(stop + 1) and document.sentence(stop + 1) == document.sentence(stop):
                stop += 1
        return (title, stop) if stop > start else None

    def _is_title(self, title: int, name: int) -> bool:
        """ "MS" and "MR" also name diseases. In capitals they are titles only with a full stop or a placeholder."""
        spelling = self._document.spelling(title)
        if self._words[name] == HIDDEN:
            return True
        if not spelling.isupper():
            return spelling[0].isupper()
        if self._persons.titles[self._words[title]] in GENDERS and len(spelling) == 2:
            return name > title + 1 and self._document.spelling(name).isupper() and title not in self._concepts
        return len(spelling) <= 4 and (spelling.startswith("DR") or self._document.spelling(name).isupper())

    def _signed(self, degree: int) -> Span | None:
        start = stop = degree - (degree > 0 and self._words[degree - 1] == ",")
        while stop - start <= _LONGEST_NAME and start > 0 and self._is_name(start - 1) and self._is_joined(start):
            start -= 1
            if start > 1 and self._words[start - 1] == "." and len(self._words[start - 2]) == 1:
                start -= 1
        named = stop - start > 1 or (stop > start and self._words[start] == HIDDEN)
        return (start, degree + 1) if named and start not in self._taken else None

    def _is_name(self, position: int, *, first: bool = False) -> bool:
        if position >= len(self._words):
            return False
        word = self._words[position]
        if word == HIDDEN:
            return self._may_hide_a_name(position)
        if not self._document.spelling(position)[0].isupper():
            return False
        if first:
            return len(word) == 1 or word not in self._cues.function_words
        return not (self._is_common(word) or word in self._persons.titles or position in self._document.headings)

    def _may_hide_a_name(self, position: int) -> bool:
        spelling = self._document.spelling(position).lower()
        return "*" not in spelling or "name" in spelling or "initial" in spelling

    def _is_common(self, word: str) -> bool:
        verb = self._cues.is_verb(word) and (len(word) > 6 or word in self._cues.verbs)  # "Alfred" is none
        return verb or word in self._cues.boundaries or word in PRONOUNS or word in self._cues["speech verb"]

    def _is_joined(self, position: int) -> bool:
        document = self._document
        return document.text[document.ends[position - 1] : document.begins[position]] in _JOINS

    def bare(self) -> Iterator[Span]:
        """The name that opens "Ann Lee is a 9-year-old", wherever its words stand, and placeholders for names."""
        names = {self._words[word] for old in self._document.positions({"old"}) for word in self._subject(old)}
        found = filter(self._is_bare_name, self._document.positions(names | {HIDDEN}))
        for _, run in groupby(enumerate(found), key=lambda pair: pair[1] - pair[0]):
            positions = [position for _, position in run]
            yield positions[0], positions[-1] + 1

    def _subject(self, old: int) -> list[int]:
        words, document = self._words, self._document
        low = max(document.bounds(document.sentence(old))[0], old - _LONGEST_DESCRIPTION)
        verb = next((word for word in range(low, old) if words[word] == "is" and words[word + 1] in ("a", "an")), low)
        own = [word for word in range(low, verb) if word not in document.headings]
        return own if len(own) <= _LONGEST_NAME and all(map(self._is_bare_name, own)) else []

    def _is_bare_name(self, position: int) -> bool:
        word, document = self._words[position], self._document
        if position in self._taken:
            return False
        if word == HIDDEN:  # one that says it is a name, or that is the subject of its sentence
            opens = document.bounds(document.sentence(position))[0] == position or self._words[position - 1] == ":"
            following = " ".join(self._words[position + 1 : position + 3])
            introduced = opens and f"_ {following}" in self._cues["patient context"]
            return introduced or "name" in document.spelling(position).lower()
        known = self._is_common(word) or (word,) in self._persons.roles.values
        return word.isalpha() and document.spelling(position)[0].isupper() and not known
