"""The default method for personal pronouns. "He" and "she" are the patient unless the note has turned to another."""

from collections import deque
from collections.abc import Sequence

from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.person_reader import GENDERS, in_context
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.named_people import CLINICIAN, PATIENT, SERVICE, Figure, NamedPeopleLinker

_LOOK_BACK = 12  # mentions
_LAST_WORDS = 25  # of a note, among which a signature stands
_BEFORE_A_VERB = frozenset({"has", "had", "also", "then", "will", "further", "still", "now", "often", "can"})
_POSSESSORS = frozenset({"his", "her", "the", "patient", "'s", ":", "a", "one", "however", ","})


class PersonalPronounLinker:
    """Follows the pronouns through the note, once `NamedPeopleLinker` has linked the noun phrases."""

    def __init__(
        self, document: NoteWords, resources: Resources, clusters: Clusters, people: NamedPeopleLinker
    ) -> None:
        self._document = document
        self._cues = resources.cues
        self._read = resources.persons.read
        self._clusters = clusters
        self._people = people
        self._patient: set[Figure] = set()

    def link(self) -> None:
        """Link every personal pronoun that has a referent."""
        figures = self._people.figures
        earlier: deque[Figure] = deque(maxlen=_LOOK_BACK)  # the nearest first
        for figure in figures:
            pronoun = figure.person.pronoun
            if pronoun in ("i", "we"):
                self._people.join(pronoun, figure, "narrator")
            elif pronoun == "who":
                self._link_who(figure, earlier)
            elif pronoun == "they":
                self._link_they(figure, earlier)
            elif pronoun in GENDERS:
                self._link_third_person(figure, earlier)
            if self._people.who(figure) == PATIENT:
                self._patient.add(figure)
            earlier.appendleft(figure)
        self._link_addressee([figure for figure in figures if figure.person.pronoun == "you"])
        if any(figure.person.pronoun == "i" for figure in figures):
            for signature in [figure for figure in figures if self._is_signature(figure)][-1:]:
                self._people.join("i", signature, "signature")

    def _is_signature(self, figure: Figure) -> bool:
        item, document = figure.item, self._document
        if "name" not in item.facts or self._people.who(figure) not in (CLINICIAN, None):
            return False
        if in_context(document, item, self._cues["signature context"]):
            return True
        alone = not document.before(item, 1) and document.next(item) in ("", ".")
        return alone and figure.person.category == CLINICIAN and item.stop > len(document.words) - _LAST_WORDS

    def _link_addressee(self, pronouns: Sequence[Figure]) -> None:
        """One note speaks to one reader: the person after "Dear", a colleague, or the patient."""
        if not pronouns:
            return
        dear = next((f for f in self._people.figures if self._document.previous(f.item) == "dear"), None)
        if dear:
            self._people.join("you", dear, "addressee")
        colleague, patient = (
            any(in_context(self._document, figure.item, self._cues[name]) for figure in pronouns)
            for name in ("you doctor", "you patient")
        )
        for figure in pronouns:
            self._people.join(PATIENT if patient and not colleague and not dear else "you", figure, "addressee")

    def _link_who(self, figure: Figure, earlier: Sequence[Figure]) -> None:
        nouns = (f.item for f in earlier if f.item.sentence == figure.item.sentence and not f.person.pronoun)
        if noun := next(nouns, None):
            self._clusters.link(noun, figure.item, "relative-pronoun")

    def _link_they(self, figure: Figure, earlier: Sequence[Figure]) -> None:
        near = (f for f in earlier if figure.item.sentence - f.item.sentence <= 1)
        if group := next((f for f in near if f.person.plural or f.person.pronoun == "they"), None):
            self._clusters.link(group.item, figure.item, "pronoun")

    def _link_third_person(self, figure: Figure, earlier: Sequence[Figure]) -> None:
        gender = figure.person.gender
        others = [other for other in earlier if other not in self._patient and self._could_be(other, gender)]
        if not others or (gender == self._people.gender and self._is_examined(figure)):
            other = None
        elif gender != self._people.gender:
            other = self._of_other_gender(figure, others)
        else:
            other = others[0] if self._has_turned_to(figure, others[0], earlier) else None
        if other:
            self._clusters.link(other.item, figure.item, "pronoun")
        elif gender == self._people.gender or (not others and self._is_slip(figure, earlier)):
            self._people.join(PATIENT, figure, "patient")

    def _verb(self, figure: Figure) -> str:
        return next((word for word in self._document.after(figure.item, 8) if word not in _BEFORE_A_VERB), "")

    def _is_examined(self, figure: Figure) -> bool:
        """Whoever is examined, or does what a patient does, is the patient."""
        if figure.item.section in ("family", "mother") or "patient" in self._document.after(figure.item, 8):
            return False
        return figure.item.section in ("examination", "review") or self._verb(figure) in self._cues["patient verb"]

    def _is_slip(self, figure: Figure, earlier: Sequence[Figure]) -> bool:
        """A "her" in a man's note may be a slip of dictation, but may also be someone whom we did not find."""
        own = bool(earlier) and earlier[0] in self._patient and earlier[0].item.sentence == figure.item.sentence
        return own and not earlier[0].person.pronoun and figure.item.words[0] in ("his", "her")

    def _could_be(self, figure: Figure, gender: str) -> bool:
        """Whether a mention is of one person other than the patient, who may have that gender."""
        person, who = figure.person, self._people.who(figure)
        if person.plural or person.pronoun not in ("", *GENDERS) or person.gender not in ("", gender):
            return False
        return who not in (PATIENT, SERVICE) and (who is not None or bool(person.gender))

    def _of_other_gender(self, figure: Figure, others: Sequence[Figure]) -> Figure | None:
        """The last person known to have the gender, unless one who may have it was named since, and just now."""
        certain = next((other for other in others if other.person.gender), None)
        nearest = others[0] if figure.item.sentence - others[0].item.sentence <= 1 else None
        return nearest if nearest and (not certain or nearest.item.sentence > certain.item.sentence) else certain

    def _has_turned_to(self, figure: Figure, other: Figure, earlier: Sequence[Figure]) -> bool:
        """Whether a pronoun of the patient's own gender stands for `other`."""
        item, document = figure.item, self._document
        if item.sentence - other.item.sentence > 1 or other.item.section != item.section:
            return False
        subject = item.words[0] in ("he", "she")
        after = document.after(item, 8)
        verb = self._verb(figure)
        if subject and "patient" in after and "that" not in after[: after.index("patient")]:
            return True
        if subject and self._goes_on(figure, other, earlier):
            return True
        if self._people.who(other) == CLINICIAN:
            return subject and verb in self._cues["clinician verb"]
        topic = next(
            (f for f in reversed(earlier) if f.item.sentence == other.item.sentence and self._is_topic(f)), None
        )
        if not topic or not self._clusters.together(topic.item, other.item):
            return False
        return self._stays_with_relative(figure, topic, verb if subject else "", interrupted=other is not earlier[0])

    def _goes_on(self, figure: Figure, other: Figure, earlier: Sequence[Figure]) -> bool:
        """As in "Dr. Lee was paged and he is coming": a second clause keeps the subject of the first."""
        joined = other is earlier[0] and other.item.sentence == figure.item.sentence and self._is_topic(other)
        speaks = not self._cues["speech verb"].isdisjoint(self._document.after(other.item, 3))
        return joined and not speaks and self._document.previous(figure.item) in ("and", ",", ";", "but", "although")

    def _is_topic(self, figure: Figure) -> bool:
        """Whether a mention opens its sentence, other than as the possessor of another."""
        item = figure.item
        possessor = item.words[-1] in ("his", "her", "'s") or self._document.next(item) == "'s"
        before = self._document.before(item, 4)
        return not possessor and (_POSSESSORS.issuperset(before) or ":" in before)

    def _stays_with_relative(self, figure: Figure, relative: Figure, verb: str, *, interrupted: bool) -> bool:
        """A relative who speaks is speaking of the patient, so only another verb of speech is the relative's."""
        speech = self._cues["speech verb"]
        if not speech.isdisjoint(self._document.after(relative.item, 3)):
            return verb in speech and verb not in ("denies", "denied") and figure.item.sentence > relative.item.sentence
        if figure.item.section in ("family", "mother"):
            lists_relatives = any(self._is_relative(word) for word in self._document.after(figure.item, 7))
            return verb not in speech and not lists_relatives
        if not verb or interrupted:
            return False
        after = self._document.after(figure.item, 3)
        everyday = verb in self._cues["life verb"] or (after[:1] == ["is"] and after[1:2] in (["a"], ["an"]))
        ailing = any(word.isdigit() or word in ("patient", "male", "female") for word in after)
        return self._is_told_of(relative) or (
            everyday
            and not ailing
            and self._verb(relative) in self._cues["life verb"] | {"is"}
            and "here" not in self._document.after(relative.item, 3)
        )

    def _is_told_of(self, relative: Figure) -> bool:
        """Whether a sentence is about the relative's own life: "his mother is 80", but not "her son is here"."""
        after = self._document.after(relative.item, 4)
        aged = after[:1] in (["is"], ["was"]) and any(
            word.isdigit() or self._read((word,)).gender for word in after[:3]
        )
        return aged or not self._cues["life event"].isdisjoint(after[:2])

    def _is_relative(self, word: str) -> bool:
        return self._read((word,)).category == "relative"
