"""Correct an upstream doubt, condition or negation that nothing in the sentence could support."""

from cas_annotators.lexicon.status.claims import CONDITIONAL, NEGATED, UNCERTAIN, Claim, Claims
from cas_annotators.lexicon.status.roles import ASSERTS, LOOKS_BACK, Role
from cas_annotators.lexicon.status.sentence import Sentence
from cas_annotators.note import Span, Status

_STATES = ASSERTS | {
    Role.VOUCHES,
    Role.AFFIRMED_AFTER,
    Role.HISTORICAL,
    Role.CURRENT,
    Role.PERSISTS,
    Role.ASIDE,
    Role.WITH,
}
_OWN_CUES = {
    NEGATED: LOOKS_BACK | {Role.NEGATED, Role.NEGATED_LAST, Role.EXCLUDES},
    UNCERTAIN: frozenset({Role.UNCERTAIN, Role.UNCERTAIN_AFTER}),
    CONDITIONAL: frozenset({Role.CONDITIONAL, Role.CONDITIONAL_AFTER, Role.CONDITIONAL_LAST, Role.WARNS}),
}
_NEAR = 3  # cues, or words


def assure(claims: Claims, upstream: Status, sentence: Sentence, mention: Span, heading: Span | None) -> None:
    """Clear what upstream set, if a cue states the mention as a fact and no word of the sentence may say otherwise.

    A `heading` states its entries too, though not against a negation, which may stand in an earlier sentence.
    """
    for attribute, own in _OWN_CUES.items():
        if attribute in claims or not getattr(upstream, attribute) or _may_qualify(sentence, attribute):
            continue
        if not own.isdisjoint(sentence.roles):
            cue = _set_apart(sentence, mention, own) if attribute != NEGATED else None
        else:
            cue = _statement(sentence, mention) or (heading if attribute != NEGATED else None)
        if cue:
            claims[attribute] = Claim(False, *cue)


def _may_qualify(sentence: Sentence, attribute: str) -> bool:
    """Whether a word that might negate, or hedge, stands outside the cues of doubt, whose reach is known."""
    role = Role.NEGATIVE_WORD if attribute == NEGATED else Role.HEDGING
    doubts = sentence.cues_with(_OWN_CUES[UNCERTAIN])[:_NEAR]
    return sentence.count(role) > sum(sentence.is_a(i, role) for cue in doubts for i in range(cue.first, cue.stop))


def _statement(sentence: Sentence, mention: Span) -> Span | None:
    """The nearest cue that states the mention, or the "the" or "his" that takes it for known."""
    i, first = sentence.stretch(mention[0]), sentence.covering(*mention)[0]
    for word in range(min(first, len(sentence.words) - 1), max(-1, first - _NEAR - 1), -1):
        if sentence.is_a(word, Role.DEFINITE):
            return sentence.begins[word], sentence.ends[word]
    near = [*reversed(sentence.cues[max(0, i - 3 * _NEAR) : i]), *sentence.cues[i : i + _NEAR]]
    return next(((cue.begin, cue.end) for cue in near if not _STATES.isdisjoint(cue.roles)), None)


def _set_apart(sentence: Sentence, mention: Span, own: frozenset[Role]) -> Span | None:
    """The cue that shows the sentence's doubt to be about something else: "pneumonia, possibly viral"."""
    i = sentence.stretch(mention[0])
    if i and Role.PERSISTS in sentence.cues[i - 1].roles:  # "may explain her pain"
        return sentence.cues[i - 1].begin, sentence.cues[i - 1].end
    first = sentence.cues_with(own)[0]
    return (first.begin, first.end) if first.begin >= mention[1] and LOOKS_BACK.isdisjoint(first.roles) else None
