"""Find people and pronouns, which neither cTAKES nor CLAMP marks."""

from collections.abc import Container, Iterator, Set
from itertools import groupby

from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.person_reader import AGE_UNITS, PRONOUNS
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.note import Span
from cas_annotators.text.words import singular

THING_PRONOUNS = frozenset({"it", "its", "itself", "this", "that", "these", "those", "which", "they", "them", "their"})
_ALL_PRONOUNS = THING_PRONOUNS.union(PRONOUNS)
_DEMONSTRATIVES = frozenset({"this", "these", "those"})
_LONGEST_NAME = 3
_LONGEST_DESCRIPTION = 12
_NUMBERED = frozenset(
    {"axis", "type", "stage", "grade", "class", "phase", "tanner", "level", "troponin", "lead", "zone"}
)


class PeopleFinder:
    """Finds names with a title, roles, relatives, services and pronouns."""

    def __init__(self, document: NoteWords, resources: Resources, concepts: Set[int]) -> None:
        """`concepts` holds the words that name a problem, test or treatment."""
        self._document = document
        self._words = document.words
        self._cues = resources.cues
        self._persons = resources.persons
        self._concepts = concepts
        self._taken = set(document.headings)
        self._ages_at = [old for old in self._positions({"old"}) if old >= 3]

    def find(self) -> list[Item]:
        """The items, in no order."""
        items = []
        for finder in (self._names, self._roles, self._ages, self._bare_names):
            for first, stop in finder():
                if stop - 1 not in self._taken:
                    self._taken.update(range(first, stop))
                    items.append(self._document.found(Type.PERSON, first, stop))
        items += self._pronouns()
        return [item for item in items if item.section != "index"]

    def _positions(self, wanted: Container[str]) -> list[int]:
        return [position for position, word in enumerate(self._words) if word in wanted]

    def _names(self) -> Iterator[Span]:
        titles = self._persons.titles
        for position in self._positions(titles):
            if self._document.spelling(position)[0].isupper():
                found = self._signed(position) if titles[self._words[position]] == "degree" else self._titled(position)
                if found:
                    yield found

    def _titled(self, title: int) -> Span | None:
        """As in "Dr. Ann Lee". In capitals, "MS" and "MR" are titles only with their full stop."""
        words = self._words
        stopped = words[title + 1 : title + 2] == ["."]
        if self._document.spelling(title).isupper() and not (stopped and self._is_capitals(title + 2)):
            return None
        start = stop = title + 1 + stopped
        while stop - start <= _LONGEST_NAME and self._is_name(stop, first=stop == start) and self._same_line(stop):
            stop += 1
            initial = len(words[stop - 1]) == 1 and stop - 1 > start and words[stop : stop + 1] == ["."]
            if initial and self._is_name(stop + 1):
                stop += 1
        return (title, stop) if stop > start else None

    def _signed(self, degree: int) -> Span | None:
        """As in "Ann Lee, MD"."""
        start = stop = degree - (degree > 0 and self._words[degree - 1] == ",")
        while stop - start <= _LONGEST_NAME and start > 0 and self._is_name(start - 1) and self._same_line(start):
            start -= 1
            if start > 1 and self._words[start - 1] == "." and len(self._words[start - 2]) == 1:
                start -= 1
        return (start, degree + 1) if stop - start > 1 and start not in self._taken else None

    def _is_capitals(self, position: int) -> bool:
        return (
            position < len(self._words)
            and len(self._words[position]) > 1
            and self._document.spelling(position).isupper()
        )

    def _is_name(self, position: int, *, first: bool = False) -> bool:
        if position >= len(self._words) or not self._document.spelling(position)[0].isupper():
            return False
        word = self._words[position]
        if first:
            return len(word) == 1 or word not in self._cues.function_words
        plain = word not in self._cues.function_words and word not in PRONOUNS and word not in self._persons.titles
        return plain and position not in self._document.headings

    def _same_line(self, position: int) -> bool:
        document = self._document
        return document.text[document.ends[position - 1] : document.begins[position]] in (" ", "  ", "-", "")

    def _roles(self) -> Iterator[Span]:
        """From the right, so that "baby boy" and "the cardiology team" are found whole."""
        stemmed = list(map(singular, self._words))
        for start, stop, (category, _, _) in reversed(list(self._persons.roles.find(stemmed))):
            low, high = self._document.bounds(self._document.sentence(start))
            if stop > high or not self._names_a_person(start, stop, high, category):
                continue
            first = self._phrase_start(start, low, category)
            if category != "team" or any(self._is_service(word) for word in range(first, start)):
                yield first, stop

    def _is_service(self, position: int) -> bool:
        return self._persons.roles.values.get((singular(self._words[position]),), ("",))[0] == "service"

    def _names_a_person(self, start: int, stop: int, high: int, category: str) -> bool:
        word, spelling = self._words[start], self._document.spelling(start)
        following = self._words[stop] if stop < high else "."
        if len(word) <= 2 and (word == "pt") == spelling.isupper():  # "PT" is a test or a therapy
            return False
        if category == "service":
            return self._is_called(start, stop, following)
        if word == "family":
            return not following[0].isalpha() or self._is_verb_or_boundary(following)
        if self._words[start - 1] == "well" or (word in ("male", "female", "gravida") and self._is_bare(start)):
            return False  # "well-child check", "the breasts are female"
        if category == "patient" and start > 0 and self._words[start - 1] in ("the", "this"):
            return True
        return not (start in self._concepts and stop in self._concepts) and not self._modifies(following, category)

    def _is_called(self, start: int, stop: int, following: str) -> bool:
        """Whether "cardiology" or "anesthesia" stands for the people, and not for what they do."""
        previous = self._words[start - 1] if start else "."
        if "consulted" in self._words[stop : stop + 3]:
            return True
        capital = self._document.spelling(start)[0].isupper() and previous in ("by", "with", "of", "to", "from", "per")
        return (capital or (previous == "by" and start not in self._concepts)) and not self._modifies(following)

    def _is_bare(self, start: int) -> bool:
        previous = self._words[start - 1] if start else "."
        return previous in self._cues.auxiliaries or previous in (",", "-", "(")

    def _is_verb_or_boundary(self, word: str) -> bool:
        return word != "history" and (word in self._cues.boundaries or self._cues.is_verb(word))

    def _modifies(self, following: str, category: str = "") -> bool:
        """Whether a role only describes the next word, as in "family history" and "patient education"."""
        if following in ("history", "hx") or singular(following) in self._cues["container"]:
            return category != "clinician" or following != "doctor"
        ends = not following[0].isalpha() or following in self._cues.boundaries or following in self._persons.titles
        return not (ends or self._cues.is_verb(following) or following.endswith(("s", "ly", "ing")))

    def _phrase_start(self, start: int, low: int, category: str) -> int:
        """Take in "a pleasant, 60-year-old" before "man", and "his" or "the" before anyone."""
        words, first = self._words, start
        for position in range(start - 1, max(low, start - _LONGEST_DESCRIPTION) - 1, -1):
            word = words[position]
            if word in self._cues.determiners and word not in ("no", "that", "both"):
                # "Her mother" names two people; the span of each is its own.
                return first if word in PRONOUNS else position
            if (
                (word in self._cues.boundaries and word != "well")
                or position in self._taken
                or word in (":", ".", "'s")
            ):
                break
            if word == "," and (category in ("relative", "clinician", "patient") or position == start - 1):
                break
            if word.isalnum() and (category not in ("patient", "relative") or self._describes(position)):
                first = position
            elif word != ",":
                break
        return first if first == start or not self._cues.is_verb(words[first]) else start

    def _describes(self, position: int) -> bool:
        word = self._words[position]
        return word.isdigit() or word in AGE_UNITS or word in self._cues["describes a person"]

    def _ages(self) -> Iterator[Span]:
        """As in "a 66-year-old", with no noun after it."""
        words = self._words
        for old in self._ages_at:
            aged = words[old - 1] in AGE_UNITS and words[old - 3] in ("a", "an", "this")
            if aged and old < len(words) - 1 and not self._modifies(words[old + 1]):
                yield old - 3, old + 1

    def _bare_names(self) -> Iterator[Span]:
        """The name that opens "Ann Lee is a 9-year-old", there and wherever else its words stand."""
        words, document, names = self._words, self._document, set[str]()
        for old in self._ages_at:
            low = max(document.bounds(document.sentence(old))[0], old - _LONGEST_DESCRIPTION)
            verb = next(
                (word for word in range(low, old) if words[word] == "is" and words[word + 1] in ("a", "an")), low
            )
            own = [word for word in range(low, verb) if word not in document.headings]
            if len(own) <= _LONGEST_NAME and all(self._is_bare_name(word) for word in own):
                names.update(words[word] for word in own)
        found = filter(self._is_bare_name, self._positions(names) if names else ())
        for _, run in groupby(enumerate(found), key=lambda pair: pair[1] - pair[0]):
            positions = [position for _, position in run]
            yield positions[0], positions[-1] + 1

    def _is_bare_name(self, position: int) -> bool:
        word = self._words[position]
        known = word in self._cues.boundaries or word in PRONOUNS or (word,) in self._persons.roles.values
        return self._document.spelling(position).istitle() and not known and position not in self._taken

    def _pronouns(self) -> Iterator[Item]:
        document = self._document
        for position in self._positions(_ALL_PRONOUNS):
            if position not in document.headings:
                word = self._words[position]
                item = document.found(Type.PRONOUN if word in THING_PRONOUNS else Type.PERSON, position, position + 1)
                if self._is_pronoun(item, word):
                    yield item

    def _is_pronoun(self, item: Item, word: str) -> bool:
        document = self._document
        following, spelling = document.next(item), document.spelling(item.first)
        if word in _DEMONSTRATIVES:  # not "this pain"
            return not following[:1].isalnum() or following in self._cues.boundaries or self._cues.is_verb(following)
        if word == "i":  # not "Axis I" or "I and D"
            speaks = following[:1].isalpha() and following not in ("and", "or", "through", "to", "of")
            return spelling == "I" and (speaks or following == "'") and document.previous(item) not in _NUMBERED
        if spelling.isupper():  # "US", "HER-2" and "WHO" are no pronouns, unless the sentence is in capitals
            return word not in ("us", "who") and following.isalpha() and self._is_capitals(item.stop)
        return item.first not in self._taken or word in ("his", "her")
