"""How far a cue reaches backwards: over the subject of what it says."""

from collections.abc import Iterator

from cas_annotators.lexicon.status.roles import ASSERTS, LOOKS_BACK, Role
from cas_annotators.lexicon.status.sentence import Sentence

_LINKS = frozenset({Role.IS, Role.COLON, Role.THAT, Role.SEPARATOR, Role.OPEN, Role.CLOSE})
_BOUNDS = ASSERTS | LOOKS_BACK | {Role.STOP, Role.COLON, Role.NEGATED, Role.AFFIRMED_AFTER, Role.PSEUDO, Role.SIGN}
_EARLIER_PREDICATE = _LINKS | {Role.CONTRAST, Role.UNCERTAIN_AFTER, Role.UNCERTAIN}
_VERDICTS = (Role.NEGATED_AFTER, Role.UNCERTAIN_AFTER)
_PLURAL = frozenset({"are", "were", "have", ":"})
_LONGEST_LIST = 60  # in cues


def reach_behind(sentence: Sentence, clause: range, i: int) -> list[int]:
    """The numbers of the stretches that cue `i` reaches."""
    cues = sentence.cues
    reached = list(_subject_of(sentence, clause.start, i))[::-1]
    apposed = sentence.touches(i, {Role.COMMA}) or (
        sentence.touches(i, {Role.IS}) and sentence.touches(i - 1, {Role.COMMA})
    )
    if apposed and (asides := [n for n, j in enumerate(reached) if n and Role.ASIDE in cues[j - 1].roles]):
        return reached[asides[-1] :]  # "treated for thrush, now cleared"
    if not cues[i].has(Role.HISTORICAL_AFTER, Role.NEGATIVE_RESULT, Role.TWO_SIDED):
        for n, j in enumerate(reached[1:], 1):
            opens_clause = n == 1 and not cues[j - 1].gap  # "after the edema had resolved"
            if Role.PERSISTS in cues[j - 1].roles or (Role.ASIDE in cues[j - 1].roles and not opens_clause):
                return reached[:n]  # "the scan for gout was not done", "the cause of the gout is unclear"
    return reached


def _subject_of(sentence: Sentence, first: int, own: int) -> Iterator[int]:
    cues, i, floor = sentence.cues, own, max(0, own - _LONGEST_LIST)
    while i > max(first, floor) and sentence.touches(i, _LINKS):
        i -= 1
    if first and i <= first + 1 and cues[own].has(*_VERDICTS) and cues[first].has(Role.CONTRAST, Role.AND):
        while i > floor and sentence.touches(i, _EARLIER_PREDICATE):  # "gout was suspected but was ruled out"
            i, first = i - 1, 0
    plural = any(sentence.words[cue.first] in _PLURAL for cue in cues[i:own])
    depth = sum(Role.CLOSE in cue.roles for cue in cues[i:own])
    yield i
    for j in range(i - 1, max(first, floor) - 1, -1):
        cue = cues[j]
        depth += (Role.CLOSE in cue.roles) - (Role.OPEN in cue.roles)
        if j == first > 0 or depth < 0 or not _BOUNDS.isdisjoint(cue.roles):
            return
        if Role.UNCERTAIN in cue.roles and Role.UNCERTAIN_AFTER in cues[own].roles and Role.SHORT not in cue.roles:
            return  # "her gout may have caused a stone, but this is unlikely"
        if Role.TWO_SIDED in cues[own].roles and cue.has(Role.ASIDE, Role.WITH, Role.UNCERTAIN):
            return
        if Role.COMMA in cue.roles and not plural and not any(later.has(Role.OR, Role.AND) for later in cues[j:i]):
            return  # "mild cough, fever resolved"
        yield j
