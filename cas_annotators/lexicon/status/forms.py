"""What the layout says of a sentence: its section, its list's lead-in, its checkbox, and the answer to its label."""

import re
from functools import cache, lru_cache

from cas_annotators.lexicon.knowledge import Knowledge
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
from cas_annotators.lexicon.status.cuelist import SPELLINGS, CueList
from cas_annotators.lexicon.status.roles import Role
from cas_annotators.lexicon.status.sentence import Sentence
from cas_annotators.note import Kind
from cas_annotators.text import Analysis, Field, ListItem, Section
from cas_annotators.text.marks import GAP, OPTION
from cas_annotators.text.tokens import split

_SECTIONS: dict[str, dict[str, bool | str]] = {
    "family": {SUBJECT: FAMILY, HISTORICAL: True},
    "historical": {HISTORICAL: True},
    "negated": {NEGATED: True},
    "uncertain": {UNCERTAIN: True},
    "conditional": {CONDITIONAL: True},
    "prevented": {PREVENTED: True},
    "allergy": {ALLERGY: True, HISTORICAL: True},
}
# "none in either eye", but not "none at rest, severe on exertion"
_NONE_ANYWHERE = re.compile(
    r"(?i)(?:none|absent) (?!of )(?!.*\b(?:except|other|apart|aside|besides|but|until|rest))[\w ]+\.?"
)
_AFTER_AN_ECHO = frozenset({".", ",", "/", "(", "or", "is", "are", "today", "at", "on"})  # not "CHF: no CHF flare"
_LONGEST_ANSWER = 80
_LONGEST_ECHO = 9  # words
_LONGEST_BARE_ITEM = 60


@cache
def _section_roles(knowledge: Knowledge) -> dict[str, str]:
    return {name: role for role, *names in knowledge.rows("status_sections") for name in names}


def section_claims(section: Section, knowledge: Knowledge) -> Claims:
    """What a heading says of everything under it."""
    roles, cue = _section_roles(knowledge), (section.begin, section.begin + len(section.heading))
    if section.kinds[:1] == ("family",) and section.kind == "social":
        return {PERHAPS_FAMILY: Claim(FAMILY, *cue), HISTORICAL: Claim(True, *cue)}
    role = roles.get(section.heading.lower()) or roles.get(section.kind, "")
    if len(section.kinds) > 1 and role != "historical" and section.heading.lower() not in roles:
        return {}
    return {attribute: Claim(value, *cue) for attribute, value in _SECTIONS.get(role, {}).items()}


def lead_in_claims(lead_in: Sentence, last: Claims) -> Claims:
    """What a list's lead-in hands on. `last` are the claims of its last stretch.

    A negation or a doubt that already has an object is spent: "Gout, not controlled:" negates no item.
    """
    waiting = Role.ANNOUNCES in lead_in.roles
    start = len(lead_in.words)
    for cue in reversed(lead_in.cues):
        if cue.stop < start and not (cue.stop + 1 == start and lead_in.words[cue.stop] in ("any", "of")):
            break
        start = cue.first
    begin = lead_in.begins[start] if start < len(lead_in.words) else len(lead_in.text)
    spent = () if waiting else (NEGATED, UNCERTAIN)
    return {name: claim for name, claim in last.items() if name not in spent or claim.begin >= begin}


def takes_lead_in(note: Analysis, item: ListItem, sentence: Sentence, lead_in: Sentence) -> bool:
    """Whether a sentence is an item's first, and one that its lead-in can govern. "If:" governs whole sentences."""
    if not sentence.words or note.sentence_at(item.begin) != note.sentence_at(sentence.begins[0]):
        return False
    if item.marker or lead_in.words[-2:] == ["if", ":"]:
        return True
    return item.end - item.begin < _LONGEST_BARE_ITEM and Role.SUBJECT not in sentence.roles


def is_a_task(note: Analysis, item: ListItem, listed: CueList) -> bool:
    """Whether an item's box marks a thing to do, as in "[ ] Recheck anemia", and is no answer."""
    first, stop = note.tokens.covering(item.begin, item.end)
    if OPTION.search(item.marker) or stop - first < 2:
        return False
    orders = any(note.tokens.words[first] in listed.words[verbs] for verbs in (Role.TASK, Role.ACTION))
    return orders or note.section_at(item.begin).kind == "plan"


