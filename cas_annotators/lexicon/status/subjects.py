"""Work out whom each stretch of a sentence is about."""

from cas_annotators.lexicon.status.cues import Cue
from cas_annotators.lexicon.status.scopes import Settled

PATIENT, FAMILY, OTHER = "patient", "family_member", "other"
PEOPLE = frozenset({"relative", "other-person"})
_NAMES_SOMEONE = PEOPLE | {"family", "family-after", "patient", "self"}
_BEFORE_A_LABEL = frozenset({"open", "colon", "comma"})
_TOLD_THROUGH = PEOPLE | {"is", "and", "negated", "that"}
_ENDS_A_LIST = PEOPLE | {"verb", "stop", "family-after"}
_LONGEST_SUBJECT = 8


def settle_subjects(
    cues: list[Cue], parts: list[range], stretches: list[Settled], *, family_section: bool, antecedent: Cue | None
) -> Cue | None:
    """Add the subject to each stretch that has a clear one, and return the person whom the sentence ends on.

    `antecedent` is a person of the sentence before, whom an opening "he" or "she" is known to stand for.
    """
    if not antecedent and all(_NAMES_SOMEONE.isdisjoint(cue.roles) for cue in cues):
        return None
    person, subject = antecedent, _subject(antecedent) if antecedent else None
    for clause in parts:
        for i in clause:
            roles = cues[i].roles
            if "family" in roles:
                person, subject = None, FAMILY
            elif "family-after" in roles:
                _claim_behind(cues, clause, i, stretches, FAMILY)
            elif _names_patient(cues, i, person, family_section):
                person, subject = None, PATIENT
            elif not PEOPLE.isdisjoint(roles):
                if _is_label(cues, i):
                    _claim_behind(cues, clause, i, stretches, _subject(cues[i]))
                if _only_tells(cues, i):
                    subject = subject or (None if family_section else PATIENT)
                elif _is_topic(cues, i):
                    person, subject = cues[i], _subject(cues[i])
            elif subject and not family_section and _turns_away(cues, i, person):
                person, subject = None, PATIENT if subject != FAMILY or person else None
            if subject:
                stretches[i + 1]["subject"] = subject
    return person


def agrees(pronoun: Cue, person: Cue) -> bool:
    """Whether "he" or "she" can stand for `person`."""
    return ("man" if "she" in pronoun.roles else "woman") not in person.roles


def _subject(person: Cue) -> str:
    return FAMILY if "relative" in person.roles else OTHER


def _touches(cues: list[Cue], i: int, roles: frozenset[str] | set[str]) -> bool:
    """Whether the cue before cue `i` has one of `roles`, with no word between them."""
    return 0 < i < len(cues) and not cues[i].gap and not roles.isdisjoint(cues[i - 1].roles)


def _names_patient(cues: list[Cue], i: int, person: Cue | None, family_section: bool) -> bool:
    if "self" in cues[i].roles:
        return not (person and not cues[i].gap and cues[i - 1] is person)  # "her mother herself"
    return "patient" in cues[i].roles and not family_section and not _touches(cues, i, {"beside", "in"})


def _is_label(cues: list[Cue], i: int) -> bool:
    """As in "diabetes in her mother" and "diabetes (mother)"."""
    return _touches(cues, i, {"in"}) or (cues[i].closing and _touches(cues, i, _BEFORE_A_LABEL) and _ends(cues, i))


def _ends(cues: list[Cue], i: int) -> bool:
    return i + 1 == len(cues) or not {"close", "separator", "stop"}.isdisjoint(cues[i + 1].roles)


def _only_tells(cues: list[Cue], i: int) -> bool:
    """As in "her mother reports" and "his wife and son have noticed"."""
    for cue in cues[i + 1 : i + _LONGEST_SUBJECT]:
        if cue.gap:
            return False
        if "tells" in cue.roles:
            return not _diagnosed(cues, cue, i)
        if _TOLD_THROUGH.isdisjoint(cue.roles):
            return False
    return False


def _diagnosed(cues: list[Cue], verb: Cue, person: int) -> bool:
    """As in "her father was told he had gout", which is not "her father was told of her gout"."""
    following = cues[person + 1 : person + _LONGEST_SUBJECT]
    pronoun = next((cue for cue in following if cue.begin > verb.begin and "that" not in cue.roles), None)
    passive = "is" in following[0].roles and "told" in verb.roles
    return bool(passive and pronoun and {"he", "she"} & pronoun.roles and agrees(pronoun, cues[person]))


def _is_topic(cues: list[Cue], i: int) -> bool:
    """Not in "seen with her mother for a rash", but in "lives with her mother, who has a rash"."""
    first = i
    while i - first < _LONGEST_SUBJECT and _touches(cues, first, {"and"}) and _touches(cues, first - 1, PEOPLE):
        first -= 2
    first -= _touches(cues, first, {"patient"})  # "by the patient's son"
    if not _touches(cues, first, {"beside", "be"}):
        return not _touches(cues, i, {"open"}) or not _ends(cues, i)
    following = [cue for cue in cues[i + 1 : i + 3] if "comma" not in cue.roles][:1]
    return any(not cue.gap and not {"that", "having"}.isdisjoint(cue.roles) for cue in following)


def _turns_away(cues: list[Cue], i: int, person: Cue | None) -> bool:
    """Whether a pronoun leaves the relative: "her father had gout, and she has asthma"."""
    if {"he", "she"}.isdisjoint(cues[i].roles):
        return False
    if not person:
        return _touches(cues, i, {"separator", "stop"})
    return not agrees(cues[i], person) or _touches(cues, i, {"contrast"})


def _claim_behind(cues: list[Cue], clause: range, i: int, stretches: list[Settled], subject: str) -> None:
    start = i
    while start > clause.start and _touches(cues, start, {"in", "is", "tells", "affirmed"} | _BEFORE_A_LABEL):
        start -= 1
    if start == clause.start and start < i and "colon" in cues[start].roles:
        clause = range(0, clause.stop)  # "diabetes: mother"
    for j in range(start, clause.start - 1, -1):
        stretches[j]["subject"] = subject
        if (j and not _ENDS_A_LIST.isdisjoint(cues[j - 1].roles)) or (j == clause.start + 1 and clause.start):
            return
