"""How far a cue reaches backwards in its clause: over the subject of what it says."""

from collections.abc import Iterator

from cas_annotators.lexicon.status.cues import Sentence
from cas_annotators.lexicon.status.roles import ASSERTS, LOOKS_BACK, Role

_LINKS = frozenset({Role.IS, Role.COLON, Role.THAT, Role.SEPARATOR, Role.OPEN, Role.CLOSE})
_BOUNDS = ASSERTS | LOOKS_BACK | {Role.STOP, Role.COLON, Role.NEGATED, Role.AFFIRMED_AFTER, Role.PSEUDO, Role.SIGN}
_PASS_ASIDES = frozenset({Role.HISTORICAL_AFTER, Role.NEGATIVE_RESULT, Role.TWO_SIDED})
_LONGEST_LIST = 30  # in cues


def reach_behind(sentence: Sentence, clause: range, i: int) -> list[int]:
    """The numbers of the stretches that cue `i` reaches."""
    cues = sentence.cues
    reached = list(_subject_of(sentence, clause.start, i))[::-1]
    if _PASS_ASIDES.isdisjoint(cues[i].roles):
        for n, j in enumerate(reached[1:], 1):
            opens_clause = n == 1 and not cues[j - 1].gap  # "after the edema had resolved"
            if Role.PERSISTS in cues[j - 1].roles or (Role.ASIDE in cues[j - 1].roles and not opens_clause):
                return reached[:n]  # "the scan for gout was not done", "the cause of the gout is unclear"
    return reached


def _subject_of(sentence: Sentence, first: int, i: int) -> Iterator[int]:
    cues = sentence.cues
    short, linked, depth = Role.TWO_SIDED in cues[i].roles, False, 0
    while i > first and sentence.touches(i, _LINKS):
        i -= 1
        depth += Role.CLOSE in cues[i].roles
        # "cough, fever (resolved)" and "cough, fever - no" speak of the last item
        linked = linked or (Role.OPEN not in cues[i].roles and sentence.words[cues[i].first] not in ("-", ","))
    yield i
    for j in range(i - 1, first - 1, -1):
        roles = cues[j].roles
        depth += (Role.CLOSE in roles) - (Role.OPEN in roles)
        divides = j == first and j > 0
        if divides or depth < 0 or not _BOUNDS.isdisjoint(roles):
            return
        if short and (Role.ASIDE in roles or Role.WITH in roles or Role.UNCERTAIN in roles):
            return
        if not linked and Role.COMMA in roles and not _is_in_list(sentence, j, i):
            return  # "mild cough, fever resolved"
        yield j


def _is_in_list(sentence: Sentence, comma: int, end: int) -> bool:
    later = sentence.cues[comma + 1 : min(end, comma + _LONGEST_LIST)]
    return any(Role.OR in cue.roles or Role.AND in cue.roles for cue in later)
