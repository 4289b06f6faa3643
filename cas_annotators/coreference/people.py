"""The default method for people: one patient, a narrator, and whoever else the note names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.document import Document, Item, Type
from cas_annotators.coreference.persons import GENDERS, Person
from cas_annotators.coreference.resources import Resources

PATIENT = "patient"
_COPULAS = frozenset({"is", "was", "will be", "is now", "is also", "is currently", "who is", ", who is"})
_APPOSITIONS = frozenset({"", ",", ":", "(", "name :"})
_LOOK_BACK = 12  # mentions


@dataclass(slots=True, eq=False)
class Figure:
    """A mention of a person."""

    item: Item
    person: Person


class PeopleLinker:
    """Settles who each noun phrase is, then follows the pronouns through the note."""

    def __init__(self, document: Document, resources: Resources, clusters: Clusters) -> None:
        self._document = document
        self._resources = resources
        self._cues = resources.cues
        self._clusters = clusters
        self._known: dict[object, Item] = {}  # the latest mention of each person, by what identifies that person
        self._figures: list[Figure] = []
        self._gender = ""

    def link(self, items: Sequence[Item]) -> None:
        """`items` are the note's people and pronouns, in text order."""
        read = self._resources.persons.read
        self._figures = [Figure(item, read(item.words)) for item in items if item.type is Type.PERSON and item.words]
        for figure in self._figures:
            self._record(figure)
        nouns = [figure for figure in self._figures if not figure.person.pronoun]
        for earlier, later in zip(nouns, nouns[1:], strict=False):
            self._link_neighbours(earlier, later)
        self._gender = self._patient_gender()
        for position, figure in enumerate(self._figures):
            if figure.person.pronoun:
                self._link_pronoun(figure, self._figures[max(0, position - _LOOK_BACK) : position][::-1])
            else:
                self._link_noun(figure, self._figures[position - 1] if position else None)
        self._link_introductions(items)

    def _record(self, figure: Figure) -> None:
        person, facts = figure.person, figure.item.facts
        if person.category in ("relative", "other"):
            facts["who"] = person.role
        elif person.category in ("clinician", "service"):
            facts["who"] = person.category
        elif person.category == PATIENT and not person.plural:
            facts["who"] = PATIENT
        if person.others and not person.role and person.category in ("clinician", "named"):
            facts["name"] = _surname(figure)

    def _join(self, key: object, figure: Figure, rule: str) -> bool:
        """Link a mention to the last one with the same key."""
        joined = key not in self._known or self._clusters.link(self._known[key], figure.item, rule)
        if joined:
            self._known[key] = figure.item
        return joined

    def _who(self, figure: Figure) -> object:
        known = self._known.get(PATIENT)
        return (
            PATIENT
            if known and self._clusters.together(known, figure.item)
            else self._clusters.fact(figure.item, "who")
        )

    def _link_neighbours(self, earlier: Figure, later: Figure) -> None:
        """ "Her cardiologist, Dr. Lee", and "the mother is a 30-year-old woman"."""
        gap = self._document.gap(earlier.item, later.item)
        if gap is None or earlier.person.plural or later.person.plural:
            return
        gap = gap.removesuffix("his").removesuffix("her").removesuffix("the patient 's").strip()
        if earlier.item.sentence != later.item.sentence and gap:
            return
        one_named = ("name" in earlier.item.facts) != ("name" in later.item.facts)
        if gap in _COPULAS and (one_named or later.person.category == "described"):
            self._clusters.link(earlier.item, later.item, "predicate")
        elif gap in _APPOSITIONS and one_named and earlier.item.sentence == later.item.sentence:
            listed = gap == "," and self._document.next(later.item) in ("and", "or") and "name" in earlier.item.facts
            if not listed:
                self._clusters.link(earlier.item, later.item, "apposition")

    def _patient_gender(self) -> str:
        """That of the first description of the patient or, without one, of most pronouns."""
        for figure in self._figures:
            person = figure.person
            if person.gender and not person.pronoun and self._clusters.fact(figure.item, "who") in (None, PATIENT):
                if not self._is_mother(figure):
                    return person.gender
        counts = Counter(figure.person.pronoun for figure in self._figures)
        return max(GENDERS, key=lambda gender: counts[gender])

    def _is_mother(self, figure: Figure) -> bool:
        """ "Born to a 30-year-old woman"."""
        before = self._document.before(figure.item, 14)
        return before[-1:] == ["to"] and not {"born", "delivered", "delivery", "gestation"}.isdisjoint(before)

    def _link_noun(self, figure: Figure, previous: Figure | None) -> None:
        person, who = figure.person, self._clusters.fact(figure.item, "who")
        if name := figure.item.facts.get("name"):
            self._join((person.category == "clinician", person.gender, name), figure, "same-name")
            if person.category == "named" and who is None and self._is_patient_name(figure):
                self._join(PATIENT, figure, "patient")
        elif person.category == PATIENT:
            if not person.plural and not {"other", "another"}.intersection(person.others):
                self._join(PATIENT, figure, "patient")
        elif person.category == "described":
            self._link_description(figure, who)
        elif person.category == "relative" and self._is_spouses_spouse(figure, previous):
            figure.item.facts.clear()
            self._join(PATIENT, figure, "patient")
        elif person.role:
            self._link_role(figure)

    def _is_spouses_spouse(self, figure: Figure, previous: Figure | None) -> bool:
        return False

    def _is_patient_name(self, figure: Figure) -> bool:
        """The first name that is no one else's is the patient's, if the gender fits."""
        person, name = figure.person, figure.item.facts["name"]
        if person.gender and person.gender != self._gender:
            return False
        patient = self._known.get(PATIENT)
        if patient and self._clusters.fact(patient, "name") not in (None, name):
            return False
        return self._document.previous(figure.item) not in ("by", "with", "dear", "cc") or bool(person.gender)

    def _link_description(self, figure: Figure, who: object) -> None:
        person = figure.person
        if self._is_mother(figure):
            self._join(("relative", "mother", False, ()), figure, "same-role")
        elif who in (None, PATIENT) and not person.plural and person.gender in ("", self._gender):
            young = person.role == "baby"
            if young and not self._is_about_a_child():
                self._join("child", figure, "same-role")
            elif person.role or "old" in figure.item.words or self._is_predicate(figure):
                self._join(PATIENT, figure, "patient")

    def _is_predicate(self, figure: Figure) -> bool:
        return self._document.previous(figure.item) in ("is", "was", "be")

    def _is_about_a_child(self) -> bool:
        """False in a mother's own note, where "the baby" is someone else."""
        if "child" not in self._known and "about a child" not in self._known:
            first = next(f for f in self._figures if f.person.category == "described" and not self._is_mother(f))
            ages = [int(w) for w in first.item.words if w.isdecimal() and len(w) < 4 and "year" in first.item.words]
            adult = (
                first.person.role in ("woman", "man")
                and not (ages and ages[0] < 18)
                and bool(ages or first.person.role)
            )
            delivered = not {"delivered", "of"}.isdisjoint(self._document.before(first.item, 3))
            if (adult and not {"boy", "girl", "month", "week", "day"} & set(first.item.words)) or delivered:
                return False
            self._known["about a child"] = first.item
        return "about a child" in self._known

    def _link_role(self, figure: Figure) -> None:
        person, words = figure.person, figure.item.words
        key = (person.category, person.role, person.plural, tuple(w for w in person.others if w in _TELLING))
        if person.category in ("clinician", "service") and person.role in ("physician", "consultant", "team"):
            key = (*key[:3], person.others)
        indefinite = words[0] in ("a", "an", "another", "one") or self._document.previous(figure.item) in (
            "a",
            "an",
            "one",
        )
        if indefinite or not self._join(key, figure, "same-role"):
            self._known[key] = figure.item

    def _link_pronoun(self, figure: Figure, earlier: Sequence[Figure]) -> None:
        pronoun = figure.person.pronoun
        if pronoun in ("i", "we"):
            self._join(pronoun, figure, "narrator")
        elif pronoun == "you":
            self._link_addressee(figure)
        elif pronoun == "who":
            near = earlier and self._document.gap(earlier[0].item, figure.item, 2) in ("", ",", "(")
            if near:
                self._clusters.link(earlier[0].item, figure.item, "relative-pronoun")
            elif own := [f for f in earlier if f.item.sentence == figure.item.sentence and not f.person.pronoun]:
                self._clusters.link(own[0].item, figure.item, "relative-pronoun")
        elif pronoun == "they":
            near_ones = (f for f in earlier if figure.item.sentence - f.item.sentence <= 1)
            plural = [f.item for f in near_ones if f.person.plural or f.person.pronoun == "they"]
            self._clusters.link_first(figure.item, plural[:1], "pronoun")
        elif other := self._other_referent(figure, earlier):
            self._clusters.link(other.item, figure.item, "pronoun")
        elif pronoun == self._gender or not any(self._could_be(f, pronoun) for f in earlier):
            self._join(PATIENT, figure, "patient")

    def _link_addressee(self, figure: Figure) -> None:
        letter = any(
            self._document.previous(f.item) == "dear" and f.person.category == "clinician" for f in self._figures[:8]
        )
        if letter:
            dear = next(f for f in self._figures[:8] if self._document.previous(f.item) == "dear")
            self._clusters.link(dear.item, figure.item, "addressee")
        elif figure.item.section in ("instructions", "plan", "medications"):
            self._join(PATIENT, figure, "patient")
        else:
            self._join("you", figure, "addressee")

    def _could_be(self, figure: Figure, gender: str) -> bool:
        """Whether a mention is of one person other than the patient, who may have that gender."""
        person = figure.person
        if person.plural or person.pronoun not in ("", *GENDERS) or person.gender not in ("", gender):
            return False
        return self._who(figure) != PATIENT and (
            bool(person.pronoun) or self._who(figure) is not None or bool(person.gender)
        )

    def _other_referent(self, figure: Figure, earlier: Sequence[Figure]) -> Figure | None:
        """Who a "he" or "she" is, if not the patient."""
        gender, item = figure.person.gender, figure.item
        others = [f for f in earlier if self._could_be(f, gender)]
        if not others:
            return None
        if gender != self._gender:
            certain = [f for f in others if f.person.gender]
            nearest = others[0] if item.sentence - others[0].item.sentence <= 1 else None
            return (
                certain[0]
                if certain and not (nearest and nearest.item.sentence > certain[0].item.sentence)
                else nearest
            )
        other = others[0]
        distance = item.sentence - other.item.sentence
        if distance > 1 or other.item.section != item.section:
            return None
        verb = next(
            (w for w in self._document.after(item, 3) if w not in ("has", "had", "also", "then", "is", "was")), ""
        )
        subject = item.words[0] in ("he", "she")
        if self._who(other) == "clinician":
            passive = self._document.next(item) in ("is", "was") or "been" in self._document.after(item, 2)
            return (
                other if subject and not passive and verb in self._cues["clinician verb"] and verb != "felt" else None
            )
        if other is not earlier[0] or not self._is_subject(other):
            return None
        return self._same_gender_relative(figure, other, distance, verb)

    def _is_subject(self, figure: Figure) -> bool:
        before = self._document.before(figure.item, 4)
        return all(word in ("his", "her", "the", "patient", "'s", ":") for word in before) or before[-1] in (
            ":",
            "and",
            ",",
        )

    def _same_gender_relative(self, figure: Figure, other: Figure, distance: int, verb: str) -> Figure | None:
        """A relative who speaks is speaking of the patient; otherwise the topic stays with the relative."""
        item = figure.item
        if item.section in ("family", "mother"):
            return other
        speaks = not self._cues["speech verb"].isdisjoint(self._document.after(other.item, 3))
        if speaks:
            return other if verb in self._cues["speech verb"] and item.words[0] in ("he", "she") else None
        if item.words[0] in ("he", "she") and not other.person.pronoun:
            return (
                other if not {"died", "is", "had", "passed"}.isdisjoint(self._document.after(other.item, 1)) else None
            )
        return None

    def _link_introductions(self, items: Sequence[Item]) -> None:
        """ "This is a 60-year-old man", and the narrator's signature."""
        for pronoun, noun in zip(items, items[1:], strict=False):
            if (
                pronoun.words == ("this",)
                and noun.type is Type.PERSON
                and self._document.gap(pronoun, noun) in _COPULAS
            ):
                self._clusters.link(pronoun, noun, "predicate")
        if narrator := self._known.get("i"):
            signed = (f.item for f in reversed(self._figures) if self._is_signature(f))
            self._clusters.link_first(narrator, list(signed)[:1], "signature")

    def _is_signature(self, figure: Figure) -> bool:
        if "name" not in figure.item.facts or figure.person.category != "clinician":
            return False
        before = " ".join(self._document.words[max(0, figure.item.first - 5) : figure.item.first])
        return any(closing in before for closing in self._cues["closing"])


_TELLING = frozenset(
    {"maternal", "paternal", "older", "younger", "oldest", "youngest", "half", "other", "foster", "great"}
)


def _surname(figure: Figure) -> str:
    """The last name of "Ann Lee, MD", and the first of "Lee, Ann"."""
    names, words = figure.person.others, figure.item.words
    if "," in words[:-1] and words[words.index(",") + 1] in names:
        return names[0]
    return names[-1]