def with_checkbox(item: ListItem, claims: Claims) -> Claims:
    """The claims of an item's sentence, once its box is heeded. An empty box under "Denies:" says nothing sure."""
    if item.checked:
        return {NEGATED: Claim(False, *item.mark)} | claims
    if holds(claims, NEGATED):
        return claims | {NEGATED: Claim(False, *item.mark), UNCERTAIN: Claim(True, *item.mark)}
    return claims | {NEGATED: Claim(True, *item.mark), UNCERTAIN: Claim(False, *item.mark)}


def answer_claims(text: str, field: Field, listed: CueList) -> Claims:
    """What an answer says of its label. It must be a whole answer: "Diabetes: no complications" says nothing."""
    begin, end = field.answer
    columns = GAP.split(text[begin : min(end, begin + _LONGEST_ANSWER)])
    answers = [_answer(column, listed) for column in columns]
    cue = (begin, begin + len(columns[0].split(",")[0].rstrip(". ")))
    if Role.SAYS_YES in answers:
        return {NEGATED: Claim(False, *cue), UNCERTAIN: Claim(False, *cue)}
    if answers[0] is Role.SAYS_MAYBE:
        return {NEGATED: Claim(False, *cue), UNCERTAIN: Claim(True, *cue)}
    if answers[0] is Role.NEGATIVE_RESULT:
        return {NEGATIVE_RESULT: Claim(True, *cue)}
    if answers[0] is Role.SAYS_NO and not listed.words[Role.RECURRENCE].isdisjoint(split(text[slice(*cue)])):
        return {QUIET: Claim(True, *cue)}
    if answers[0] is Role.SAYS_NO:
        return {NEGATED: Claim(True, *cue), UNCERTAIN: Claim(False, *cue)}
    return {}


def lists_allergies(note: Analysis, field: Field, sentence: Sentence) -> bool:
    """Whether a field is "ALL: penicillin". The same label names a leukemia, often in a list of problems."""
    if note.text[slice(*field.label)].lower() != "all" or note.item_at(field.label[0]):
        return False
    word, classes = note.tokens.words[note.tokens.covering(*field.answer)[0]], sentence.listed.words
    is_an_allergen = word in classes[Role.ALLERGEN] or sentence.guess(word) is Kind.DRUG
    is_given = sentence.count(Role.DOSING)
    return is_an_allergen and not is_given and classes[Role.LEUKEMIA].isdisjoint(note.tokens.words)


def echoed(sentence: Sentence, stretches: list[Claims], end: int, label_end: int) -> Claims:
    """The negation of a label's word in the answer that repeats it: "Allergies: no known drug allergies"."""
    word, first = sentence.word(sentence.covering(end - 1, end)[0]), sentence.covering(label_end, label_end)[0]
    if end == label_end and word in sentence.words[first : first + _LONGEST_ECHO]:
        at = sentence.words.index(word, first)
        claims = stretches[sentence.stretch(sentence.begins[at])]
        ends = sentence.word(at + 1) in _AFTER_AN_ECHO or sentence.is_a(at + 1, Role.OBSERVED)
        whole = ends and sentence.listed.words[Role.MORE].isdisjoint(sentence.words[first:at])
        affirms = any(
            cue.has(Role.STOP, Role.AFFIRMED) or (cue.first > at and Role.HAS in cue.roles) for cue in sentence.cues
        )
        if whole and holds(claims, NEGATED) and not affirms:
            return {NEGATED: claims[NEGATED]}
    return {}


@lru_cache(maxsize=2000)
def _answer(column: str, listed: CueList) -> Role | None:
    words: list[str] = []
    for word in split(column.lstrip("([").removeprefix("- ")):
        if words and word in (",", ";", ".", "(", ")", "]", "-", "but"):
            break
        is_filler = word in (":", ".") or word in listed.words[Role.ANSWER_FILLER] or word in listed.skipped
        if not is_filler or word in listed.words[Role.SAYS_YES]:
            words.append(SPELLINGS.get(word, word))
    if Role.NEGATIVE_RESULT in listed.roles.get(tuple(words), ()):
        return Role.NEGATIVE_RESULT
    phrase = "none" if _NONE_ANYWHERE.fullmatch(column) else " ".join(words)
    return next((role for role in (Role.SAYS_NO, Role.SAYS_YES, Role.SAYS_MAYBE) if phrase in listed.words[role]), None)
