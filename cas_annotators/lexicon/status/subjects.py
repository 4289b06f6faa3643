"""Work out whom each stretch of a sentence is about."""

from collections.abc import Callable

from cas_annotators.lexicon.status.claims import FAMILY, PATIENT, SUBJECT, Claim, Claims
from cas_annotators.lexicon.status.people import (
    Person,
    Use,
    acts_on_own,
    is_a_bare_name,
    is_the_patient_to,
    person_at,
    skip_insertion,
    use_of,
)
from cas_annotators.lexicon.status.roles import PEOPLE, Role
from cas_annotators.lexicon.status.sentence import Sentence
from cas_annotators.text.marks import GAP

NAMES_SOMEONE = PEOPLE | {Role.FAMILY, Role.FAMILY_AFTER, Role.PATIENT, Role.SELF}
_BEFORE_A_LABEL = frozenset({Role.OPEN, Role.COLON, Role.COMMA})
_LINKS = _BEFORE_A_LABEL | {Role.IN, Role.IS, Role.TELLS, Role.AFFIRMED, Role.OWNS, Role.AFFIRMED_AFTER}
_ENDS_A_LIST = PEOPLE | {Role.VERB, Role.STOP, Role.FAMILY, Role.FAMILY_AFTER, Role.CURRENT}
_NOT_THEIRS: dict[Role | None, str] = {Role.MAN: "her", Role.WOMAN: "his"}
_TOLD = frozenset({"that", "he", "she", "his", "her", "him", "the", "a", "an", "some"})
_SUBORDINATES = frozenset(
    {"although", "though", "when", "while", "if", "because", "since", "as", "whenever", "after", "like", "unlike"}
)


