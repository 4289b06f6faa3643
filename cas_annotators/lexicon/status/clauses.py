"""Cut a sentence into clauses."""

from itertools import pairwise

from cas_annotators.lexicon.status.roles import LOOKS_BACK, Role
from cas_annotators.lexicon.status.sentence import Sentence

_INTRODUCES = frozenset(
    {Role.NEGATED, Role.UNCERTAIN, Role.CONDITIONAL, Role.HISTORICAL, Role.FAMILY, Role.CURRENT, Role.AFFIRMED}
    | {Role.PLAIN, Role.HAS, Role.ALLERGY, Role.BE, Role.ANNOUNCES}
)
_ANSWERS = LOOKS_BACK | {Role.AFFIRMED_AFTER}


def clauses(sentence: Sentence) -> list[range]:
    """The indexes of the cues of each clause. A clause after the first starts with the cue that divides the two."""
    cues = sentence.cues
    starts, separators, has_verb, announced = [0], list[int](), False, False
    for i, cue in enumerate(cues):
        roles = cue.roles
        if Role.STOP in roles or (Role.COLON in roles and _colon_divides(sentence, i, announced)):
            starts.append(i)
            separators, has_verb, announced = [], False, False
        elif Role.SEPARATOR in roles:
            separators.append(i)
        elif Role.SUBJECT in roles and separators and separators[-1] == i - 1 and not cue.gap:
            starts.append(i - 1)
            separators, has_verb, announced = [], Role.VERB in roles, False
        elif Role.THAT in roles or (Role.OR in roles and not has_verb):
            separators = []
        elif Role.VERB in roles:
            if separators and (start := _subject_start(sentence, starts[-1], separators, i, has_verb)) is not None:
                starts.append(start)
            separators, has_verb = [], True
        announced = announced or Role.ANNOUNCES in roles or Role.CONDITIONAL in roles
    return [range(*pair) for pair in pairwise([*starts, len(cues)])]


def _colon_divides(sentence: Sentence, i: int, announced: bool) -> bool:
    """Not in "denies: fever", "none of these: fever", nor in "fever: denied"."""
    cues = sentence.cues
    answered = i + 1 < len(cues) and not cues[i + 1].gap and not _ANSWERS.isdisjoint(cues[i + 1].roles)
    answered = answered or (i > 0 and Role.ALLERGY in cues[i - 1].roles)  # "allergic to latex - hives"
    return not (answered or sentence.touches(i, _INTRODUCES) or (announced and sentence.words[cues[i].first] == ":"))


def _subject_start(sentence: Sentence, first: int, separators: list[int], verb: int, has_verb: bool) -> int | None:
    """The separator at which the clause of `verb` starts, if it has a clause of its own."""
    cues = sentence.cues
    doubled = [i for i, j in pairwise(separators) if j == i + 1 and not cues[j].gap]  # ", and"
    if not has_verb and doubled[:1] == separators[:1]:
        return separators[0]
    if not has_verb:  # "no cough, pain is worse", but not "no mass, effusion is seen"
        negated = any(Role.NEGATED in cue.roles for cue in cues[first : separators[-1]])
        return (
            separators[-1] if negated and cues[verb].gap and not sentence.is_a(cues[verb].stop, Role.OBSERVED) else None
        )
    if separators[-1] == verb - 1 and not cues[verb].gap:
        return separators[-1]
    # "no fever or chills and the wound is dry": a list ends with its "or", so the new subject starts after that
    last_or = max((i for i in range(separators[0], verb) if Role.OR in cues[i].roles), default=-1)
    later = [i for i in separators if i > last_or] or [i for i in separators if i != last_or - 1 or cues[last_or].gap]
    if not later or (later[-1] < last_or and len(separators) > 1 and not doubled):
        return None
    return (doubled or [i for i in later if Role.COMMA in cues[i].roles] or later[:1])[-1]
