"""Find people and pronouns, which neither cTAKES nor CLAMP marks."""

from collections.abc import Iterator, Sequence, Set

from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.name_finder import NameFinder
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.person_reader import AGE_UNITS, AGED, GENDERS, PRONOUNS, SHORT_AGE
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.note import Span
from cas_annotators.text.tokens import HIDDEN
from cas_annotators.text.words import singular

THING_PRONOUNS = frozenset({"it", "its", "itself", "this", "that", "these", "those", "which", "they", "them", "their"})
_ALL_PRONOUNS = THING_PRONOUNS.union(PRONOUNS)
_DEMONSTRATIVES = frozenset({"this", "these", "those"})
_AFTER_A_SHORT_AGE = frozenset(
    {",", "with", "w", "p/w", "h/o", "s/p", "who", "presents", "presenting", "here", "admitted"}
)
_MEASURED = frozenset({"t", "temp", "temperature", "tmax", "size"})  # "Temp: 99F"
_REACH_OF_THEY = 30  # words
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
        self._names = NameFinder(document, resources, concepts, self._taken)

    def find(self) -> list[Item]:
        """The items, in no order."""
        items = []
        for finder in (self._names.titled, self._roles, self._ages, self._names.bare):
            for first, stop in finder():
                if stop - 1 not in self._taken:
                    self._taken.update(range(first, stop))
                    items.append(self._document.found(Type.PERSON, first, stop))
                    if self._words[stop : stop + 1] == ["'s"]:
                        items[-1].end = self._document.ends[stop]
        items += self._pronouns(tuple(items))
        return [item for item in items if item.section != "index"]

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
        word = self._words[start]
        following = self._words[stop] if stop < high else "."
        if len(word) <= 2 and (start in self._concepts or not following[0].isalpha() or following in ("and", "or")):
            return following == "'s"  # "PT" can be a test or a therapy
        if category == "service":
            return self._is_called(start, stop, following)
        if word == "family":
            return not following[0].isalpha() or self._is_verb_or_boundary(following)
        if self._words[start - 1] == "well" or (category in GENDERS and self._is_bare(start)):
            return False  # "well-child check", "the breasts are female"
        if category == "patient" and start > 0 and self._words[start - 1] in ("the", "this"):
            return True
        return not (start in self._concepts and stop in self._concepts) and not self._modifies(following, category)

    def _is_called(self, start: int, stop: int, following: str) -> bool:
        """Whether "cardiology" or "anesthesia" stands for the people, and not for what they do."""
        previous = self._words[start - 1] if start else "."
        if "consulted" in (previous, *self._words[stop : stop + 3]):
            return True
        acts = previous in (".", ":") and following in self._cues["clinician verb"]
        named = acts or previous in ("by", "with", "to", "from", "per")
        return named and (start not in self._concepts or previous == "by") and not self._modifies(following)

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
        words, first, after_comma = self._words, start, None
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
                if word not in self._cues.verbs and word.isalpha():  # "in no distress, healthy male"
                    first = after_comma or first
                break
            if word == ",":
                after_comma = after_comma or first
            if word == "," and (category in ("relative", "clinician", "patient") or position == start - 1):
                break
            if (word.isalnum() or word in (HIDDEN, "/", "y.o", "y/o")) and (
                category not in ("patient", "relative") or self._describes(position)
            ):
                first = position
            elif word != ",":
                break
        return first if first == start or not self._cues.is_verb(words[first]) else start

    def _describes(self, position: int) -> bool:
        word = self._words[position]
        return word.isdigit() or word in AGE_UNITS or word in self._cues["describes a person"]

    def _ages(self) -> Iterator[Span]:
        """As in "a 66-year-old", "a 2-1/2-year-old" and "34 yo", with no noun after it, and "68M"."""
        words, document = self._words, self._document
        short = [word for word in document.vocabulary if word[0].isdigit() and SHORT_AGE.fullmatch(word)]
        for position in document.positions(AGED.union(short)):
            word, start = words[position], position
            if word in AGED:
                start -= word == "old" and words[position - 1] in AGE_UNITS
                while start > 0 and (words[start - 1].isdigit() or words[start - 1] in ("/", HIDDEN)):
                    start -= 1
                if start == position:
                    continue
            elif position in self._concepts:
                continue
            article = start > 0 and words[start - 1] in ("a", "an", "this")
            opens = word != "old" and (start == document.bounds(document.sentence(start))[0] or words[start - 1] == ":")
            following = words[position + 1] if position + 1 < len(words) else "."
            ends = following in _AFTER_A_SHORT_AGE or (word in AGED and not self._modifies(following))
            if (article or opens) and ends and (word in AGED or words[start - 2] not in _MEASURED):
                yield start - article, position + 1

    def _pronouns(self, people: Sequence[Item]) -> Iterator[Item]:
        document = self._document
        groups = {item.stop - 1 for item in people if self._persons.read(item.words).plural}
        for position in document.positions(_ALL_PRONOUNS):
            word = self._words[position]
            personal = word not in THING_PRONOUNS or (word in PRONOUNS and self._follows_a_group(position, groups))
            item = document.found(Type.PERSON if personal else Type.PRONOUN, position, position + 1)
            if position not in document.headings and self._is_pronoun(item, word):
                if personal and word in THING_PRONOUNS:
                    groups.add(position)
                yield item

    def _follows_a_group(self, position: int, groups: Set[int]) -> bool:
        """Whether the last plural before a "they", in its sentence or the one before, is one of people."""
        document = self._document
        low = max(document.bounds(max(0, document.sentence(position) - 1))[0], position - _REACH_OF_THEY)
        for earlier in range(position - 1, low - 1, -1):
            if earlier in groups or (
                earlier in self._concepts and singular(self._words[earlier]) != self._words[earlier]
            ):
                return earlier in groups
        return False

    def _is_pronoun(self, item: Item, word: str) -> bool:
        document = self._document
        following, previous = document.next(item), document.previous(item)
        if word in _DEMONSTRATIVES:  # not "this pain"
            return not following[:1].isalnum() or following in self._cues.boundaries or self._cues.is_verb(following)
        if word == "i":  # not "Axis I" or "I and D"
            speaks = following[:1].isalpha() and following not in ("and", "or", "through", "to", "of")
            return (speaks or following == "'") and previous not in _NUMBERED
        if word == "us":  # not the ultrasound
            return item.first not in self._concepts and (
                previous in self._cues["governs us"] or previous.endswith("ing")
            )
        if word == "who":  # not "WHO grade 2"
            return following not in _NUMBERED and previous not in self._cues.determiners
        if word == "her" and following in ("2", "neu"):
            return document.text[item.end] == " " and item.first + 1 not in self._concepts
        return item.first not in self._taken or word in ("his", "her")
