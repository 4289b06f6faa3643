"""The default method for people who are named or described: one patient, and whoever else the note tells of."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.person_reader import GENDERS, PersonTraits, in_context, spell_ages
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.text.words import singular

PATIENT, CLINICIAN, SERVICE = "patient", "clinician", "service"
_COPULAS = frozenset({"is", "was", "will be", "is now", "is also", "is currently"})
_APPOSITIONS = frozenset({"", ",", ":", "(", "name :"})
_INDEFINITE = frozenset({"a", "an", "another", "one"})
_BIRTH = frozenset({"born", "delivered", "delivery", "gestation"})
_CHILDBIRTH = frozenset({"uterus", "uterine", "cervix", "placenta", "episiotomy", "effacement", "contractions"})
_ANONYMOUS = re.compile(r"xx(?:x{4,})?")  # "___" and "XXXX", as `NoteWords` spells them
_ADULT_AGE = 13  # from which a patient is not "the baby" or "the child" without saying so first


@dataclass(slots=True, eq=False)
class Figure:
    """A mention of a person."""

    item: Item
    person: PersonTraits


class NamedPeopleLinker:
    """Settles who each noun phrase is. The fact "who" is the patient, a clinician, a service, or a relative's role."""

    def __init__(self, document: NoteWords, resources: Resources, clusters: Clusters, items: Sequence[Item]) -> None:
        self._document = document
        self._resources = resources
        self._clusters = clusters
        self._items = items
        self._known: dict[Hashable, Item] = {}  # the latest mention of each person, by what identifies that person
        read = resources.persons.read
        self.figures = [Figure(item, read(item.words)) for item in items if item.type is Type.PERSON]
        self._nouns = [figure for figure in self.figures if not figure.person.pronoun]
        self.gender = ""  # the patient's

    def link(self) -> None:
        """Link the noun phrases."""
        for figure in self._nouns:
            self._record(figure)
        for earlier, later in pairwise(self._nouns):
            self._link_neighbours(earlier, later)
        described = [f for f in self._nouns if f.person.category in ("described", "named") and self._may_be_patient(f)]
        counts = Counter(f.person.pronoun for f in self.figures if f.item.section not in ("family", "mother"))
        counts.update(f.person.pronoun for f in self.figures * 2 if f.item.section == "examination")
        adult = not self._is_child(described)
        genders = (f.person.gender for f in described if f.person.gender and not (adult and f.person.role == "baby"))
        self.gender = next(genders, "") or max(("", *GENDERS), key=lambda gender: counts[gender] if gender else 0)
        for figure in self._nouns:
            self._link_noun(figure, adult)
        for pronoun, noun in pairwise(self._items):  # "This is a 60-year-old man"
            if pronoun.words == ("this",) and noun.type is Type.PERSON and self._gap(pronoun, noun) in _COPULAS:
                self._clusters.link(pronoun, noun, "predicate")

    def join(self, key: Hashable, figure: Figure, rule: str) -> bool:
        """Link a mention to the last one with the same key, unless that is vetoed."""
        if key == PATIENT and not self._clusters.assume(figure.item, "who", PATIENT):
            return False
        joined = key not in self._known or self._clusters.link(self._known[key], figure.item, rule)
        if joined:
            self._known[key] = figure.item
        return joined

    def who(self, figure: Figure) -> object:
        """What is known so far of who a mention is."""
        return self._clusters.fact(figure.item, "who")

    def _gap(self, earlier: Item, later: Item) -> str | None:
        gap = self._document.gap(earlier, later) if earlier.sentence == later.sentence else None
        return gap and gap.removesuffix("his").removesuffix("her").removesuffix("the patient 's").strip()

    def _record(self, figure: Figure) -> None:
        person, facts = figure.person, figure.item.facts
        if self._is_mother(figure):
            facts["who"] = "mother"
        elif person.category in ("relative", "other"):
            facts["who"] = PATIENT if self._is_spouse_of_spouse(figure) else self._through(figure) + person.role
        elif person.category in (CLINICIAN, SERVICE):
            facts["who"] = person.category
        elif person.category == PATIENT and not person.plural and {"other", "another"}.isdisjoint(person.others):
            facts["who"] = PATIENT
        if age := _age(spell_ages(figure.item.words)):
            facts["age"] = age
        if person.others and not person.role and person.category in (CLINICIAN, "named"):
            facts.update(_names(figure))

    def _is_mother(self, figure: Figure) -> bool:
        """As in "born to a 30-year-old woman"."""
        before = self._document.before(figure.item, 14)
        return figure.person.category == "described" and before[-1:] == ["to"] and not _BIRTH.isdisjoint(before)

    def _through(self, figure: Figure) -> str:
        """The "father's " of "father's mother"."""
        words = [*self._document.before(figure.item, 2), *figure.item.words[:-1]]
        possessor = words[words.index("'s", 1) - 1] if "'s" in words[1:] else ""
        owner = self._resources.persons.read((possessor,)) if possessor else None
        return f"{owner.role}'s " if owner and owner.category == "relative" else ""

    def _is_spouse_of_spouse(self, figure: Figure) -> bool:
        """As in "her husband found his wife on the floor"."""
        other = {"wife": "husband", "husband": "wife"}.get(figure.person.role)
        possessor = figure.item.words[0] if len(figure.item.words) > 1 else self._document.previous(figure.item)
        fits = possessor == ("his" if other == "husband" else "her")
        return fits and other in self._document.before(figure.item, 14)

    def _link_neighbours(self, earlier: Figure, later: Figure) -> None:
        """As in "her cardiologist, Dr. Lee" and "the mother is a 30-year-old woman"."""
        gap = self._gap(earlier.item, later.item)
        if gap is None or earlier.person.plural or later.person.plural:
            return
        one_named = ("name" in earlier.item.facts) != ("name" in later.item.facts)
        if gap in _COPULAS and (one_named or later.person.category == "described"):
            self._clusters.link(earlier.item, later.item, "predicate")
        elif gap in _APPOSITIONS and one_named and not self._is_list(earlier, later, gap):
            self._clusters.link(earlier.item, later.item, "apposition")

    def _is_list(self, earlier: Figure, later: Figure, gap: str) -> bool:
        """As in "seen by Dr. Lee, the nurse and his wife", or an opening phrase: "per her son, Mrs. Roe fell"."""
        if gap != ",":
            return False
        if later.person.category == "named" and self._document.next(later.item) not in (",", ".", ")", ""):
            return True
        return self._document.next(later.item) in ("and", "or") and "name" in earlier.item.facts

    def _may_be_patient(self, figure: Figure) -> bool:
        return self.who(figure) in (None, PATIENT) and not figure.person.plural and figure.item.section != "family"

    def _is_child(self, described: Sequence[Figure]) -> bool:
        """Whether "the baby" is the patient. It is not in the mother's own note."""
        first = next((f for f in described if f.person.role or f.person.aged), None)
        if not first:
            return False
        words = spell_ages(first.item.words)
        if first.person.role == "baby":
            said = set(self._document.words)
            mothers = not _CHILDBIRTH.isdisjoint(said) and {"born", "newborn"}.isdisjoint(said)
            return not mothers and {"delivered", "delivery"}.isdisjoint(self._document.before(first.item, 3))
        if age := _age(words):
            return age[1] != "year" or age[0] < _ADULT_AGE
        return not {"boy", "girl"}.isdisjoint(words)

    def _link_noun(self, figure: Figure, adult: bool) -> None:
        person, who = figure.person, self.who(figure)
        if "name" in figure.item.facts:
            self._link_name(figure)
        elif who == PATIENT:
            self.join(PATIENT, figure, "patient")
        elif person.category == "described" and who == "mother":
            self.join(("mother", False, ()), figure, "same-role")
        elif person.role == "baby" and adult:
            self._link_role(figure)
        elif person.category == "described":
            if self._describes_someone(figure) and self._may_be_patient(figure) and person.gender in ("", self.gender):
                self.join(PATIENT, figure, "patient")
        elif person.role and not (person.plural and person.category in (PATIENT, CLINICIAN)):
            self._link_role(figure)

    def _describes_someone(self, figure: Figure) -> bool:
        """False for "normal for a woman of her age"."""
        previous, words = self._document.previous(figure.item), figure.item.words
        if figure.person.aged or previous in _COPULAS:
            return True
        return bool(figure.person.role) and not (
            words[0] in _INDEFINITE and previous in ("for", "as", "like", "by", "with")
        )

    def _link_name(self, figure: Figure) -> None:
        person, item = figure.person, figure.item
        clinician = person.category == CLINICIAN
        if not (clinician and all(map(_ANONYMOUS.fullmatch, person.others))):  # each "Dr. ___" may be another
            self.join(item.words, figure, "same-name")
            for name in (str(item.facts["surname"]),) if clinician else person.others:
                if len(name) > 1 or len(person.others) == 1:
                    self.join(("name", clinician, name), figure, "same-name")
        before = self._document.before(item, 2)
        if clinician and before[1:] == [":"] and (role := self._resources.persons.read((before[0],)).role):
            self._known[role, False, ()] = item  # "SURGEON: Dr. Lee"
        known = any(name.startswith("xxknown") for name in person.others)  # "[**Known lastname 5**]"
        introduced = known or person.gender or in_context(self._document, item, self._resources.cues["patient context"])
        named = self.who(figure) == PATIENT or (introduced and person.gender in ("", self.gender))
        if not clinician and named and self._may_be_patient(figure):
            self.join(PATIENT, figure, "patient")

    def _link_role(self, figure: Figure) -> None:
        person, item = figure.person, figure.item
        telling = person.others
        if person.role not in ("physician", "consultant", "surgeon", "therapist", "nurse", "team"):
            telling = tuple(word for word in telling if word in self._resources.cues["tells relatives apart"])
        key = (self._through(figure) + person.role, person.plural, telling)
        indefinite = not _INDEFINITE.isdisjoint((item.words[0], self._document.previous(item)))
        if indefinite or not self.join(key, figure, "same-role"):
            self._known[key] = item


def _age(words: Sequence[str]) -> tuple[int, str] | None:
    """The number and unit of "a 60-year-old man"."""
    unit = words.index("old") - 1 if "old" in words[2:] else 0
    if unit > 0 and words[unit - 1].isdecimal() and len(words[unit - 1]) <= 3 and "/" not in words:
        return int(words[unit - 1]), singular(words[unit])
    return None


def _names(figure: Figure) -> dict[object, object]:
    """The facts that a name gives. The surname is the last word of "Ann Lee, MD", and the first of "Lee, Ann"."""
    names, words = figure.person.others, figure.item.words
    if "," in words[:-1] and words[words.index(",") + 1] in names:
        names = (*names[1:], names[0])
    facts: dict[object, object] = {"name": True, "initial": names[0][0]} if len(names) > 1 else {"name": True}
    if len(names) > 1 or figure.person.gender or figure.person.category == CLINICIAN:
        facts["surname"] = names[-1]
    return facts | ({"gender": figure.person.gender} if figure.person.gender else {})
