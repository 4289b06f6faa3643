"""Who a person of a sentence is, and whether they have what follows, or only report, visit or treat."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

from cas_annotators.lexicon.status.claims import DONOR, FAMILY, OTHER, Claim
from cas_annotators.lexicon.status.roles import PEOPLE, Role
from cas_annotators.lexicon.status.sentence import Sentence
from cas_annotators.note import Kind
from cas_annotators.text import Analysis

_SIDES = {"maternal": "maternal", "mat": "maternal", "paternal": "paternal", "pat": "paternal"}
_POSSESSORS = {"his": Role.MAN, "her": Role.WOMAN}
_PRONOUNS = _POSSESSORS | {"he": Role.MAN, "him": Role.MAN, "she": Role.WOMAN}
_PASSED = frozenset({Role.IS, Role.VERBAL, Role.THAT, Role.AND, Role.SELF}) | PEOPLE
_LABELS = frozenset(
    {Role.OWNS, Role.WITH, Role.COLON, Role.HISTORICAL, Role.AFFIRMED, Role.HAS, Role.CERTAIN, Role.UNCERTAIN}
)
_RESUMES = (Role.VERB, Role.HAS, Role.OWNS, Role.TELLS, Role.COLON, Role.WITH)
_AGES = frozenset({"old", "yo", "y/o", "y.o", "restrained", "unrestrained"})
_OBJECTS = frozenset(
    {"a", "an", "the", "his", "her", "him", "them", "it", "to", "that", "up", "about", "re", "some", "us", "me"}
)
_BEFORE_A_THOUGHT = frozenset({"about", "that", "to", "when", "if", "whether", "how", "why", "what", "re"})
_ABOUT = frozenset({"of", "for", "with", "about", "re", "since", "on", "over", "by"})
_RECORDS = frozenset({"history", "hx", "death", "diagnosis", "side", "family", "illness", "labs", "test", "screen"})
_LONGEST_OBJECT = 5  # words
_LONGEST_SUBJECT = 8  # in cues
_STATED_SEX = re.compile(
    r"(?:\bold|\by[/.]?o\.?|\d ?yo?|\b(?:sex|gender):)\s+(?:[\w-]+\s+){0,2}?"
    r"(?:(m|male|man|boy|gentleman)|f|female|woman|girl|lady)\b|\b\d\d ?(?:(m)|f)\b(?= (?:with|w/|p/w|h/o|s/p|who))"
    r"|\b(?:(mr)|mrs|ms)\b\.? (?=[\w\[])",
    re.IGNORECASE,
)
_OPENING = 1500  # characters in which the patient is introduced


class Use(Enum):
    """What a sentence does with a person."""

    OWNS = auto()  # "mother has gout"
    NAMES = auto()  # "mother gout"
    TELLS = auto()  # "mother reports a fever"
    PASSES = auto()  # "seen with her mother", "mother applied a cream"
    IS_THE_PATIENT = auto()  # "a 40-year-old mother"


@dataclass(frozen=True, slots=True)
class Person:
    """Someone other than the patient."""

    claim: Claim
    sex: Role | None
    owner: Role | None  # the patient's sex, as "his mother" shows it
    is_subject: bool  # of the sentence


def person_at(sentence: Sentence, i: int) -> Person:
    """The person that cue `i` names."""
    cue = sentence.cues[i]
    before = sentence.words[max(0, cue.first - 3) : cue.first + 1]
    subject = FAMILY if Role.RELATIVE in cue.roles else DONOR if Role.DONOR in cue.roles else OTHER
    claim = cue.claim(subject)
    if subject == FAMILY:
        name = " ".join(word for word in sentence.words[cue.first : cue.stop] if word not in ("his", "her", "the"))
        sides = [_SIDES[word] for word in before if word in _SIDES][-1:]
        name = sentence.listed.names.get(name, name)
        claim = claim._replace(relative=name if name.startswith(("maternal", "paternal")) else " ".join([*sides, name]))
    sex = next((role for role in (Role.WOMAN, Role.MAN) if role in cue.roles), None)
    owner = next((_POSSESSORS[word] for word in reversed(before) if word in _POSSESSORS), None)
    if sentence.word(cue.stop + 2) in ("to", "in", "here", "home") and sentence.word(cue.stop + 1) in ("her", "him"):
        owner = _PRONOUNS[sentence.word(cue.stop + 1)]  # "mom took her to"
    return Person(claim, sex, owner, not cue.gap and (not i or sentence.touches(i, {Role.COLON, Role.STOP})))


def make_newborns_relatives(sentence: Sentence) -> None:
    """Read "the baby" as a note about its mother means it."""
    for cue in sentence.cues:
        if Role.NEWBORN in cue.roles:
            cue.roles = cue.roles - {Role.PATIENT} | {Role.RELATIVE}
    sentence.gather_roles()


def is_the_patient_to(teller: Person, other: Person) -> bool:
    """As in "mom says her son has a fever": a mother who reports is the patient's, so her son is the patient."""
    pair = {teller.claim.relative, other.claim.relative}
    return pair == {"wife", "husband"} or bool(
        pair & {"mother", "father"} and pair & {"son", "daughter", "child", "baby"}
    )


