"""What depends on the mention itself: its own words, the words that touch it, and the kind of thing that it names."""

import re
from collections.abc import Sequence

from cas_annotators.lexicon.status.claims import (
    ALLERGY,
    CONDITIONAL,
    FAMILY,
    HISTORICAL,
    NEGATED,
    NEGATIVE_RESULT,
    PERHAPS_FAMILY,
    PREVENTED,
    QUIET,
    SUBJECT,
    UNCERTAIN,
    Claim,
    Claims,
    holds,
)
from cas_annotators.lexicon.status.people import Use, person_at, use_of
from cas_annotators.lexicon.status.roles import PEOPLE, Role
from cas_annotators.lexicon.status.sentence import Cue, Roles, Sentence
from cas_annotators.note import Kind, Span

_PROBLEMS = (Kind.DISORDER, Kind.FINDING)
_TESTS = (Kind.TEST, Kind.LAB, Kind.PROCEDURE)
_JOINS = frozenset({"and", "or", "/", "&"})
_TRAILING = frozenset(
    {Role.NEGATED_LAST, Role.UNCERTAIN_LAST, Role.CONDITIONAL_LAST, Role.HISTORICAL_LAST, Role.ALLERGY_LAST}
)
_BEFORE_AN_OBJECT = frozenset({"of", "or", "nor", ",", "and", "for", ":"})
_BY_MEANS_OF = frozenset({"on", "upon", "with", "by", "at", "to", "in"})
_VISITS = frozenset({"follow", "followup", "f/u", "recheck", "management", "control", "visit", "teaching"})
_POSSESSIVE = frozenset({"the", "his", "her", "'s"})
_PARENTS = {"maternal": "mother", "paternal": "father"}
_NEXT_COLUMN = re.compile(r"\w(?: {4,}+|\t++)(?!\s)")
# A form's "N" ends its line, or another question and answer follow it. Not so in "headache N/V" or "cancer N stage".
_ANSWER_N = re.compile(r" ?[-/ ] ?(N)(?= *(?:[\r\n]|\Z)|[,;]?[ \t]+[A-Za-z][\w ]{1,30}[-/ ]+[YN](?![\w/]))")
_ANSWER_Y = re.compile(r"[-/ ]Y(?![\w/-])")
_GENE = re.compile(r"(?!h[is]v)[a-z]{2,4}\d")  # "flt3"
_ADJECTIVES = ("al", "ic", "ac", "ive", "ous")
_NEAR = 3  # words
_FAR = 40


