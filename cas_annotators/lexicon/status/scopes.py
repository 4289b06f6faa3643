"""Spread the cues of a sentence over its stretches."""

from cas_annotators.lexicon.status.ahead import reach_ahead
from cas_annotators.lexicon.status.behind import reach_behind
from cas_annotators.lexicon.status.claims import (
    ALLERGY,
    CONDITIONAL,
    HISTORICAL,
    NEGATED,
    NEGATIVE_RESULT,
    UNCERTAIN,
    Claims,
    holds,
)
from cas_annotators.lexicon.status.roles import ASSERTS, Role
from cas_annotators.lexicon.status.sentence import Cue, Sentence

_AHEAD = {
    Role.NEGATED: {NEGATED: True, UNCERTAIN: False},
    Role.UNCERTAIN: {UNCERTAIN: True},
    Role.CONDITIONAL: {CONDITIONAL: True},
    Role.ALLERGY: {ALLERGY: True},
    Role.HISTORICAL: {HISTORICAL: True},
    Role.FAMILY: {HISTORICAL: True},
    Role.CURRENT: {HISTORICAL: False},
}
_BEHIND = {
    Role.NEGATED_AFTER: {NEGATED: True, UNCERTAIN: False},
    Role.UNCERTAIN_AFTER: {UNCERTAIN: True},
    Role.CONDITIONAL_AFTER: {CONDITIONAL: True},
    Role.HISTORICAL_AFTER: {HISTORICAL: True},
    Role.NEGATIVE_RESULT: {NEGATIVE_RESULT: True},
}
# These settle only what no other cue does.
_VOUCH_AHEAD = {
    Role.AFFIRMED: (NEGATED,),
    Role.PSEUDO: (NEGATED,),
    Role.CERTAIN: (NEGATED, UNCERTAIN),
}
_VOUCH_BEHIND = frozenset({Role.AFFIRMED_AFTER, Role.PSEUDO, Role.PHRASAL})
_SCOPED = frozenset({*_AHEAD, *_BEHIND, *_VOUCH_AHEAD, *_VOUCH_BEHIND})
_LOOK_BACK = frozenset(_BEHIND)
_BEFORE_A_CONSEQUENCE = frozenset({Role.SEPARATOR, Role.COLON})


def settle(sentence: Sentence, parts: list[range]) -> list[Claims]:
    """What the cues say of each stretch, its subject aside. `parts` are the clauses."""
    cues = sentence.cues
    stretches: list[Claims] = [{} for _ in range(len(cues) + 1)]
    if _SCOPED.isdisjoint(sentence.roles):
        return stretches
    for clause in parts:
        roles = sentence.roles if len(parts) == 1 else frozenset[Role]().union(*(cues[i].roles for i in clause))
        if not _SCOPED.isdisjoint(roles):
            _settle_clause(sentence, clause, roles, stretches)
    if Role.IF in sentence.roles:
        _settle_consequences(sentence, parts, stretches)
    if Role.ASKED in sentence.roles:
        _settle_question(sentence, stretches)
    if len(parts) > 1 and Role.NEGATED in sentence.roles:
        _affirm_other_clauses(cues, parts, stretches)
    for i, stretch in enumerate(stretches):
        if holds(stretch, UNCERTAIN) and (holds(stretch, NEGATED) or _has_its_cause_doubted(sentence, i)):
            del stretch[UNCERTAIN]  # "no abscess is suspected"
        if holds(stretch, CONDITIONAL) and Role.IF in sentence.roles_of(stretch[CONDITIONAL]):
            for attribute in (NEGATED, UNCERTAIN):  # "if there is no fever" says nothing of today
                if holds(stretch, attribute) and stretch[attribute].begin > stretch[CONDITIONAL].begin:
                    stretch[attribute] = stretch[CONDITIONAL]._replace(value=False)
        if holds(stretch, UNCERTAIN):
            stretch.setdefault(NEGATED, stretch[UNCERTAIN]._replace(value=False))
    return stretches


def _has_its_cause_doubted(sentence: Sentence, i: int) -> bool:
    """As in "I suspect the anemia is due to chemotherapy"."""
    return sentence.touches(i + 1, {Role.BE}) and Role.CAUSE in sentence.cues[i + 1].roles


def _settle_clause(sentence: Sentence, clause: range, roles: frozenset[Role], stretches: list[Claims]) -> None:
    cues = sentence.cues
    for role, values in _AHEAD.items():
        for stretch, cue in reach_ahead(sentence, clause, role, stretches) if role in roles else ():
            _set(stretch, values, cue)
    for i in clause if not _LOOK_BACK.isdisjoint(roles) else ():
        for role, values in _BEHIND.items():
            for j in reach_behind(sentence, clause, i) if role in cues[i].roles else ():
                _set(stretches[j], values, cues[i])
    for role, attributes in _VOUCH_AHEAD.items():
        for stretch, cue in reach_ahead(sentence, clause, role, stretches) if role in roles else ():
            for attribute in attributes:
                stretch.setdefault(attribute, cue.claim(False))
    for i in clause if not _VOUCH_BEHIND.isdisjoint(roles) else ():
        for j in reach_behind(sentence, clause, i) if not _VOUCH_BEHIND.isdisjoint(cues[i].roles) else ():
            stretches[j].setdefault(NEGATED, cues[i].claim(False))


def _set(stretch: Claims, values: dict[str, bool], cue: Cue) -> None:
    for attribute, value in values.items():
        stretch[attribute] = cue.claim(value)


def _settle_consequences(sentence: Sentence, parts: list[range], stretches: list[Claims]) -> None:
    """What will be done only on a condition is conditional too: "if she is no better, she will get steroids"."""
    cues = sentence.cues
    condition: Cue | None = None
    for clause in parts:
        modal = next((i for i in clause if Role.MODAL in cues[i].roles), None)
        own = next((i for i in clause if Role.IF in cues[i].roles), None)
        if own is None and not (condition and not _BEFORE_A_CONSEQUENCE.isdisjoint(cues[clause.start].roles)):
            condition = None
        elif own is not None:
            condition = cues[own]
        if condition and modal is not None and (own is None or modal < own):
            for i in range(modal, clause.stop if own is None else own):
                if i > modal and (Role.ASIDE in cues[i].roles or (own and Role.SEPARATOR in cues[i].roles)):
                    break
                stretches[i + 1].setdefault(CONDITIONAL, condition.claim(True))


def _settle_question(sentence: Sentence, stretches: list[Claims]) -> None:
    """As in "when asked about pain, she said no"."""
    cues = sentence.cues
    asked = next(i for i, cue in enumerate(cues) if Role.ASKED in cue.roles)
    if cues[-1].closing and cues[-1].stop >= len(sentence.words) - 1 and Role.NEGATED_AFTER in cues[-1].roles:
        for i in range(asked + 1, len(cues)):
            _set(stretches[i], _BEHIND[Role.NEGATED_AFTER], cues[-1])


def _affirm_other_clauses(cues: list[Cue], parts: list[range], stretches: list[Claims]) -> None:
    """In "no fever but chills", an upstream negation of the chills is the cue of the fever, carried too far."""
    for n, clause in enumerate(parts):
        own = [cues[i] for i in clause]
        asserting = next((cue for cue in own if Role.CONTRAST in cue.roles or not ASSERTS.isdisjoint(cue.roles)), None)
        if asserting and all(Role.NEGATED not in cue.roles for cue in own):  # else it may be an item of a list
            for stretch in stretches[clause.start + bool(n) : clause.stop + 1]:
                stretch.setdefault(NEGATED, asserting.claim(False))
