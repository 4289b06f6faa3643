"""Tell an item of a negated list from a statement: "no fever, chills", but "no fever, woke up with a cough"."""

import re
from itertools import takewhile

from cas_annotators.lexicon.status.roles import Role
from cas_annotators.lexicon.status.sentence import Sentence
from cas_annotators.note import Kind

_OPEN_A_STATEMENT = (Role.FRESH, Role.ACTION, Role.DEFINITE)
_ENDS_AN_ITEM = frozenset({Role.SEPARATOR, Role.OR, Role.STOP, Role.NEGATED, Role.OPEN, Role.THAT, Role.COLON})
_PREDICATIVE = ("ed", "ic", "ive", "ile", "ous", "less")
_AFTER_A_PREDICATE = frozenset({".", "to", "up", "out", "down", "x", "a", "an", "the", "his", "her"})
_PLACES = frozenset({"at", "on", "to", "in", "over", "above", "below", "under", "around", "behind", "across", "along"})
_NUMBERED = frozenset({"type", "stage", "grade", "class", "factor", "trisomy", "covid", "last", "past", "than", "over"})
_DURATION = re.compile(r"x\d+[a-z]*|days|weeks|hours|hrs")
_LONGEST_ITEM, _LONGEST_NAME = 8, 3  # words


def is_a_statement(sentence: Sentence, separator: int, *, of_nouns: bool) -> bool:
    """Whether what follows cue `separator` is plainly affirmed. `of_nouns` is whether the negation takes only nouns."""
    cue = sentence.cues[separator]
    if any(sentence.is_a(cue.stop, role) for role in _OPEN_A_STATEMENT) or sentence.word(cue.stop)[0].isdigit():
        return True  # "no fever, mild cough", "no fever, 3 days of cough"
    if Role.COMMA not in cue.roles:
        return False
    item = _item(sentence, separator)
    for later in sentence.cues[separator + 1 : separator + (_LONGEST_ITEM if of_nouns else 2)]:
        if Role.COURSE in later.roles and later.first in item[1:]:
            return True  # "no fever, cough improving"
        if Role.WITH in later.roles and later.first in item[1:] and sentence.is_a(item[0], Role.STUDY):
            return True  # "no fever, CT with a small abscess"
    return bool(item) and (_ends_with_a_verdict(sentence, item) or (of_nouns and _is_a_predicate(sentence, item[0])))


def seems_a_statement(sentence: Sentence, separator: int, *, second: bool, opens: bool) -> bool:
    """Whether the item after cue `separator` says more than those of a negated list do.

    `second` is whether only one item comes before it, and `opens` whether the negation opens its sentence.
    """
    item = _item(sentence, separator)
    if not item:
        return False
    first, word = item[0], sentence.words[item[0]]
    describes = sentence.is_a(first, Role.DESCRIPTIVE) or (word.endswith("ly") and not word.endswith("megaly"))
    describes = describes or (not opens and sentence.is_a(first - 2, Role.UMBRELLA))  # "w/o complications, gout"
    if _is_followed_by_a_name(sentence, item) and (opens or not describes):
        return False
    if describes or sentence.is_a(first - 2, Role.UMBRELLA) or _DURATION.fullmatch(sentence.word(first - 2)):
        # "no events, rash on the arm", "no stool x3d, bloating"
        return True
    if any(sentence.is_a(i, Role.SITE) or _is_a_measure(sentence, i) for i in item[1:]):
        return True  # "no rash, bruise on left shin", "no injury, pain for 3 weeks"
    acts = any(sentence.words[i].endswith("ing") and not sentence.names_a_problem(i) for i in item[:2])
    if acts and len(item) > 2 and not sentence.names_a_problem(first):  # "no deficits, pulling at lines"
        return second
    if second and sentence.word(item[-1] - 1) == "on" and sentence.guess(sentence.words[item[-1]]) is Kind.DRUG:
        return True  # "no alcohol, diabetes on metformin"
    place = next((i for i in item[1:] if sentence.words[i] in _PLACES), item.stop)
    is_placed = any(sentence.guess(word) is Kind.ANATOMY for word in sentence.words[place + 1 : item.stop])
    return second and (is_placed or sentence.words[item[-1]] == "present")


def _item(sentence: Sentence, separator: int) -> range:
    """The numbers of the words of the item after cue `separator`."""
    first = sentence.cues[separator].stop
    stop = min(len(sentence.words) - (sentence.words[-1] == "."), first + _LONGEST_ITEM)
    later = sentence.cues[separator + 1 : separator + _LONGEST_ITEM]
    return range(first, min([stop, *(cue.first for cue in later if not _ENDS_AN_ITEM.isdisjoint(cue.roles))]))


def _is_a_measure(sentence: Sentence, i: int) -> bool:
    is_a_number = sentence.words[i].replace(".", "").isdigit()
    return is_a_number and sentence.word(i - 1) not in _NUMBERED and not sentence.is_joined(i)


def _is_followed_by_a_name(sentence: Sentence, item: range) -> bool:
    """Whether the next item is just the name of a problem, so that the list seems to go on."""
    if sentence.word(item.stop) not in (",", "and"):
        return False
    words = list(takewhile(str.isalpha, sentence.words[item.stop + 1 : item.stop + 2 + _LONGEST_NAME]))
    if not 0 < len(words) <= _LONGEST_NAME or not _PLACES.isdisjoint(words) or words[0] in ("no", "a", "an"):
        return False
    return sentence.guess(" ".join(words)) in (Kind.FINDING, Kind.DISORDER)


def _ends_with_a_verdict(sentence: Sentence, item: range) -> bool:
    """As in "lactate normal", "tonsils enlarged", "nodes +" and "cardiomegaly again noted"."""
    last = item[-1]
    word = sentence.words[last]
    if len(item) < 2 or sentence.is_a(last, Role.OBSERVED):
        return sentence.text[sentence.ends[last - 1] : sentence.begins[last]].lower().strip() == "again"
    if sentence.words[item[0]] in ("feeling", "being", "getting") or sentence.word(item.stop) == ":":
        # "denies anxiety, feeling depressed", "Negative: fever, chills  Positive: cough"
        return False
    is_participle = word.endswith("ed") and not word.endswith(("eed", "bed")) and len(item) == 2
    return sentence.is_a(last, Role.VERDICT) or (is_participle and not sentence.names_a_problem(item[0]))


def _is_a_predicate(sentence: Sentence, i: int) -> bool:
    """As in "no ectopy, hypotensive to 80" and "no trauma, twisted her knee", where no noun follows."""
    for at in range(i, i + _LONGEST_ITEM, 2):
        word, following = sentence.word(at), sentence.word(at + 1)
        if not word.endswith(_PREDICATIVE) or word.endswith("eed") or sentence.is_a(at, Role.OBSERVED):
            return word == "no" and at > i
        if not word.endswith("ed") and sentence.guess(word) in (Kind.DRUG, Kind.DISORDER):  # "diuretic", "colic"
            return False
        if following != ",":
            return following in _AFTER_A_PREDICATE or sentence.is_a(at + 1, Role.CLOSING)
    return False