def use_of(sentence: Sentence, i: int) -> Use:
    """What the sentence does with the person or pronoun of cue `i`."""
    cues, first = sentence.cues, i
    while i - first < _LONGEST_SUBJECT and sentence.touches(first, {Role.AND}) and sentence.touches(first - 1, PEOPLE):
        first -= 2
    first -= sentence.touches(first, {Role.PATIENT})  # "by the patient's son"
    before = sentence.words[max(0, cues[first].first - 7) : cues[first].first]
    introduced = _POSSESSORS.keys().isdisjoint(before) and {"to", "has", "with", "'s", "from", "of"}.isdisjoint(before)
    if introduced and not PEOPLE.isdisjoint(cues[i].roles) and not _AGES.isdisjoint(before[-3:]):
        return Use.IS_THE_PATIENT
    use = _use_by_predicate(sentence, i)
    if use is Use.NAMES and sentence.word(cues[i].stop) != "'s" and not _POSSESSORS.keys().isdisjoint(before[-1:]):
        use = Use.PASSES  # in prose, the next word is a verb: "her daughter injects insulin"
    following = sentence.word(cues[i].stop + (sentence.word(cues[i].stop) == ","))
    if following == "that" and not (sentence.touches(i + 2, {Role.THAT}) and Role.VERB in cues[i + 2].roles):
        return Use.PASSES  # "we told her mother that"
    if sentence.touches(first, {Role.BESIDE, Role.BE, Role.IN}) and Role.SUBJECT not in cues[first - 1].roles:
        # not "seen with her mother for a rash", but "lives with her mother, who has a rash"
        accompanies = sentence.words[cues[first - 1].first] in ("with", "by", "per") and before[-1:] != ["a"]
        described = following == "with" and sentence.touches(first, {Role.BESIDE}) and not accompanies
        goes_on = following in sentence.listed.words[Role.HAVING] or sentence.words[cues[i].stop - 1] == "side"
        return use if described or goes_on else Use.PASSES
    if sentence.touches(i, {Role.NEGATED}) and Role.RELATIVE not in cues[i].roles and use is not Use.OWNS:
        return Use.PASSES  # "no sick contacts"
    return use


def _use_by_predicate(sentence: Sentence, i: int) -> Use:
    cues = sentence.cues
    owns = linked = False
    last = skip_insertion(sentence, i)
    position = cues[last].stop
    verb = _verb_after_a_place(sentence, last)
    for j in range(verb or last + 1, min(len(cues), last + _LONGEST_SUBJECT)):
        roles = cues[j].roles
        if cues[j].gap and j != verb:
            break
        if Role.TELLS in roles:
            return Use.OWNS if _is_told_of_own(sentence, i, j) else Use.TELLS
        if not _LABELS.isdisjoint(roles) and Role.IS not in roles:
            if sentence.word(cues[j].stop) in ("questions", "concerns"):
                return Use.TELLS
            company = sentence.touches(j + 1, {Role.WITH}) and cues[j + 1].has(Role.PATIENT, Role.HE)
            return Use.PASSES if company else Use.OWNS
        if Role.AND in roles and not (j + 1 < len(cues) and cues[j + 1].has(*PEOPLE)):
            return Use.PASSES
        if _PASSED.isdisjoint(roles):
            return (
                Use.OWNS
                if (owns and Role.BESIDE not in roles) or (Role.NEGATED in roles and not linked)
                else Use.PASSES
            )
        owns, linked, position = owns or Role.HAS in roles, linked or cues[j].has(Role.IS, Role.VERBAL), cues[j].stop
    word, after = sentence.word(position), sentence.word(position + 1)
    acts = word.endswith(("ed", "ing", "s", "en")) and after in _OBJECTS
    if (
        word.endswith("ing")
        and "been" in sentence.text[sentence.ends[position - 1] : sentence.begins[position]].lower()
    ):
        return Use.PASSES  # "has been using"
    if (owns or linked) and _is_about_anothers(sentence, i, position):
        return Use.PASSES
    if owns:
        return Use.PASSES if word == "to" or (acts and after != "to") else Use.OWNS
    if word == "used" and sentence.is_a(position + 1, Role.HABIT):
        return Use.OWNS
    if word == "'s" or (word.isdigit() and after == "," and not cues[i].first):  # "Mother 34, diabetes"
        return Use.NAMES
    if linked:  # "is diabetic", "is on dialysis"; not "is coming", "will call"
        is_stative = Role.BE in sentence.listed.roles.get((sentence.word(position - 1),), ())
        return Use.OWNS if is_stative and not word.endswith("ing") and after not in _BEFORE_A_THOUGHT else Use.PASSES
    if not word[0].isalpha() or word in _OBJECTS or word in sentence.listed.words[Role.CLOSING]:
        return Use.PASSES
    return Use.PASSES if acts or after in _OBJECTS - {"to"} or word.endswith(("ed", "ing")) else Use.NAMES