class Surroundings:
    """A mention in its sentence."""

    __slots__ = ("_begin", "_end", "_first", "_fragments", "_given", "_sentence", "_stop", "_stretch")

    def __init__(self, sentence: Sentence, fragments: Sequence[Span], kind: Kind | None) -> None:
        self._sentence, self._fragments, self._given = sentence, fragments, kind
        self._begin, self._end = fragments[0][0], fragments[-1][1]
        self._first, self._stop = sentence.covering(self._begin, self._end)
        self._stretch = sentence.stretch(self._begin)

    def refine(self, claims: Claims) -> None:
        """Make the claims of the mention's stretch true of the mention."""
        for attribute in (NEGATED, UNCERTAIN, CONDITIONAL) if claims else ():
            if holds(claims, attribute) and self._is_missed_by(claims[attribute], attribute):
                del claims[attribute]
        self._heed_words_before(claims)
        self._heed_own_words(claims)
        if (answer := _ANSWER_N.match(self._sentence.text, self._end)) and self._is_asked_about():
            claims[NEGATED] = Claim(True, *answer.span(1))
        if not _TRAILING.isdisjoint(self._sentence.roles):
            self._heed_words_after(claims)
        if claims:
            self._settle_by_kind(claims)

    def _settle_by_kind(self, claims: Claims) -> None:
        """Turn the claims that depend on what the mention names into those of a status, or drop them."""
        if (quiet := claims.pop(QUIET, None)) and self._named() is not Kind.DISORDER:  # "Asthma: no recent episodes"
            claims[NEGATED] = quiet
        if (
            (prevented := claims.pop(PREVENTED, None))
            and self._sentence.word(self._stop) in ":-"
            and self._is_a_problem()
        ):
            claims[CONDITIONAL] = prevented
        if (result := claims.pop(NEGATIVE_RESULT, None)) and self._takes_result(result):
            claims |= {NEGATED: result, UNCERTAIN: result._replace(value=False)}
        if (
            (allergy := claims.pop(ALLERGY, None))
            and not holds(claims, NEGATED)
            and self._is_allergen_or_reaction(allergy)
        ):
            claims[CONDITIONAL] = allergy
        if (family := claims.pop(PERHAPS_FAMILY, None)) and self._may_be_a_relatives():
            claims.setdefault(SUBJECT, family)

    def _named(self) -> Kind:
        """What the mention's head word names."""
        return self._sentence.guess(" ".join(self._sentence.text[begin:end] for begin, end in self._fragments))

    def _is_a_problem(self) -> bool:
        named = self._named()
        return named in _PROBLEMS or (named in (Kind.OTHER, Kind.ANATOMY) and self._given in _PROBLEMS)

    def _is_asked_about(self) -> bool:
        """Whether an "N" after the mention means no. With no "Y" near it, "gait N" is a normal gait."""
        in_a_form = _ANSWER_Y.search(self._sentence.text, max(0, self._begin - _FAR * 2), self._end + _FAR * 2)
        if in_a_form:
            return self._is_a_problem()
        return self._named() in _PROBLEMS and not self._sentence.is_a(self._stop - 1, Role.FACULTY)

    def _is_missed_by(self, claim: Claim, attribute: str) -> bool:
        """Whether a cue's scope only passes over the mention."""
        sentence, roles = self._sentence, self._sentence.roles_of(claim)
        if not roles:
            return False
        if claim.end > self._begin:
            if Role.TWO_SIDED in roles:  # "chest pain cardiac vs gastric"
                return sentence.word(self._stop).endswith(_ADJECTIVES) and sentence.ends[self._stop] < claim.begin
            return Role.LACK in roles and claim.end <= self._end  # "bowel sounds are absent" is a finding
        if _NEXT_COLUMN.search(sentence.text, claim.end, min(self._begin, claim.end + _FAR * 2)):
            return True
        if attribute == NEGATED and sentence.is_a(self._first - 1, Role.FRESH) and self._follows_a_problem(claim):
            return True
        if attribute == CONDITIONAL and Role.IF not in roles and self._is_followed_up():
            return True
        if Role.PROBLEMS_ONLY in roles and self._is_beside_the_point(claim):
            return True
        if attribute == NEGATED and Role.VERBAL not in roles and self._is_how_it_was_sought(claim):
            return True
        if Role.NEGATED_NEXT in roles:  # "negative colonoscopy"
            return self._named() in _TESTS
        if attribute == UNCERTAIN and Role.WORRY in roles and self._named() is Kind.FINDING:  # "worried about snoring"
            return True
        return not (attribute == CONDITIONAL and Role.RECURS in sentence.roles) and self._is_taken_for_known(roles)

    def _follows_a_problem(self, claim: Claim) -> bool:
        """As in "no erythema mild tenderness", where a comma is left out."""
        at = self._first - 2
        return at >= 0 and self._sentence.begins[at] >= claim.end and self._sentence.names_a_problem(at)

    def _is_followed_up(self) -> bool:
        """As in "monitor for known gout" and "return for gout follow-up"."""
        return self._sentence.word(self._first - 1) == "known" or self._sentence.word(self._stop) in _VISITS

    def _is_beside_the_point(self, claim: Claim) -> bool:
        """As the drug in "p.r.n. and Dilaudid", or the disease in "exposed to a friend with measles"."""
        cues = self._sentence.cues[max(self._sentence.stretch(claim.end), self._stretch - _NEAR) : self._stretch]
        is_known = self._given is not None or self._named() is not Kind.OTHER
        return (is_known and not self._is_a_problem()) or any(cue.has(*PEOPLE) for cue in cues)

    def _is_how_it_was_sought(self, claim: Claim) -> bool:
        """As in "no thrill on palpation", which did take place."""
        sentence, before = self._sentence, self._first - 1
        follows_an_object = (
            sentence.word(before) in _BY_MEANS_OF and before > 0 and sentence.ends[before - 1] > claim.end
        )
        return follows_an_object and (self._given in _TESTS or self._named() in _TESTS)

    def _is_taken_for_known(self, roles: Roles) -> bool:
        """What is "the" or "his" exists, unless it is the cue's own object: "cannot recall the fall"."""
        sentence = self._sentence
        before = sentence.cues[self._stretch - 1] if self._stretch else None
        floor = before.stop if before else 0
        if before and sentence.words[before.first] == "known" and sentence.word(before.first - 1) in _POSSESSIVE:
            return True
        for i in range(self._first, max(floor, self._first - _NEAR) - 1, -1):
            if sentence.is_a(i, Role.DEFINITE) or (
                i == floor and sentence.word(i) == "'s" and before and Role.PATIENT in before.roles
            ):
                if (Role.CONDITIONAL in roles and sentence.word(i - 1) != "of") or sentence.words[i - 2 : i] == [
                    "treated",
                    "for",
                ]:
                    return True
                if before and i == floor and before.roles == roles:
                    return Role.THAT in roles or Role.WORRY in roles or sentence.word(i - 1) == "that"
                if before and i == floor and Role.PERSISTS in before.roles:  # "to prevent worsening of his gout"
                    return True
                if sentence.word(i - 1) == "of" and i - 2 >= floor and Role.NEGATED in roles:
                    return not sentence.is_a(i - 2, Role.TOKEN_OF) and self._is_a_problem()
                return not (
                    (before and i == floor and Role.HAS in before.roles) or sentence.word(i - 1) in _BEFORE_AN_OBJECT
                )
            if i < self._first and sentence.word(i) == "of":
                break
        return False

    def _heed_words_before(self, claims: Claims) -> None:
        sentence, first = self._sentence, self._first
        for cue in sentence.cues[max(0, self._stretch - 2) : self._stretch]:
            if (
                Role.VOUCHES in cue.roles
                and first - cue.stop < _NEAR
                and all(map(str.isalnum, sentence.words[cue.stop : first]))
            ):
                claims.setdefault(NEGATED, cue.claim(False))
        if sentence.word(first - 1) == "non":
            claims[NEGATED] = Claim(True, sentence.begins[first - 1], sentence.ends[first - 1])

    def _heed_own_words(self, claims: Claims) -> None:
        """A mention may hold its own cue: "possible pneumonia", "no guarding"."""
        sentence, word = self._sentence, self._sentence.word(self._first)
        at = self._first - (word not in _PARENTS)
        if (parent := _PARENTS.get(sentence.word(at))) and self._stop - at > 1:
            claims.setdefault(SUBJECT, Claim(FAMILY, sentence.begins[at], sentence.ends[at], True, parent))
        if self._stretch == len(sentence.cues):
            return
        cue = sentence.cues[self._stretch]
        is_adjective = cue.first == self._stop == self._first + 1 and word.endswith("ic")
        is_result = cue.first == self._stop + 1 and sentence.word(self._stop) in ("positive", "pos")
        if (is_adjective and Role.RELATIVE in cue.roles) or (is_result and cue.has(*PEOPLE) and cue.closing):
            if use_of(sentence, self._stretch) is not Use.IS_THE_PATIENT:  # "infant of a diabetic mother"
                claims[SUBJECT] = person_at(sentence, self._stretch).claim
            return
        if cue.begin != self._begin or cue.end >= self._end:
            return
        fails_to = Role.VERBAL in cue.roles and sentence.word(cue.stop).endswith("ing")  # "not eating" is a finding
        if Role.NEGATED in cue.roles and not cue.has(Role.LACK, Role.NEGATED_NEXT) and not fails_to:
            claims[NEGATED] = cue.claim(True)
        if Role.UNCERTAIN in cue.roles and not holds(claims, NEGATED):
            claims |= {UNCERTAIN: cue.claim(True), NEGATED: cue.claim(False)}
        if cue.has(Role.HISTORICAL, Role.FAMILY):
            claims[HISTORICAL] = cue.claim(True)
        if Role.FAMILY in cue.roles:
            claims[SUBJECT] = cue.claim(FAMILY)

    def _heed_words_after(self, claims: Claims) -> None:
        """A cue may end the mention's own phrase: "seizure-free", "DVT/PE prophylaxis", "penicillin allergy"."""
        cue = self._next_cue()
        if not cue:
            return
        touches = cue.first == self._stop
        if Role.NEGATED_LAST in cue.roles and (touches or cue.closing):
            claims[NEGATED] = cue.claim(True)
        if Role.UNCERTAIN_LAST in cue.roles and self._sentence.word(cue.stop) in ".,;)" and self._is_a_problem():
            claims[UNCERTAIN] = cue.claim(True)
        if Role.HISTORICAL_LAST in cue.roles and touches:
            claims[HISTORICAL] = cue.claim(True)
        looks_ahead = Role.PROBLEMS_ONLY in cue.roles and not cue.closing  # "pain prn morphine"
        if Role.CONDITIONAL_LAST in cue.roles and not looks_ahead and self._given not in (Kind.DRUG, Kind.ANATOMY):
            if self._named() in (*_PROBLEMS, Kind.OTHER) or (self._given in _PROBLEMS and self._named() in _TESTS):
                claims[CONDITIONAL] = cue.claim(True)
        elif Role.ALLERGY_LAST in cue.roles and Kind.DRUG in (self._given, self._named()):
            claims[ALLERGY] = cue.claim(True)

    def _next_cue(self) -> Cue | None:
        """The cue right after the mention, or after a few more words that are joined to it."""
        sentence, stop = self._sentence, self._stop
        i = sentence.stretch(self._end)
        for cue in sentence.cues[i : i + _NEAR]:
            if cue.first >= stop and not cue.has(Role.AND, Role.OR):
                joined = sentence.word(stop) in _JOINS and cue.gap > 0 and cue.first - stop <= _NEAR
                return cue if cue.first == stop or joined else None
        return None

    def _takes_result(self, result: Claim) -> bool:
        """Whether "negative" speaks of this problem, and not of a marker after it: "breast cancer, HER2 negative"."""
        if not self._is_a_problem():
            return False
        sentence, classes = self._sentence, self._sentence.listed.words
        at = sentence.covering(result.begin, result.end)[0]
        words = sentence.words[self._stop : min(at, self._stop + _FAR)]
        hyphenated = sentence.text[result.begin - 1] == "-" and any(map(str.isalpha, words))  # "culture-negative"
        cultured = words == ["culture"] and sentence.word(self._stop - 1).endswith(("itis", "sepsis"))
        worked_up = words[:1] == ["workup"] and self._named() is Kind.FINDING  # "syncope workup negative"
        if (
            hyphenated
            or cultured
            or worked_up
            or not classes[Role.MARKER].isdisjoint(words)
            or any(map(_GENE.fullmatch, words))
        ):
            return False
        if "(" in words[1:] and ")" in words:  # "delirium screen (CAM):"
            del words[words.index("(") : words.index(")") + 1]
        rest = [w for w in words if w not in classes[Role.TEST_WORD] and w not in classes[Role.ANSWER_FILLER]]
        if all(
            len(part) == 1 for word in rest for part in word.split("&") if part
        ):  # only marks and letters: "influenza A/B:"
            return len(words) < 2 or words[0] not in (",", "(")
        if rest[0] in _JOINS or (rest[0] == "," and not _JOINS.isdisjoint(rest)):
            return True
        return "for" in sentence.words[max(0, self._first - _NEAR) : self._first] and "," not in rest  # "workup for"

    def _is_allergen_or_reaction(self, allergy: Claim) -> bool:
        """Not the allergy itself, nor the next item of "allergy to dust, asthma and gout"."""
        sentence = self._sentence
        if any(sentence.is_a(i, Role.NAMES_ALLERGY) for i in range(self._first, min(self._stop, self._first + _FAR))):
            return False
        if not sentence.roles_of(allergy) or self._named() not in _PROBLEMS:
            return True
        between = sentence.words[
            max(self._first - _FAR, sentence.covering(allergy.begin, allergy.end)[1]) : self._first
        ]
        return "," not in between or "(" in between or not sentence.listed.words[Role.REACTS].isdisjoint(between)

    def _may_be_a_relatives(self) -> bool:
        """Whether it is a disease in a sentence of a joined history that names neither the patient nor a habit."""
        sentence = self._sentence
        own = not sentence.roles.isdisjoint((Role.PATIENT, Role.HE, Role.SHE)) or sentence.count(Role.HABIT)
        return not own and self._named() is Kind.DISORDER