class Subjects:
    """Follows the person whom a sentence is about, from cue to cue."""

    def __init__(
        self, sentence: Sentence, stretches: list[Claims], *, family_section: bool, sex: Callable[[], Role | None]
    ) -> None:
        self._sentence, self._stretches, self._family, self._sex = sentence, stretches, family_section, sex
        self._claim: Claim | None = None
        self._topic: Person | None = None
        self._teller: Person | None = None
        self._possessor: Claim | None = None
        self._is_an_item = False  # the open "family history of" stands in a list of the patient's own problems
        self._is_an_object = False  # no later verb is the topic's
        self._insertion = -1  # the last cue between the topic and its verb
        self.last: Person | None = None  # the last person named, whatever they do

    def settle(self, parts: list[range], earlier: Person | None) -> None:
        """Add the subject to each stretch that has a clear one. `earlier` is the last person of the sentence before."""
        self.last = earlier
        sentence, named = self._sentence, False
        subordinate = sentence.word(sentence.word(0) == "even") in _SUBORDINATES
        for clause in parts:
            for i in clause:
                cue = sentence.cues[i]
                if i <= self._insertion:
                    pass
                elif subordinate and (Role.COMMA in cue.roles or (cue.gap and cue.has(Role.HE, Role.SHE))):
                    # "when his father is away, the colic is worse", "since her mother's death she has had insomnia"
                    subordinate, self._claim, self._topic = False, None, None
                elif Role.FAMILY in cue.roles:
                    self._is_an_item = not self._claim and i > 1 and sentence.touches(i, {Role.COMMA})
                    self._is_an_item &= Role.NEGATED not in sentence.roles
                    self._claim, self._topic = cue.claim(FAMILY), None
                elif Role.FAMILY_AFTER in cue.roles:
                    self._claim_behind(clause, i, cue.claim(FAMILY))
                elif self._names_patient(i):
                    self._claim, self._topic = cue.claim(PATIENT), None
                elif not PEOPLE.isdisjoint(cue.roles):
                    self._meet(clause, i)
                    named = True
                elif Role.HE in cue.roles or Role.SHE in cue.roles:
                    named |= self._follow_pronoun(i)
                elif self._claim and self._claim.value != PATIENT and not self._family and self._leaves(clause, i):
                    self._claim, self._topic = None, None
                if claim := self._possessor or self._claim:
                    self._stretches[i + 1][SUBJECT], self._possessor = claim, None
        if not named:
            self.last = None

    def _names_patient(self, i: int) -> bool:
        sentence, cue = self._sentence, self._sentence.cues[i]
        if Role.SELF in cue.roles:
            return not (
                self._topic and sentence.touches(i, PEOPLE | {Role.HE, Role.SHE, Role.THAT})
            )  # "her mother herself"
        if Role.PATIENT not in cue.roles or sentence.touches(i, {Role.BESIDE, Role.IN}):
            return False
        if sentence.touches(i + 1, {Role.PATIENT}) and sentence.cues[i + 1].has(*PEOPLE):  # "the patient's mother"
            return False
        # Under FAMILY HISTORY, "the patient has gout" is the patient's, but "the patient denies gout" is not.
        has = sentence.word(cue.stop) == "has" and sentence.roles.isdisjoint((Role.NEGATED, Role.HISTORICAL))
        return has or not self._family

    def _meet(self, clause: range, i: int) -> None:
        sentence, cue = self._sentence, self._sentence.cues[i]
        person, use = person_at(sentence, i), use_of(sentence, i)
        told_of = self._teller and not self._family and is_the_patient_to(self._teller, person)
        if use is Use.IS_THE_PATIENT or (told_of and person.owner in (None, self._teller and self._teller.sex)):
            return
        if self._family and Role.OTHER_PERSON in cue.roles:  # "Children: asthma"
            return
        if self.last and sentence.touches(i, {Role.IS}) and Role.DONOR in cue.roles:  # "her son will be the donor"
            return
        self.last = person
        in_a_history = self._family or (self._claim is not None and self._claim.value == FAMILY)
        ends = cue.closing or sentence.word(cue.stop)[0].isdigit()
        in_a_column = cue.gap and GAP.search(sentence.text, sentence.ends[max(0, cue.first - 2)], cue.begin)
        labels = use is not Use.OWNS and (in_a_column or sentence.touches(i, _BEFORE_A_LABEL)) and self._ends_item(i)
        if sentence.touches(i, {Role.IN}) or labels or (in_a_history and ends and use is Use.PASSES and cue.gap):
            self._claim_behind(clause, i, person.claim)
        opens = use is not Use.TELLS and sentence.touches(i + 1, PEOPLE) and Role.OPEN in sentence.cues[i + 1].roles
        if opens and is_a_bare_name(sentence, i + 1):
            for stretch in self._stretches[i + 2 : max(i + 2, skip_insertion(sentence, i)) + 1]:
                stretch[SUBJECT] = person.claim  # "father (stroke)"
        possesses = use is Use.NAMES and sentence.word(cue.stop) == "'s" and not in_a_history
        if possesses and (sentence.touches(i, {Role.BESIDE}) or not self._is_labelled(i)):
            self._possessor = person.claim  # only of the next phrase: "bitten by his brother's dog and has a rash"
        elif use is Use.OWNS or (use is Use.NAMES and (in_a_history or self._is_labelled(i))):
            self._claim, self._topic, self._insertion = person.claim, person, skip_insertion(sentence, i)
            self._is_an_object = cue.first > 1 and sentence.word(cue.stop) in ("with", "w", "w/", "'s")
            self._is_an_object &= bool(cue.gap) or sentence.touches(i, {Role.BESIDE, Role.CONDITIONAL})
        elif use is Use.PASSES and not self._claim and acts_on_own(sentence, i, person):
            self._possessor = person.claim
        elif use is Use.TELLS and not self._family and (not self._claim or self._topic):
            self._claim, self._topic, self._teller = cue.claim(PATIENT), None, person
        elif self._topic and not in_a_history and not sentence.touches(i, {Role.BESIDE, Role.IN}):
            self._claim, self._topic = None, None

    def _is_labelled(self, i: int) -> bool:
        sentence, roles = self._sentence, self._sentence.cues[i].roles
        return Role.DONOR in roles or (Role.RELATIVE in roles and is_a_bare_name(sentence, skip_insertion(sentence, i)))

    def _ends_item(self, i: int) -> bool:
        cues = self._sentence.cues
        ends = i + 1 == len(cues) or not {Role.CLOSE, Role.SEPARATOR, Role.STOP}.isdisjoint(cues[i + 1].roles)
        return ends and (cues[i].closing or self._sentence.word(cues[i].stop)[0].isdigit())

    def _follow_pronoun(self, i: int) -> bool:
        """Settle whom "he" or "she" stands for, and return whether it is someone else than the patient."""
        sentence, cue = self._sentence, self._sentence.cues[i]
        sex = Role.WOMAN if Role.SHE in cue.roles else Role.MAN
        person = self._topic or self.last
        fits = person is not None and person.sex in (sex, None)
        patient = (person.owner or self._sex()) if person else None
        if person and fits and sentence.words[cue.first] != "him" and self._is_surely(person, i, sex, patient):
            owns = self._family or use_of(sentence, i) is Use.OWNS
            self._claim, self._topic = (person.claim, person) if owns else (None, None)
            return True
        if self._family or not self._claim:
            return False
        opens = sentence.touches(i, {Role.SEPARATOR, Role.STOP})
        if self._topic and (
            not fits or sentence.touches(i, {Role.CONTRAST})
        ):  # "her mother had gout, but she has none"
            self._claim, self._topic = cue.claim(PATIENT), None
        elif opens and (not self._topic or patient is sex):
            self._claim, self._topic = None, None
        return bool(self._topic)

    def _is_surely(self, person: Person, pronoun: int, sex: Role, patient: Role | None) -> bool:
        """Whether a pronoun that fits `person` cannot well be the patient's."""
        if patient is None:
            return person.is_subject and person.sex is sex and not self._topic
        herself = self._sentence.word(self._sentence.cues[pronoun].stop) in ("herself", "himself")
        return patient is not sex or (herself and person.is_subject and not self._topic and self._claim is not None)

    def _leaves(self, clause: range, i: int) -> bool:
        """Whether the sentence turns from a relative to the patient's own complaint or history."""
        sentence, cue = self._sentence, self._sentence.cues[i]
        others = _NOT_THEIRS.get(self._topic.sex if self._topic else None)
        if i == clause.start and sentence.word(cue.stop) in ("the", "i", "we", "you", others):
            return True
        if Role.TELLS in cue.roles and sentence.touches(i, {Role.SEPARATOR}) and sentence.word(cue.stop) in _TOLD:
            return True  # "her sister, who is a nurse, noticed a rash"
        self._is_an_object &= Role.THAT not in cue.roles  # "a brother with asthma who smokes and has gout"
        if self._is_an_object and cue.has(Role.VERB, Role.CURRENT) and sentence.touches(i, {Role.SEPARATOR}):
            return True  # "cares for her husband with dementia, reports insomnia"
        if Role.CURRENT in cue.roles and Role.VERB in cue.roles:
            return not self._topic or cue.gap > 0 or sentence.touches(i, {Role.COMMA})
        if not self._topic and (
            (self._is_an_item and Role.COMMA in cue.roles)
            or (Role.CURRENT in cue.roles and sentence.touches(i, {Role.SEPARATOR}))
        ):
            return True
        return not self._topic and (
            sentence.words[cue.first] == "who"
            or (Role.VOUCHES in cue.roles and Role.HISTORICAL in cue.roles and sentence.touches(i, {Role.SEPARATOR}))
        )

    def _claim_behind(self, clause: range, i: int, claim: Claim) -> None:
        """As in "diabetes in her mother" and "diabetes (mother)"."""
        cues, first, start = self._sentence.cues, clause.start, i
        while start > first and self._sentence.touches(start, _LINKS):
            start -= 1
        if start == first and start < i and Role.COLON in cues[start].roles:
            first = 0  # "diabetes: mother"
        for j in range(start, first - 1, -1):
            self._stretches[j][SUBJECT] = claim
            if (j and not _ENDS_A_LIST.isdisjoint(cues[j - 1].roles)) or (j == first + 1 and first):
                return