def _is_about_anothers(sentence: Sentence, person: int, position: int) -> bool:
    """As in "mother has a photo of the rash" and "mother was up with his cough". The object starts at `position`."""
    roles = sentence.cues[person].roles
    known = ("the", "his" if Role.WOMAN in roles else "her" if Role.MAN in roles else "the")
    for i in range(position, position + _LONGEST_OBJECT):
        if sentence.names_a_problem(i) or not sentence.word(i).isalpha():
            return False
        if i > position and sentence.word(i) in _ABOUT and sentence.word(i + 1) in known:
            return (
                any(map(sentence.names_a_problem, range(i + 2, i + _LONGEST_OBJECT))) and sentence.word(i + 2) != "same"
            )
    return False


def acts_on_own(sentence: Sentence, i: int, person: Person) -> bool:
    """As in "her father ignored his angina", where "his" cannot be the patient's."""
    own = _POSSESSORS.get(sentence.word(sentence.cues[i].stop + 1))
    return person.is_subject and own is not None and own is person.sex and person.owner not in (None, own)


def is_a_bare_name(sentence: Sentence, i: int) -> bool:
    """Whether the name of a problem, and so no verb, follows cue `i`: "mother breast cancer"."""
    start = sentence.cues[i].stop
    start += sentence.word(start) == "'s"
    for at in range(start, start + _LONGEST_OBJECT):
        word = sentence.word(at)
        if sentence.guess(word) in (Kind.DISORDER, Kind.FINDING, Kind.ANATOMY) or word.isdigit() or word in _RECORDS:
            return True
        if not word.isalnum() or word in _OBJECTS or word in _ABOUT or word in ("and", "he", "she"):
            return at == start + 1 and not word.isalpha()  # one word that is not listed, such as an abbreviation
    return False


def _verb_after_a_place(sentence: Sentence, i: int) -> int | None:
    """The cue "has" of "her brother in Ohio has" and "other residents of the home have"."""
    cues = sentence.cues
    if i + 1 < len(cues) and not cues[i].gap and sentence.word(cues[i].stop) in ("of", "at", "in", "from"):
        j = i + 1 + (cues[i + 1].first == cues[i].stop)
        if j < len(cues) and cues[j].first - cues[i].stop in (2, 3) and cues[j].roles >= {Role.HAS, Role.IS}:
            return j
    return None


def skip_insertion(sentence: Sentence, i: int) -> int:
    """The cue that ends what is put between a person and their verb: "his brother, a vegetarian, has"."""
    cues = sentence.cues
    if (
        i + 2 < len(cues)
        and sentence.touches(i + 1, cues[i].roles)
        and not {Role.COMMA, Role.OPEN}.isdisjoint(cues[i + 1].roles)
    ):
        after = sentence.words[cues[i + 1].stop : cues[i + 1].stop + 3]
        is_a_role = after[1:2] in (["is"], ["was"]) and after[2:] in (["a"], ["an"], ["the"])  # "who is a nurse"
        is_one_of_them = sentence.is_a(cues[i + 1].stop, Role.DETERMINER) and not cues[i + 2].gap  # "sons, one with"
        is_one_of_them = is_one_of_them and cues[i + 2].has(Role.WITH, Role.HAS)
        if is_one_of_them or (after[:1] in (["who"], ["whose"]) and not is_a_role):
            return i + 1
        for j in range(i + 2, min(len(cues) - 1, i + _LONGEST_SUBJECT)):
            if not {Role.COMMA, Role.CLOSE}.isdisjoint(cues[j].roles):
                resumes = not cues[j + 1].gap and cues[j + 1].has(*_RESUMES)
                if resumes or Role.CLOSE in cues[j].roles:
                    return j
                break
        return i + is_a_role
    return i


def _is_told_of_own(sentence: Sentence, person: int, verb: int) -> bool:
    """As in "her father was told he had gout", which is not "her father was told of her gout"."""
    cues = sentence.cues
    after = [word for word in sentence.words[cues[verb].stop : cues[verb].stop + 2] if word != "that"][:1]
    same = ["she"] if Role.WOMAN in cues[person].roles else ["he"]
    return Role.TOLD in cues[verb].roles and sentence.touches(verb, {Role.IS}) and after == same


def sex_of_patient(note: Analysis, people: frozenset[str]) -> Role | None:
    """The patient's sex, as the note's opening states it or its pronouns plainly show it."""
    if stated := _STATED_SEX.search(note.text, 0, _OPENING):
        return Role.MAN if any(stated.groups()) else Role.WOMAN
    for word in note.tokens.words:  # a pronoun before anyone else is named is the patient's
        if word in _PRONOUNS:
            return _PRONOUNS[word]
        if word in people:
            break
    counts = Counter(note.tokens.words)
    male, female = counts["he"] + counts["his"] + counts["him"], counts["she"] + counts["her"]
    if max(male, female) > 2 * min(male, female) + 2:
        return Role.MAN if male > female else Role.WOMAN
    return None
